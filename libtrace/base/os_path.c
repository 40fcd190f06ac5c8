#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"

int os_path_kind(const char *path, path_kind *kind) {
    struct stat facts;
    if (stat(path, &facts) != 0) return errno;
    *kind = S_ISDIR(facts.st_mode) ? PATH_DIRECTORY : PATH_FILE;
    return 0;
}

int os_make_directories(const char *path, mode_t mode) {
    char prefix[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof prefix) return ENAMETOOLONG;
    path_kind kind;
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/') continue;
        snprintf(prefix, end + 1, "%s", path);
        if (os_path_kind(prefix, &kind) == 0) continue;
        int code = mkdir(prefix, mode) == 0 ? os_sync_name(prefix) : errno;
        if (code && code != EEXIST) return code;
    }
    return 0;
}

int os_link(const char *target, const char *path) {
    return symlink(target, path) == 0 ? 0 : errno;
}

int os_rename_to_new(const char *from, const char *to) {
    struct stat facts; /* not RENAME_NOREPLACE, which network file systems refuse */
    if (lstat(to, &facts) == 0) return EEXIST;
    return rename(from, to) == 0 ? 0 : errno;
}

int os_remove_directory(const char *path) {
    return rmdir(path) == 0 ? 0 : errno;
}

int os_remove(const char *path, bool and_target) {
    char target[PATH_MAX];
    if (and_target && realpath(path, target) && unlink(target) != 0) return errno;
    return unlink(path) == 0 || errno == ENOENT ? 0 : errno;
}

int os_list(const char *directory, bool (*visit)(void *context, const char *name), void *context) {
    DIR *listing = opendir(directory);
    if (!listing) return errno;
    const struct dirent *entry;
    do errno = 0;
    while ((entry = readdir(listing)) && visit(context, entry->d_name));
    int code = entry ? 0 : errno;
    closedir(listing);
    return code;
}
