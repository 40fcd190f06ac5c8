/* The one operation that compilers do not turn into good vector code. Narrower vectors would not
 * beat the plain multiplication. */
#ifndef BASE_LANES_H
#define BASE_LANES_H

#include "base/vectors.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { LANES = 8 };
typedef uint64_t lanes __attribute__((vector_size(LANES * sizeof(uint64_t))));

WITH_512 static ALWAYS_INLINE lanes lanes_product_of_low_halves(lanes a, lanes b) {
    return (lanes)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

/* The low half of each 128-bit product, XOR its high half. */
WITH_512 static ALWAYS_INLINE lanes lanes_folded_product(lanes a, lanes b) {
    lanes low = lanes_product_of_low_halves(a, b);
    lanes carried = lanes_product_of_low_halves(a >> 32, b) + (low >> 32);
    lanes middle = lanes_product_of_low_halves(a, b >> 32) + (carried & UINT32_MAX);
    lanes high = lanes_product_of_low_halves(a >> 32, b >> 32) + (carried >> 32) + (middle >> 32);
    return (middle << 32 | (low & UINT32_MAX)) ^ high;
}
#endif

#endif
