#include "base/vectors.h"

vector_width vectors_in_use;

#ifdef __x86_64__
#define HAS(feature) __builtin_cpu_supports(feature)

/* Processors from before VBMI lower their clock for 512 bits, which would slow the host. */
__attribute__((constructor)) static void choose_vectors(void) {
    __builtin_cpu_init();
    if (!HAS("avx2") || !HAS("bmi") || !HAS("bmi2") || !HAS("popcnt")) return;
    bool has_512 = HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl") && HAS("avx512vbmi");
    vectors_in_use = has_512 ? VECTORS_512 : VECTORS_256;
}
#endif
