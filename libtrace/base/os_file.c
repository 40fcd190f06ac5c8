#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/os.h"

enum { FIRST_FREE_DESCRIPTOR = 3, FAR_DESCRIPTOR = 256, MOST_REOPENINGS = 8 };

/* A descriptor, or -errno. The host's printf must not land in it. If the host closes a `far` one
 * just before it is used, the number is not among those that the host's next files get. */
static int open_aside(const char *path, int flags, mode_t mode, bool far) {
    int first = (int)TEMP_FAILURE_RETRY(open(path, flags | O_CLOEXEC, mode));
    if (first < 0) return -errno;
    int moved = far && first < FAR_DESCRIPTOR ? fcntl(first, F_DUPFD_CLOEXEC, FAR_DESCRIPTOR) : -1;
    if (moved < 0 && first >= FIRST_FREE_DESCRIPTOR) return first;
    if (moved < 0 && (moved = fcntl(first, F_DUPFD_CLOEXEC, FIRST_FREE_DESCRIPTOR)) < 0)
        moved = -errno;
    close(first);
    return moved;
}

/* A descriptor, or -errno. O_NONBLOCK keeps a FIFO from hanging the open. */
static int open_regular(const char *path, int flags, mode_t mode, struct stat *facts) {
    int descriptor =
        open_aside(path, flags | O_NONBLOCK | O_NOCTTY, mode, (flags & O_ACCMODE) != O_RDONLY);
    if (descriptor < 0) return descriptor;
    int code = fstat(descriptor, facts) != 0 ? errno
               : S_ISREG(facts->st_mode)     ? 0
               : S_ISDIR(facts->st_mode)     ? EISDIR
                                             : ESPIPE;
    if (code) close(descriptor);
    return code ? -code : descriptor;
}

int os_open(os_file *file, const char *path, int flags, mode_t mode) {
    struct stat facts = {0};
    int descriptor = open_regular(path, flags, mode, &facts);
    if (descriptor < 0) return -descriptor;
    *file = (os_file){.path = path,
                      .descriptor = descriptor,
                      .access = flags & O_ACCMODE,
                      .device = facts.st_dev,
                      .inode = facts.st_ino,
                      .mode = facts.st_mode & ACCESSPERMS};
    return 0;
}

static bool is_same(const os_file *file, const struct stat *facts) {
    return facts->st_dev == file->device && facts->st_ino == file->inode;
}

/* A descriptor that is this file's now, or -errno. */
static int descriptor_of(os_file *file, struct stat *facts) {
    int old = file->descriptor;
    if (old >= 0 && fstat(old, facts) == 0 && is_same(file, facts)) return old;
    int fresh = open_regular(file->path, file->access, 0, facts);
    if (fresh < 0) return fresh;
    if (is_same(file, facts) &&
        (atomic_compare_exchange_strong(&file->descriptor, &old, fresh) || old == fresh))
        return fresh;
    close(fresh);
    return is_same(file, facts) ? old : -ESTALE;
}

int os_descriptor(os_file *file) {
    struct stat facts = {0};
    return descriptor_of(file, &facts);
}

void os_rest(os_file *file) {
    if (!file->path) return;
    struct stat facts;
    int descriptor = atomic_exchange(&file->descriptor, -1);
    if (descriptor >= 0 && fstat(descriptor, &facts) == 0 && is_same(file, &facts))
        close(descriptor);
}

void os_close(os_file *file) {
    os_rest(file);
    file->path = NULL;
}

int os_size(os_file *file, uint64_t *size) {
    struct stat facts = {0};
    int descriptor = descriptor_of(file, &facts);
    *size = (uint64_t)facts.st_size;
    return descriptor < 0 ? -descriptor : 0;
}

/* Whether a call has only been interrupted, or the host has closed its descriptor under it. */
static bool is_worth_repeating(unsigned *reopenings) {
    return errno == EINTR || (errno == EBADF && ++*reopenings <= MOST_REOPENINGS);
}

/* Makes a call on `descriptor`. `result` is what it gives, or -errno. */
#define ON_DESCRIPTOR(file, result, call)                                                          \
    for (unsigned reopenings = 0;;) {                                                              \
        int descriptor = os_descriptor(file);                                                      \
        if (((result) = descriptor) < 0 || ((result) = (call)) >= 0) break;                        \
        (result) = -errno;                                                                         \
        if (!is_worth_repeating(&reopenings)) break;                                               \
    }

uint64_t os_next_data(os_file *file, uint64_t from) {
    int descriptor = os_descriptor(file);
    off_t found = descriptor < 0 ? (off_t)from : lseek(descriptor, (off_t)from, SEEK_DATA);
    return found >= 0 ? (uint64_t)found : errno == ENXIO ? UINT64_MAX : from;
}

int os_read(os_file *file, void *data, size_t size, uint64_t offset) {
    size_t done = 0;
    for (ssize_t got = 1; done < size && got; done += (size_t)got) {
        ON_DESCRIPTOR(file, got,
                      pread(descriptor, (char *)data + done, size - done, (off_t)(offset + done)))
        if (got < 0) return (int)-got;
    }
    if (done < size) memset((char *)data + done, 0, size - done);
    return 0;
}

int os_write(os_file *file, const void *data, size_t size, uint64_t offset) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur) return EFBIG;
    ssize_t put;
    for (size_t done = 0; done < size; done += (size_t)put) {
        ON_DESCRIPTOR(
            file, put,
            pwrite(descriptor, (const char *)data + done, size - done, (off_t)(offset + done)))
        if (put <= 0) return put ? (int)-put : ENOSPC;
    }
    return 0;
}

int os_truncate(os_file *file, uint64_t size) {
    int result;
    ON_DESCRIPTOR(file, result, ftruncate(descriptor, (off_t)size))
    return -result;
}

static int sync_data(os_file *file, int descriptor) {
    int result = fdatasync(descriptor);
    if (result && errno != EINTR && errno != EBADF) file->sync_failure = errno;
    return result;
}

int os_sync(os_file *file) {
    if (file->sync_failure) return file->sync_failure;
    int result;
    ON_DESCRIPTOR(file, result, sync_data(file, descriptor))
    return -result;
}

int os_sync_name(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    int directory = open_aside(dirname(copy), O_RDONLY | O_DIRECTORY, 0, true);
    if (directory == -EACCES) return 0; /* one that may be written, but not read */
    if (directory < 0) return -directory;
    int code = TEMP_FAILURE_RETRY(fsync(directory)) ? errno : 0;
    if (code != EBADF) close(directory);
    return code == EINVAL ? 0 : code; /* some file systems have nothing to sync */
}

static uint32_t file_system_of(os_file *file) {
    struct statfs facts;
    return fstatfs(os_descriptor(file), &facts) == 0 ? (uint32_t)facts.f_type : 0;
}

bool os_overwrites_in_place(os_file *file) {
    uint32_t type = file_system_of(file);
    return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == TMPFS_MAGIC ||
           type == RAMFS_MAGIC || type == OVERLAYFS_SUPER_MAGIC;
}

bool os_is_remote(os_file *file) {
    const uint32_t zfs = 0x2fc12fc1, type = file_system_of(file);
    return !os_overwrites_in_place(file) && type != BTRFS_SUPER_MAGIC && type != F2FS_SUPER_MAGIC &&
           type != MSDOS_SUPER_MAGIC && type != zfs;
}

static void *map_unforked(int descriptor, uint64_t offset, size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
    if (pages == MAP_FAILED) return NULL;
    madvise(pages, size, MADV_DONTFORK);
    return pages;
}

void *os_map_shared(os_file *file, uint64_t offset, size_t size) {
    void *pages = NULL;
    int result;
    ON_DESCRIPTOR(file, result, (pages = map_unforked(descriptor, offset, size)) ? 0 : -1)
    return pages;
}
