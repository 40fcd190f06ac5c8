/* A program with a malloc of its own, which calls a function while it holds its lock. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(64) char heap[1 << 28];
static size_t used;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((noinline)) static void *take(size_t size) {
    used = (used + sizeof size + 63) / 64 * 64;
    char *block = heap + used;
    memcpy(block - sizeof size, &size, sizeof size);
    used += size;
    return block;
}

void *malloc(size_t size) {
    pthread_mutex_lock(&lock);
    void *block = take(size);
    pthread_mutex_unlock(&lock);
    return block;
}

void *aligned_alloc(size_t alignment, size_t size) {
    return alignment <= 64 ? malloc(size) : NULL;
}

void *calloc(size_t count, size_t size) {
    return malloc(count * size);
}

void *realloc(void *old, size_t size) {
    size_t old_size = 0;
    if (old) memcpy(&old_size, (char *)old - sizeof size, sizeof size);
    void *block = malloc(size);
    return old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

void free(void *block) {
    (void)block;
}

int main(void) {
    for (int i = 0; i < 200000; i++) free(malloc(1));
    return 0;
}
