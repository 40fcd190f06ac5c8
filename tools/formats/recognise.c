#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "formats/chrome/chrome.h"
#include "formats/format.h"
#include "formats/otf2/otf2.h"
#include "formats/perf/perf.h"
#include "formats/unsupported.h"
#include "formats/window.h"

/* Those with a magic number come first, and those known only by their name last. */
static const trace_format *const formats[] = {&perf_format,      &otf2_format,  &wide_json_format,
                                              &chrome_format,    &vtune_format, &stf_format,
                                              &empty_perf_format};

static const trace_format *first_to_recognise(const format_candidate *candidate) {
    for (size_t i = 0; i < sizeof formats / sizeof(const trace_format *); i++)
        if (formats[i]->recognise(candidate)) return formats[i];
    return NULL;
}

static bool is_result(const char *path) {
    DIR *directory = opendir(path);
    if (!directory) return false;
    const struct dirent *entry;
    while ((entry = readdir(directory)) && fnmatch("*.tb", entry->d_name, 0) != 0) continue;
    closedir(directory);
    return entry != NULL;
}

/* A Tracebook file can hold any text, also when its first frames are damaged. */
static bool holds_frames(tb_bytes head) {
    static const char magic[] = "\xf7TBK";
    return memmem(head.data, head.size, magic, strlen(magic)) != NULL;
}

const trace_format *format_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return NULL;
    format_candidate candidate = {.path = path, .directory = S_ISDIR(status.st_mode)};
    if (candidate.directory) return is_result(path) ? NULL : first_to_recognise(&candidate);
    window in;
    if (!S_ISREG(status.st_mode) || !window_open(&in, path, FORMAT_HEAD, WINDOW_GUNZIP))
        return NULL;
    candidate.head = window_peek(&in, FORMAT_HEAD);
    candidate.gzip = in.gzip;
    const trace_format *format = first_to_recognise(&candidate);
    if (format != &perf_format && format != &otf2_format && holds_frames(candidate.head))
        format = NULL;
    window_close(&in);
    return format;
}
