/* With pages larger than the host's, qemu-user cuts a mapping to the length of its file, and so
 * refuses to map an empty one. Linux does not. This lends the file a byte for the call. */
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    struct stat facts;
    int lent = !(flags & MAP_ANONYMOUS) && fstat(file, &facts) == 0 && facts.st_size == 0 &&
               syscall(SYS_ftruncate, file, 1L) == 0;
    long mapping = syscall(SYS_mmap, address, size, protection, flags, file, offset);
    if (lent) syscall(SYS_ftruncate, file, 0L);
    return (void *)mapping;
}
