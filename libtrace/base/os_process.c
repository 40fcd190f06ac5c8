#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <tracebook.h>
#include <unistd.h>

#include "base/os.h"

#define THREAD_NAME "tracebook-seal"

void *os_reallocate(void *memory, size_t size) {
    return realloc(memory, size);
}

void *os_pages(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    madvise(pages, size, MADV_NOHUGEPAGE); /* one touched byte must not cost 2 MiB */
    return pages;
}

void os_free_pages(void *pages, size_t size) {
    if (pages) munmap(pages, size);
}

void os_discard_pages(void *pages, size_t size) {
    size_t page = (size_t)getpagesize(), skipped = -(uintptr_t)pages % page;
    if (size >= skipped + page)
        madvise((char *)pages + skipped, (size - skipped) / page * page, MADV_DONTNEED);
}

void os_prepare_pages(void *pages, size_t size) {
    size_t before = (uintptr_t)pages % (size_t)getpagesize();
    madvise((char *)pages - before, before + size, MADV_POPULATE_WRITE);
}

void *os_page_wiped_on_fork(void) {
    void *page = os_pages(1);
    if (page) madvise(page, 1, MADV_WIPEONFORK);
    return page;
}

void os_wait(_Atomic uint32_t *word, uint32_t seen, uint64_t nanoseconds) {
    struct timespec patience = {(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, &patience, NULL, 0);
}

void os_wake(_Atomic uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

bool os_lock_in_time(pthread_mutex_t *mutex) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    return pthread_mutex_timedlock(mutex, &deadline) == 0;
}

int os_start_thread(pthread_t *thread, void *(*run)(void *), void *context) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int code = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}

void os_mark_own_thread(void) {
    pthread_setname_np(pthread_self(), THREAD_NAME);
}

void os_read_line(const char *path, char *line, size_t capacity) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? 0 : read(descriptor, line, capacity - 1);
    if (descriptor >= 0) close(descriptor);
    line[size > 0 ? size : 0] = 0;
    line[strcspn(line, "\n")] = 0;
}

/* By name, because the process may hold a second copy of the library. */
static bool count_ours_or_dead(void *count, const char *task) {
    char path[64], status[64];
    if (*task == '.') return true;
    snprintf(path, sizeof path, "/proc/self/task/%.20s/stat", task);
    os_read_line(path, status, sizeof status);
    const char *state = strrchr(status, ')');
    bool counts = state && (strncmp(state, ") Z", 3) == 0 || strstr(status, "(" THREAD_NAME ")"));
    *(nlink_t *)count += counts;
    return counts;
}

static nlink_t thread_count(void) {
    struct stat facts;
    return stat("/proc/self/task", &facts) == 0 ? facts.st_nlink - 2 : 0;
}

bool os_only_our_threads_live(void) {
    /* The link is there while the main thread lives, and asking takes none of the host's
     * descriptors. A listing can miss a thread while others start and end; the count cannot. */
    char first;
    if (readlink("/proc/self/exe", &first, 1) >= 0) return false;
    nlink_t all = thread_count(), ours = 0;
    return all && os_list("/proc/self/task", count_ours_or_dead, &ours) == 0 && ours == all &&
           thread_count() == all;
}

bool os_fence_all_threads(void) {
    return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0 &&
           syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
}

unsigned os_core_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (unsigned)count : 1;
}

uint64_t os_random(void) {
    uint64_t value;
    if (getrandom(&value, sizeof value, GRND_NONBLOCK) == sizeof value) return value;
    return os_wall_time() * UINT64_C(0x9e3779b97f4a7c15) + (uint64_t)getpid(); /* early in boot */
}

void os_boot_id(char id[OS_NAME_SIZE]) {
    os_read_line("/proc/sys/kernel/random/boot_id", id, OS_NAME_SIZE);
}

void os_host_name(char name[OS_NAME_SIZE]) {
    if (gethostname(name, OS_NAME_SIZE) != 0) *name = 0;
}
