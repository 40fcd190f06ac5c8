/* The locks that tell whether a file's appender lives. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "base/os.h"

enum { FIRST_PROBE_BYTE = 2 };

static int set_lock(os_file *file, short type, off_t start, off_t length) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return fcntl(os_descriptor(file), F_OFD_SETLK, &range) == 0 ? 0
           : errno == EACCES                                    ? EAGAIN
                                                                : errno;
}

static bool is_locked(os_file *file, off_t byte) {
    struct flock range = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(os_descriptor(file), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

/* A mapping keeps a lock after its descriptor is closed, but not on overlayfs, where it maps the
 * file underneath. A byte that nobody else locks shows which is so. */
static bool move_into_mapping(os_lock *lock) {
    off_t probe = FIRST_PROBE_BYTE + (off_t)(os_random() >> 34);
    if (set_lock(&lock->file, F_WRLCK, probe, 1) == 0)
        lock->page = os_map_shared(&lock->file, 0, 1);
    if (lock->page) mprotect(lock->page, 1, PROT_NONE); /* no stray pointer may reach the file */
    os_rest(&lock->file);
    if (lock->page && is_locked(&lock->file, probe)) return os_close(&lock->file), true;
    os_free_pages(lock->page, 1);
    lock->page = NULL;
    return false;
}

int os_lock_take(os_lock *lock, const char *path, bool as_writer) {
    *lock = (os_lock){.length = as_writer ? 2 : 1};
    int code = os_open(&lock->file, path, O_RDWR, 0);
    if (code) return code;
    code = set_lock(&lock->file, F_WRLCK, 0, lock->length);
    if (!code && !move_into_mapping(lock)) code = set_lock(&lock->file, F_WRLCK, 0, lock->length);
    if (code) os_close(&lock->file);
    return code == EAGAIN ? EAGAIN : 0;
}

void os_lock_renew(os_lock *lock) {
    if (lock->file.path) set_lock(&lock->file, F_WRLCK, 0, lock->length);
}

void os_lock_release(os_lock *lock) {
    if (lock->file.path)
        set_lock(&lock->file, F_UNLCK, 0, 0); /* a child may share the descriptor */
    os_close(&lock->file);
    os_free_pages(lock->page, 1);
    lock->page = NULL;
}

bool os_has_writer(os_file *file) {
    return is_locked(file, 1);
}
