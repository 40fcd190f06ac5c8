#include "containers/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/tool.h"

static const char *directory(void) {
    const char *given = getenv("TMPDIR");
    return given && *given ? given : "/tmp";
}

static _Noreturn void give_up(void) {
    tool_say("%s: cannot use a temporary file: %s; point TMPDIR at a directory with room",
             directory(), strerror(errno));
    exit(STATUS_FAILED);
}

static void create(spill *file) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tracebook-XXXXXX", directory());
    file->descriptor = mkostemp(path, O_CLOEXEC);
    if (file->descriptor < 0 || unlink(path) != 0) give_up();
    file->created = true;
}

void spill_write(spill *file, uint64_t offset, const void *data, size_t size) {
    if (!file->created) create(file);
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(file->descriptor, (const char *)data + done, size - done,
                               (off_t)(offset + done));
        if (count <= 0) give_up();
        done += (size_t)count;
    }
}

uint64_t spill_append(spill *file, const void *data, size_t size) {
    spill_write(file, file->size, data, size);
    file->size += size;
    return file->size - size;
}

void spill_read(spill *file, uint64_t offset, void *data, size_t size) {
    errno = EIO; /* a short read sets none */
    if (pread(file->descriptor, data, size, (off_t)offset) != (ssize_t)size) give_up();
}

/* Where the file system cannot do this, the space comes back at the end. */
void spill_release(spill *file, uint64_t from, uint64_t to) {
    fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)from,
              (off_t)(to - from));
}

void spill_close(spill *file) {
    if (file->created) close(file->descriptor);
    *file = (spill){0};
}
