/* The machine's clocks. */
#include <time.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/os.h"

static uint64_t read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

uint64_t tb_now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t os_wall_time(void) {
    return read_clock(CLOCK_REALTIME);
}

#ifdef __x86_64__
enum { TICKS_UNDECIDED, TICKS_FROM_CYCLES, TICKS_FROM_CLOCK };
static _Atomic int tick_source;

/* The kernel keeps time by the cycle counter only if that is steady, and agrees across cores. */
static NEVER_INLINE uint64_t ticks_slowly(void) {
    if (tick_source == TICKS_UNDECIDED) {
        PROTECT_ERRNO;
        char source[OS_NAME_SIZE];
        os_read_line("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                     sizeof source);
        atomic_compare_exchange_strong(&tick_source, &(int){TICKS_UNDECIDED},
                                       strcmp(source, "tsc") ? TICKS_FROM_CLOCK
                                                             : TICKS_FROM_CYCLES);
    }
    return tick_source == TICKS_FROM_CYCLES ? tb_ticks() : tb_now();
}

uint64_t tb_ticks(void) {
    enum { NOISE_BITS = 2 };
    if (atomic_load_explicit(&tick_source, memory_order_relaxed) != TICKS_FROM_CYCLES)
        return ticks_slowly();
    return __builtin_ia32_rdtsc() >> NOISE_BITS;
}

bool os_ticks_are_nanoseconds(void) {
    tb_ticks();
    return tick_source == TICKS_FROM_CLOCK;
}
#else
uint64_t tb_ticks(void) {
    return tb_now();
}

bool os_ticks_are_nanoseconds(void) {
    return true;
}
#endif
