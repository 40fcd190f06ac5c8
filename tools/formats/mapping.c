#include "formats/mapping.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>

static _Thread_local volatile struct {
    char *start;
    size_t size;
    int *error;
} current;

static struct sigaction earlier_action;

static void take_fault(int number, siginfo_t *fault, void *context) {
    (void)context;
    bool is_ours = (uintptr_t)fault->si_addr - (uintptr_t)current.start < current.size;
    if (is_ours && mmap(current.start, current.size, PROT_READ,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
        *current.error = EIO;
        return;
    }
    sigaction(number, &earlier_action, NULL);
    raise(number);
}

static void catch_faults(void) {
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = take_fault, .sa_flags = SA_SIGINFO},
              &earlier_action);
}

char *mapping_open(int file, uint64_t offset, size_t size, int *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_faults);
    char *start = mmap(NULL, size, PROT_READ, MAP_SHARED, file, (off_t)offset);
    if (start == MAP_FAILED) return NULL;
    madvise(start, size, MADV_SEQUENTIAL);
    current.start = start;
    current.size = size;
    current.error = error;
    return start;
}

void mapping_close(void) {
    munmap(current.start, current.size);
    current.size = 0;
}
