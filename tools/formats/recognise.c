#include <sys/stat.h>

#include "formats/format.h"
#include "formats/perf/perf.h"
#include "formats/window.h"

/* Those with a magic number come first. */
static const trace_format *const formats[] = {
    &perf_format,
    NULL,
};

static const trace_format *first_to_recognise(const format_candidate *candidate) {
    for (size_t i = 0; formats[i]; i++)
        if (formats[i]->recognise(candidate)) return formats[i];
    return NULL;
}

const trace_format *format_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return NULL;
    format_candidate candidate = {.path = path, .directory = S_ISDIR(status.st_mode)};
    if (candidate.directory) return first_to_recognise(&candidate);
    window in;
    if (!window_open(&in, path, FORMAT_HEAD, WINDOW_GUNZIP)) return NULL;
    candidate.head = window_peek(&in, FORMAT_HEAD);
    candidate.gzip = in.gzip;
    const trace_format *format = first_to_recognise(&candidate);
    window_close(&in);
    return format;
}
