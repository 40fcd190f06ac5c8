/* The one operation that compilers do not turn into good vector code. Narrower vectors would not
 * beat the plain multiplication. */
#ifndef BASE_WIDE_WORDS_H
#define BASE_WIDE_WORDS_H

#include "base/vectors.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { WIDE_WORDS = 8 };
typedef uint64_t wide_words __attribute__((vector_size(WIDE_WORDS * sizeof(uint64_t))));

WITH_512 static ALWAYS_INLINE wide_words wide_product_of_low_halves(wide_words a, wide_words b) {
    return (wide_words)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

/* The low half of each 128-bit product, XOR its high half. */
WITH_512 static ALWAYS_INLINE wide_words wide_folded_product(wide_words a, wide_words b) {
    wide_words low = wide_product_of_low_halves(a, b);
    wide_words carried = wide_product_of_low_halves(a >> 32, b) + (low >> 32);
    wide_words middle = wide_product_of_low_halves(a, b >> 32) + (carried & UINT32_MAX);
    wide_words high =
        wide_product_of_low_halves(a >> 32, b >> 32) + (carried >> 32) + (middle >> 32);
    return (middle << 32 | (low & UINT32_MAX)) ^ high;
}
#endif

#endif
