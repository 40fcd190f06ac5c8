#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/os.h"

enum { FIRST_FREE_DESCRIPTOR = 3 };

/* A descriptor, or -errno. O_NONBLOCK keeps a FIFO from hanging the open. */
static int open_regular(const char *path, int flags, mode_t mode, struct stat *facts) {
    int descriptor;
    do descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, mode);
    while (descriptor < 0 && errno == EINTR);
    if (descriptor < 0) return -errno;
    int result = descriptor;
    if (fstat(descriptor, facts) != 0) {
        result = -errno;
    } else if (!S_ISREG(facts->st_mode)) {
        result = S_ISDIR(facts->st_mode) ? -EISDIR : -ESPIPE;
    } else if (descriptor < FIRST_FREE_DESCRIPTOR) { /* the host's printf must not land here */
        result = fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_FREE_DESCRIPTOR);
        if (result < 0) result = -errno;
    }
    if (result != descriptor) close(descriptor);
    return result;
}

int os_open(os_file *file, const char *path, int flags, mode_t mode) {
    struct stat facts = {0};
    int descriptor = open_regular(path, flags, mode, &facts);
    if (descriptor < 0) return -descriptor;
    *file = (os_file){path,         descriptor,   flags & O_ACCMODE,
                      facts.st_dev, facts.st_ino, facts.st_mode & ACCESSPERMS};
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

static int checked(os_file *file) {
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

int os_read(os_file *file, void *data, size_t size, uint64_t offset) {
    int descriptor = checked(file);
    if (descriptor < 0) return -descriptor;
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(descriptor, (char *)data + done, size - done, (off_t)(offset + done));
        if (got == 0) break;
        if (got < 0 && errno != EINTR) return errno;
        if (got > 0) done += (size_t)got;
    }
    memset((char *)data + done, 0, size - done);
    return 0;
}

int os_write(os_file *file, const void *data, size_t size, uint64_t offset) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur) return EFBIG;
    int descriptor = checked(file);
    if (descriptor < 0) return -descriptor;
    for (size_t done = 0; done < size;) {
        ssize_t put =
            pwrite(descriptor, (const char *)data + done, size - done, (off_t)(offset + done));
        if (put == 0) return ENOSPC;
        if (put < 0 && errno != EINTR) return errno;
        if (put > 0) done += (size_t)put;
    }
    return 0;
}

int os_truncate(os_file *file, uint64_t size) {
    int descriptor = checked(file);
    if (descriptor < 0) return -descriptor;
    return TEMP_FAILURE_RETRY(ftruncate(descriptor, (off_t)size)) ? errno : 0;
}

int os_sync(os_file *file) {
    int descriptor = checked(file);
    if (descriptor < 0) return -descriptor;
    return TEMP_FAILURE_RETRY(fdatasync(descriptor)) ? errno : 0;
}

static uint32_t file_system_of(os_file *file) {
    struct statfs facts;
    return fstatfs(checked(file), &facts) == 0 ? (uint32_t)facts.f_type : 0;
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

static void *map_unforked(int descriptor, int protection, uint64_t offset, size_t size) {
    void *pages = mmap(NULL, size, protection, MAP_SHARED, descriptor, (off_t)offset);
    if (pages == MAP_FAILED) return NULL;
    madvise(pages, size, MADV_DONTFORK);
    return pages;
}

void *os_map_shared(os_file *file, uint64_t offset, size_t size) {
    return map_unforked(checked(file), PROT_READ | PROT_WRITE, offset, size);
}

int os_lock(const char *path, bool as_writer, void **lock) {
    struct stat facts;
    int descriptor = open_regular(path, O_RDWR, 0, &facts), code = 0;
    if (descriptor < 0) return -descriptor;
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = as_writer ? 2 : 1};
    *lock = NULL;
    if (fcntl(descriptor, F_OFD_SETLK, &range) != 0)
        code = errno == EAGAIN || errno == EACCES ? EAGAIN : 0;
    else if (!(*lock = map_unforked(descriptor, PROT_NONE, 0, 1)))
        code = errno == ENODEV ? 0 : errno;
    close(descriptor);
    return code;
}

void os_unlock(void *lock) {
    if (lock) munmap(lock, 1);
}

bool os_has_writer(os_file *file) {
    struct flock range = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = 1, .l_len = 1};
    return fcntl(checked(file), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}
