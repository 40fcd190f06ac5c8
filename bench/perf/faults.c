/* Takes as many page faults as its argument says, on varied call paths. Sampling each of them
 * gives a large, real perf.data within seconds. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, PAGES = 256 };

static volatile unsigned sink;

static void descend(volatile char *page, uint32_t path);

__attribute__((noinline)) static void left(volatile char *page, uint32_t path) {
    descend(page, path);
    sink += 1;
}

__attribute__((noinline)) static void right(volatile char *page, uint32_t path) {
    descend(page, path);
    sink += 2;
}

static void descend(volatile char *page, uint32_t path) {
    if (path < 2)
        *page = 1;
    else
        (path & 1 ? left : right)(page, path >> 1);
}

int main(int argc, char **argv) {
    long faults = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    char *pages =
        mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint32_t random = 1;
    for (long i = 0; i < faults && pages != MAP_FAILED; i++) {
        if (i % PAGES == 0) madvise(pages, PAGES * PAGE, MADV_DONTNEED);
        random = random * 1664525 + 1013904223;
        descend(pages + i % PAGES * PAGE, random >> 24);
    }
    return pages == MAP_FAILED;
}
