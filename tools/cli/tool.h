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

/* The end of each --help; `own` is like "2 data is lost, ". */
#define EXIT_STATUS_HELP(own)                                                                      \
    "The exit status is 0, or the sum of: " own "8 the job could not be done, 16 usage."

/* Parses the command line, adding --help and --version. Exits on a usage error. */
void tool_parse(const struct argp *parser, int argc, char **argv, unsigned flags, void *input);

/* Prints "TOOL: message" on stderr, with control bytes escaped. Any thread may call it. */
void tool_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns `memory`, or exits with STATUS_FAILED if it is NULL. */
void *tool_need(void *memory);

/* Formatted text for the caller to free. */
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Whatever the case of the letters. */
bool ends_with(const char *text, const char *suffix);

/* Flushes standard output and gives the exit status: `status`, or worse if that failed. */
int tool_finish(int status);

/* Option arguments: "256M", "1.5s", "42". A wrong one is a usage error. */
uint64_t parse_size(struct argp_state *state, const char *text);
uint64_t parse_duration(struct argp_state *state, const char *text);
uint64_t parse_count(struct argp_state *state, const char *text);
const char *parse_output(struct argp_state *state, const char *text); /* of -o: never "-" */

/* PATH... and --memory, as an argp child whose input is an `inputs`. */
typedef struct {
    const char *const *paths; /* ends with NULL */
    size_t count;
    size_t memory;
} inputs;
extern const struct argp inputs_parser;

/* For a job that only reads: a PATH of "-" becomes a nameless copy of standard input. */
void inputs_take_stdin(const inputs *given);

#endif
