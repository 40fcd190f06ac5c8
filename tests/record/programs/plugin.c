/* Built more than once, with -Dinner=NAME. */
void entry(void);

__attribute__((noinline)) static void inner(void) {
    __asm__ volatile("");
}

void entry(void) {
    inner();
}
