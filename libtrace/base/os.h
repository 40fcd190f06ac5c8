/* The one seam to the operating system. A call that gives an int gives 0 or an errno. */
#ifndef BASE_OS_H
#define BASE_OS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* ---- Files (os_file.c) ---- */

/* Hosts close descriptors that they do not own, and reuse the numbers. So a file is known by its
 * identity, which is checked before each change, and it is reopened if need be. */
typedef struct {
    const char *path; /* NULL unless it is open; must outlive it */
    _Atomic int descriptor;
    int access;
    dev_t device;
    ino_t inode;
    mode_t mode;
    int sync_failure;
} os_file;

/* Opens only regular files. */
int os_open(os_file *file, const char *path, int flags, mode_t mode);
void os_close(os_file *file);

/* One that is the file's now, or a negative number. */
int os_descriptor(os_file *file);

/* Gives the descriptor back until the next use. */
void os_rest(os_file *file);

int os_size(os_file *file, uint64_t *size);

/* The first offset from `from` on that is not in a hole of a sparse file; UINT64_MAX if none is. */
uint64_t os_next_data(os_file *file, uint64_t from);

/* Bytes past the end read as zeros. */
int os_read(os_file *file, void *data, size_t size, uint64_t offset);

/* Writes all or fails, and never raises SIGXFSZ. Signal-safe. */
int os_write(os_file *file, const void *data, size_t size, uint64_t offset);
int os_truncate(os_file *file, uint64_t size);

/* Once the kernel has refused, it always fails: the pages may have been dropped. */
int os_sync(os_file *file);

/* Syncs the directory that holds `path`. */
int os_sync_name(const char *path);

/* Whether a store to a shared mapping of written bytes cannot raise SIGBUS on a full disk. */
bool os_overwrites_in_place(os_file *file);

/* Whether locks may fail to reach the other hosts that share the file. */
bool os_is_remote(os_file *file);

/* Not inherited by fork. NULL on failure. */
void *os_map_shared(os_file *file, uint64_t offset, size_t size);

/* ---- Locks (os_lock.c) ---- */

/* It lives in a mapping, so that it ends with the process image and neither fork nor a closed
 * descriptor moves it. Where a mapping cannot hold it, `file` does; a forked child closes that. */
typedef struct {
    void *page;
    os_file file;
    off_t length;
} os_lock;

/* A writer locks bytes 0 and 1, any other appender byte 0. EAGAIN if taken. On a file system
 * without locks it succeeds, but is not held. */
int os_lock_take(os_lock *lock, const char *path, bool as_writer);
void os_lock_release(os_lock *lock);

/* Takes it again if the host has closed the descriptor that held it. */
void os_lock_renew(os_lock *lock);

static inline bool os_lock_is_held(const os_lock *lock) {
    return lock->page || lock->file.path;
}

bool os_has_writer(os_file *file);

/* ---- Names (os_path.c) ---- */

typedef enum { PATH_FILE, PATH_DIRECTORY } path_kind;

int os_path_kind(const char *path, path_kind *kind);
int os_make_directories(const char *path, mode_t mode);
int os_link(const char *target, const char *path);

/* EEXIST if `to` is there. */
int os_rename_to_new(const char *from, const char *to);
int os_remove_directory(const char *path);

/* Removes a file, or a symbolic link and with `and_target` the file that it names. */
int os_remove(const char *path, bool and_target);

/* Calls `visit` for each name, until it returns false. */
int os_list(const char *directory, bool (*visit)(void *context, const char *name), void *context);

/* ---- Memory, threads and the machine (os_process.c) ---- */

void *os_reallocate(void *memory, size_t size);

/* Zeroed, and free until touched. NULL on failure. */
void *os_pages(size_t size);
void os_free_pages(void *pages, size_t size);

/* Gives back the pages that lie wholly in a range; they stay usable, with any contents. */
void os_discard_pages(void *pages, size_t size);

/* Takes the faults of a first write to each page in one call. A page that is read before it is
 * written would fault twice, and the second time interrupt each core that runs the process. */
void os_prepare_pages(void *pages, size_t size);

/* One page that a forked child sees as zeros. */
void *os_page_wiped_on_fork(void);

/* Waits while `*word` is `seen`, for at most so long. Waking is signal-safe. */
void os_wait(_Atomic uint32_t *word, uint32_t seen, uint64_t nanoseconds);
void os_wake(_Atomic uint32_t *word);

/* False if it is still taken after a second. */
bool os_lock_in_time(pthread_mutex_t *mutex);

/* With all signals blocked. */
int os_start_thread(pthread_t *thread, void *(*run)(void *), void *context);

/* Whether the only threads left in the process are those that have marked themselves. */
void os_mark_own_thread(void);
bool os_only_our_threads_live(void);

/* A memory barrier on every thread of the process; false if the kernel refuses. */
bool os_fence_all_threads(void);

unsigned os_core_count(void);
uint64_t os_random(void);

enum { OS_NAME_SIZE = 72 };

/* Each gives "" if it is unknown. */
void os_read_line(const char *path, char *line, size_t capacity);
void os_boot_id(char id[OS_NAME_SIZE]);
void os_host_name(char name[OS_NAME_SIZE]);

/* ---- Clocks (os_clock.c) ---- */

enum { MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND };

uint64_t os_wall_time(void);
bool os_ticks_are_nanoseconds(void);

#endif
