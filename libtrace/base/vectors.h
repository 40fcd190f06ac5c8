/* Loops over a fixed stride, in plain C, which the compiler turns into vector code. Each is written
 * once, compiled for each width, and chosen at run time. */
#ifndef BASE_VECTORS_H
#define BASE_VECTORS_H

#include "base/bytes.h"

enum { LAP = 64 }; /* items in a stride; a word has a bit for each */

typedef enum { VECTORS_BASIC, VECTORS_256, VECTORS_512 } vector_width;

/* The widest that the processor has. Tests lower it. */
extern vector_width vectors_in_use;

/* Defines a static `name` as a call of the inline function `name`_plainly. */
#ifdef __x86_64__
#define FEATURES_256 "avx2,bmi,bmi2,popcnt"
#define FEATURES_512 FEATURES_256 ",avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi"
#define WITH_512 __attribute__((target(FEATURES_512)))
#define VECTORIZED(type, name, parameters, arguments)                                              \
    __attribute__((target(FEATURES_256))) static type name##_256 parameters {                      \
        return name##_plainly arguments;                                                           \
    }                                                                                              \
    WITH_512 static type name##_512 parameters {                                                   \
        return name##_plainly arguments;                                                           \
    }                                                                                              \
    static type name parameters {                                                                  \
        if (vectors_in_use == VECTORS_512) return name##_512 arguments;                            \
        return vectors_in_use == VECTORS_256 ? name##_256 arguments : name##_plainly arguments;    \
    }
#else
#define VECTORIZED(type, name, parameters, arguments)                                              \
    static type name parameters {                                                                  \
        return name##_plainly arguments;                                                           \
    }
#endif

#endif
