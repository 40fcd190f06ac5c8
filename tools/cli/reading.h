/* How every reading tool opens its input: the shared filters, loss on stderr, and progress. */
#ifndef TOOLS_CLI_READING_H
#define TOOLS_CLI_READING_H

#include "cli/tool.h"

typedef struct {
    inputs inputs;
    tb_reader_options options; /* as the filters set them; a tool may add to them */
    uint64_t min_duration;     /* of spans; the library does not apply it */
    uint64_t problems;         /* told so far */
    int status;                /* STATUS_LOST and STATUS_FAILED, as they arise */
    struct imports *imports;   /* while a reader is open, `inputs` names these for foreign traces */
} reading;

/* PATH..., --memory and the filters, as an argp child whose input is a zeroed `reading`. */
extern const struct argp reading_parser;

/* As the reader matches: by fnmatch(3), or letter for letter, as C++ names need. NULL takes all. */
bool matches_pattern(const char *pattern, const char *text);
bool is_among(tb_ranges set, uint64_t number);

/* For reading one file by itself: the window counts from the `start` of the whole result. */
void make_window_absolute(tb_reader_options *options, uint64_t start);

/* If --type selects no enter of the file, the kinds to read so that the index can skip blocks; else
 * 0. The reader cannot apply --type and --name to spans: what it left out would look like holes. */
uint32_t kinds_to_read(tb_file *file, const char *type);

/* A trace in another format is imported first. NULL after saying why. The reader's callbacks get
 * `job` as their context. */
tb_reader *reading_open(reading *job);

/* The boot whose clock the file's times are on; NULL if clock pairs tie it to the other files, or
 * if it is not known. Times of two such boots cannot be compared, and tell_of_clocks says so. */
const char *untied_boot(tb_file *file);
void tell_of_clocks(void);

/* Calls both for each file in turn. `first_boot` is 0 at first. */
void compare_clocks(tb_file *file, uint64_t *first_boot);

/* The default on_problem; `context` is the `reading`. */
void reading_tell(void *context, const tb_problem *problem);

/* Closes the reader, and gives the exit status that reading has earned. */
int reading_close(reading *job, tb_reader *reader);

#endif
