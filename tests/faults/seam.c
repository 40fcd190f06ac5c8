#include "faults/seam.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

struct seam seam;

/* What a hook itself calls passes straight through. */
static _Thread_local bool in_hook;

static bool is_refused(step kind, int descriptor) {
    if (!seam.refuse || in_hook) return false;
    in_hook = true;
    int code = seam.refuse(kind, descriptor);
    in_hook = false;
    if (code) errno = code;
    return code;
}

static void tell(step kind, int descriptor) {
    if (!seam.watch || in_hook) return;
    in_hook = true;
    seam.watch(kind, descriptor);
    in_hook = false;
}

bool is_journal(int descriptor) {
    char link[64], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, sizeof path);
    return length > 0 && path[length - 1] == 'j';
}

/* The kernel does not stop within an aligned word. */
static size_t portion(size_t size) {
    return seam.splits && !in_hook && size > sizeof(uint64_t) ? (size + 1) / 2 : size;
}

/* make/faults.mk finds the names to wrap in the lines that start with WRAP. */
#define WRAP(name, type, parameters, kind, descriptor, failure, call)                              \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        if (is_refused(kind, descriptor)) return failure;                                          \
        type result = call;                                                                        \
        if (result != (failure)) tell(kind, descriptor);                                           \
        return result;                                                                             \
    }
#define WRAP_BY_HAND(name, type, parameters)                                                       \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters

WRAP(realloc, void *, (void *memory, size_t size), STEP_ALLOCATE, -1, NULL,
     __real_realloc(memory, size))
WRAP(aligned_alloc, void *, (size_t alignment, size_t size), STEP_ALLOCATE, -1, NULL,
     __real_aligned_alloc(alignment, size))
WRAP(strdup, char *, (const char *text), STEP_ALLOCATE, -1, NULL, __real_strdup(text))
WRAP(realpath, char *, (const char *path, char *out), STEP_ALLOCATE, -1, NULL,
     __real_realpath(path, out))
WRAP(mmap64, void *, (void *at, size_t size, int access, int flags, int file, off_t offset),
     STEP_ALLOCATE, file, MAP_FAILED, __real_mmap64(at, size, access, flags, file, offset))
WRAP(ZSTD_createDCtx, void *, (void), STEP_ALLOCATE, -1, NULL, __real_ZSTD_createDCtx())
WRAP(pthread_create, int,
     (pthread_t * thread, const pthread_attr_t *how, void *(*run)(void *), void *context),
     STEP_ALLOCATE, -1, EAGAIN, __real_pthread_create(thread, how, run, context))
WRAP(opendir, DIR *, (const char *path), STEP_OPEN, -1, NULL, __real_opendir(path))
WRAP(pread64, ssize_t, (int file, void *data, size_t size, off_t offset), STEP_READ, file, -1,
     __real_pread64(file, data, portion(size), offset))
WRAP(pwrite64, ssize_t, (int file, const void *data, size_t size, off_t offset), STEP_WRITE, file,
     -1, __real_pwrite64(file, data, portion(size), offset))
WRAP(ftruncate64, int, (int file, off_t size), STEP_TRUNCATE, file, -1,
     __real_ftruncate64(file, size))
WRAP(fdatasync, int, (int file), STEP_SYNC, file, -1, seam.skips_syncs ? 0 : __real_fdatasync(file))
WRAP(fsync, int, (int file), STEP_SYNC_DIRECTORY, file, -1,
     seam.skips_syncs ? 0 : __real_fsync(file))
WRAP(mkdir, int, (const char *path, mode_t mode), STEP_NAME, -1, -1, __real_mkdir(path, mode))
WRAP(unlink, int, (const char *path), STEP_NAME, -1, -1, __real_unlink(path))
WRAP(rename, int, (const char *from, const char *to), STEP_NAME, -1, -1, __real_rename(from, to))
WRAP(symlink, int, (const char *to, const char *path), STEP_NAME, -1, -1, __real_symlink(to, path))

WRAP_BY_HAND(asprintf, int, (char **text, const char *format, ...)) {
    if (is_refused(STEP_ALLOCATE, -1)) return -1;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

WRAP_BY_HAND(open64, int, (const char *path, int flags, ...)) {
    if (is_refused(STEP_OPEN, -1)) return -1;
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (seam.rebooted && strstr(path, "/boot_id")) path = "/proc/sys/kernel/ostype";
    int descriptor = __real_open64(path, flags, mode);
    if (descriptor >= 0 && flags & O_CREAT) tell(STEP_NAME, descriptor);
    return descriptor;
}

WRAP_BY_HAND(fstatfs64, int, (int descriptor, struct statfs *facts)) {
    int result = __real_fstatfs64(descriptor, facts);
    facts->f_type = seam.copy_on_write ? BTRFS_SUPER_MAGIC : EXT4_SUPER_MAGIC;
    return result;
}
