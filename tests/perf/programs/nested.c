/* Spends its time three calls deep, in a child process and in itself, until it is killed or has
 * used the milliseconds of processor time that its argument gives. */
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;

__attribute__((noinline)) static void innermost(void) {
    for (unsigned long i = 0; i < 1000000; i++) sink = sink * 31 + i;
}

__attribute__((noinline)) static void middle(void) {
    innermost();
    sink++;
}

__attribute__((noinline)) static void outer(long milliseconds) {
    while (clock() / (CLOCKS_PER_SEC / 1000) < milliseconds) middle();
    sink++;
}

int main(int argc, char **argv) {
    pid_t child = fork();
    outer(argc > 1 ? strtol(argv[1], NULL, 10) : 100);
    return child && waitpid(child, NULL, 0) != child;
}
