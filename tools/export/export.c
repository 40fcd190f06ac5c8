#include "export/export.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

typedef struct {
    const export_job *job;
    gzFile file;
} export_file;

void export_fail(const export_job *job, const char *cause) {
    tool_say("%s: cannot be written: %s; nothing was kept, so make room, choose another place, or "
             "take less with --from and --to",
             job->name, cause);
    quick_exit(STATUS_FAILED); /* exit would try to flush the same file again */
}

static ssize_t write_bytes(void *cookie, const char *data, size_t size) {
    const export_file *out = cookie;
    if (gzfwrite(data, 1, size, out->file) != size) export_fail(out->job, strerror(errno));
    return (ssize_t)size;
}

static int close_file(void *cookie) {
    export_file *out = cookie;
    if (gzclose(out->file) != Z_OK) export_fail(out->job, strerror(errno));
    free(out);
    return 0;
}

FILE *export_create(const export_job *job, bool compress) {
    /* As private as the trace that it comes from. */
    int descriptor = open(job->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) export_fail(job, strerror(errno));
    export_file *out = tool_need(malloc(sizeof *out));
    *out = (export_file){job, tool_need(gzdopen(descriptor, compress ? "w1" : "wT"))};
    cookie_io_functions_t calls = {.write = write_bytes, .close = close_file};
    FILE *file = tool_need(fopencookie(out, "w", calls));
    setbuf(file, NULL);
    return file;
}
