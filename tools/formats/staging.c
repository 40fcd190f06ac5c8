#include "formats/staging.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WALK_DESCRIPTORS = 8, MOST_SYNCED_SINGLY = 256 };

static bool join(char *path, const char *directory, const char *name) {
    if (snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX) return true;
    errno = ENAMETOOLONG;
    return false;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static int sync_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return -1;
    int failed = fsync(file) != 0 && errno != EINVAL;
    close(file);
    return -failed;
}

void remove_tree(const char *path) {
    nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}

/* In a session of its own, so that a signal to the tool's process group does not reach it. */
static _Noreturn void run_janitor(const char *directory, int lifeline) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    char nothing;
    while (read(STDIN_FILENO, &nothing, 1) > 0) continue;
    remove_tree(directory);
    _exit(0);
}

static bool make_directory(staging *stage, const char *parent) {
    int ends[2];
    *stage = (staging){.janitor = -1, .lifeline = -1};
    if (!join(stage->directory, parent, ".tracebook-XXXXXX") || !mkdtemp(stage->directory))
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        if ((stage->janitor = fork()) == 0) {
            close(ends[1]);
            run_janitor(stage->directory, ends[0]);
        }
        close(ends[0]);
        stage->lifeline = ends[1];
    }
    if (stage->janitor < 0) staging_discard(stage);
    return stage->janitor > 0;
}

bool staging_begin(staging *stage, const char *destination) {
    char parent[PATH_MAX], name[PATH_MAX];
    struct stat status;
    if (lstat(destination, &status) == 0) errno = EEXIST;
    if (errno != ENOENT || !*destination) return false;
    snprintf(parent, sizeof parent, "%s", destination);
    snprintf(name, sizeof name, "%s", destination);
    if (!make_directory(stage, dirname(parent))) return false;
    if (join(stage->path, stage->directory, basename(name))) return true;
    staging_discard(stage);
    return false;
}

bool staging_begin_scratch(staging *stage) {
    const char *parent = getenv("TMPDIR");
    if (!make_directory(stage, parent && *parent ? parent : P_tmpdir)) return false;
    memcpy(stage->path, stage->directory, sizeof stage->path);
    return true;
}

void staging_discard(staging *stage) {
    int cause = errno;
    remove_tree(stage->directory);
    if (stage->lifeline >= 0) {
        shutdown(stage->lifeline, SHUT_WR); /* reaches the janitor even if a child has a copy */
        close(stage->lifeline);
    }
    if (stage->janitor > 0) TEMP_FAILURE_RETRY(waitpid(stage->janitor, NULL, 0));
    stage->janitor = stage->lifeline = -1;
    errno = cause;
}

static bool move(int from, int to, const char *name) {
    struct stat status;
    if (renameat2(from, name, to, name, RENAME_NOREPLACE) == 0) return true;
    if (errno != EINVAL) return false;
    /* NFS and Lustre do not know the flag. */
    if (fstatat(to, name, &status, AT_SYMLINK_NOFOLLOW) == 0) errno = EEXIST;
    return errno == ENOENT && renameat(from, name, to, name) == 0;
}

/* Moves the companions of `last`, then `last`; if one fails, those before it go back. */
static bool move_all(DIR *entries, int to, const char *last) {
    int from = dirfd(entries);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        char name[sizeof entry->d_name];
        snprintf(name, sizeof name, "%s", entry->d_name);
        if (!strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, last)) continue;
        if (!move(from, to, name)) return false;
        if (move_all(entries, to, last)) return true;
        int cause = errno;
        renameat(to, name, from, name);
        errno = cause;
        return false;
    }
    return move(from, to, last);
}

static _Thread_local size_t entries_synced;

static int sync_if_few(const char *path, const struct stat *status, int type, struct FTW *walk) {
    return ++entries_synced > MOST_SYNCED_SINGLY ? 1 : sync_entry(path, status, type, walk);
}

/* An archive can have 100,000 files, and each fsync waits for the disk. */
static bool sync_tree(const char *path, int directory) {
    entries_synced = 0;
    int result = nftw(path, sync_if_few, WALK_DESCRIPTORS, FTW_PHYS);
    return result == 0 || (result > 0 && syncfs(directory) == 0);
}

bool staging_commit(staging *stage) {
    DIR *entries = opendir(stage->directory);
    int parent = entries ? openat(dirfd(entries), "..", O_PATH | O_CLOEXEC) : -1;
    bool moved = parent >= 0 && sync_tree(stage->directory, dirfd(entries)) &&
                 move_all(entries, parent, strrchr(stage->path, '/') + 1);
    if (parent >= 0) close(parent);
    if (entries) closedir(entries);
    staging_discard(stage);
    if (moved) sync_entry(dirname(stage->directory), NULL, 0, NULL);
    return moved;
}
