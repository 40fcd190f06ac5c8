#include "cli/tool.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/progress.h"
#include "containers/spill.h"

enum { DEFAULT_MEMORY = 256 << 20, LEAST_MEMORY = 16 << 20 };

static void print_version(FILE *file, struct argp_state *state) {
    fprintf(file, "%s (Tracebook) %s, format %d\n", state->name, tb_version(), TB_FORMAT_VERSION);
}

void tool_parse(const struct argp *parser, int argc, char **argv, unsigned flags, void *input) {
    /* With stdio's own 4 KiB, each flush of an output is two writes, and neither is aligned. */
    static char buffer[OUTPUT_CAPACITY];
    if (!isatty(STDOUT_FILENO)) setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    argp_program_version_hook = print_version;
    argp_err_exit_status = STATUS_USAGE;
    argv[0] = program_invocation_short_name; /* getopt starts its messages with it */
    if (argp_parse(parser, argc, argv, flags, NULL, input)) exit(STATUS_USAGE);
}

void tool_say(const char *format, ...) {
    static output out;
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    flockfile(stderr);
    progress_clear();
    out.file = stderr;
    put_format(&out, "%s: ", program_invocation_short_name);
    put_text(&out, text_bytes(message));
    put_char(&out, '\n');
    output_flush(&out);
    funlockfile(stderr);
}

void *tool_need(void *memory) {
    if (memory) return memory;
    tool_say("out of memory; lower --memory, or raise the limit (ulimit -v)");
    exit(STATUS_FAILED);
}

char *text_of(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return tool_need(length < 0 ? NULL : text);
}

bool ends_with(const char *text, const char *suffix) {
    size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && strcasecmp(text + size - suffix_size, suffix) == 0;
}

int tool_finish(int status) {
    progress_clear();
    output_flush(standard_output());
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE) return status;
    tool_say("cannot write to standard output: %s", strerror(errno));
    return status | STATUS_FAILED;
}

typedef struct {
    const char *suffix;
    uint64_t factor;
} unit;

/* Integer arithmetic, so that nanoseconds stay exact however long the run. */
static bool parse_scaled(const char *text, const unit *units, uint64_t *value) {
    const char *digits = "0123456789";
    size_t whole = strspn(text, digits);
    const char *fraction = text + whole + (text[whole] == '.');
    size_t places = strspn(fraction, digits);
    while (units->suffix && strcasecmp(units->suffix, fraction + places) != 0) units++;
    if (!units->suffix || whole + places == 0) return false;
    uint64_t part = 0;
    while (places--) part = (part + (uint64_t)(fraction[places] - '0') * units->factor) / 10;
    errno = 0;
    uint64_t count = strtoull(text, NULL, 10);
    return !errno && !__builtin_mul_overflow(count, units->factor, value) &&
           !__builtin_add_overflow(*value, part, value);
}

uint64_t parse_size(struct argp_state *state, const char *text) {
    const uint64_t k = 1024, m = k * k, g = m * k, t = g * k;
    const unit units[] = {{"", 1},    {"B", 1},  {"K", k},   {"KB", k},  {"KiB", k},
                          {"M", m},   {"MB", m}, {"MiB", m}, {"G", g},   {"GB", g},
                          {"GiB", g}, {"T", t},  {"TB", t},  {"TiB", t}, {NULL, 0}};
    uint64_t value = 0;
    if (!parse_scaled(text, units, &value))
        argp_error(state, "'%s' is not a size; write it like 512K, 256M or 2G", text);
    return value;
}

uint64_t parse_duration(struct argp_state *state, const char *text) {
    const uint64_t s = 1000000000;
    const unit units[] = {{"ns", 1},     {"us", 1000},    {"ms", 1000000}, {"s", s},
                          {"m", 60 * s}, {"min", 60 * s}, {"h", 3600 * s}, {NULL, 0}};
    uint64_t value = 0;
    if (strcmp(text, "0") != 0 && !parse_scaled(text, units, &value))
        argp_error(state, "'%s' is not a time; give a unit (ns, us, ms, s, min, h), like 1.5s",
                   text);
    return value;
}

uint64_t parse_count(struct argp_state *state, const char *text) {
    const unit units[] = {{"", 1}, {NULL, 0}};
    uint64_t value = 0;
    if (strchr(text, '.') || !parse_scaled(text, units, &value))
        argp_error(state, "'%s' is not a whole number", text);
    return value;
}

const char *parse_output(struct argp_state *state, const char *text) {
    if (!*text || !strcmp(text, "-"))
        argp_error(state, "-o takes the path of a new file or directory, not standard output");
    return text;
}

enum { OPTION_MEMORY = 0x1000 };

static error_t parse_input(int key, char *text, struct argp_state *state) {
    inputs *given = state->input;
    switch (key) {
    case ARGP_KEY_INIT: given->memory = DEFAULT_MEMORY; return 0;
    case OPTION_MEMORY:
        given->memory = (size_t)parse_size(state, text);
        if (given->memory < LEAST_MEMORY) argp_error(state, "--memory must be at least 16M");
        return 0;
    case ARGP_KEY_ARGS:
        given->paths = (const char *const *)state->argv + state->next;
        given->count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_NO_ARGS: argp_error(state, "name a result directory or a trace file"); return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option input_options[] = {
    {"memory", OPTION_MEMORY, "SIZE", 0, "Use at most this much memory (default 256M)", 0}, {0}};

const struct argp inputs_parser = {.options = input_options, .parser = parse_input};

/* Readers seek, and open their input more than once. */
void inputs_take_stdin(const inputs *given) {
    for (const char **path = (const char **)given->paths; *path; path++) {
        if (strcmp(*path, "-") != 0) continue;
        spill copy = {0};
        char buffer[1 << 16];
        size_t size;
        do spill_append(&copy, buffer, size = fread(buffer, 1, sizeof buffer, stdin));
        while (size);
        if (ferror(stdin) || !copy.size || dup2(copy.descriptor, STDIN_FILENO) < 0) {
            tool_say("-: standard input %s; pipe one trace file into it",
                     ferror(stdin) || copy.size ? "cannot be read" : "is empty");
            exit(STATUS_FAILED);
        }
        spill_close(&copy);
        *path = "/dev/stdin";
    }
}
