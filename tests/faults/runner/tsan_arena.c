/* Criterion maps its shared arena at an address that it draws with rand_r, and ThreadSanitizer
 * refuses nearly all of those. On x86-64, these numbers put it just above 0x550000000000, where
 * the sanitizer expects a program's memory. Linked only into a runner with that sanitizer. */
#include <stdlib.h>

enum { FIRST_ALLOWED = 0x350000, ALLOWED_COUNT = 0x4000 };

__attribute__((visibility("default"))) int rand_r(unsigned *seed) {
    return FIRST_ALLOWED + (int)(++*seed % ALLOWED_COUNT);
}
