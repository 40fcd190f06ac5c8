/* What all tools share: option parsing, messages and exit statuses. */
#ifndef TOOLS_CLI_TOOL_H
#define TOOLS_CLI_TOOL_H

#include <argp.h>
#include <tracebook.h>

/* Exit statuses are ORed together, as with fsck(8). */
enum {
    STATUS_REPAIRED = 1,
    STATUS_LOST = 2,
    STATUS_NEEDS_REPAIR = 4,
    STATUS_FAILED = 8,
    STATUS_USAGE = 16
};

/* Parses the command line, adding --help and --version. Exits on a usage error. */
void tool_parse(const struct argp *parser, int argc, char **argv, unsigned flags, void *input);

/* Prints "TOOL: message" on stderr, with control bytes escaped. Any thread may call it. */
void tool_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns `memory`, or exits with STATUS_FAILED if it is NULL. */
void *tool_need(void *memory);

/* Formatted text for the caller to free. */
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Flushes standard output and gives the exit status: `status`, or worse if that failed. */
int tool_finish(int status);

/* Option arguments: "256M", "1.5s", "42". A wrong one is a usage error. */
uint64_t parse_size(struct argp_state *state, const char *text);
uint64_t parse_duration(struct argp_state *state, const char *text);
uint64_t parse_count(struct argp_state *state, const char *text);

/* PATH... and --memory, as an argp child whose input is an `inputs`. */
typedef struct {
    const char *const *paths; /* ends with NULL */
    size_t count;
    size_t memory;
} inputs;
extern const struct argp inputs_parser;

#endif
