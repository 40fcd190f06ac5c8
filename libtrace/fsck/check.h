/* Runs a check or a repair over files, and sums up. */
#ifndef FSCK_CHECK_H
#define FSCK_CHECK_H

#include "read/trace.h"

typedef void file_job(tb_file *file, const tb_check_options *options, tb_report *report);

/* A repair vouches for all that it indexes, so it decodes whatever it is going to change. */
typedef enum { CHECK_CHECKSUMS, CHECK_DECODED_UNLESS_CLEAN, CHECK_DECODED } check_depth;

/* Audits the file, tells its problems, and leaves it loaded if it can be. */
void check_file(tb_file *file, check_depth depth, tb_report *report);

/* Refuses a call that is wrong. `sum` says that nothing was done, until each_file replaces it. */
tb_status accept_job(const char *path, tb_check_options *options, const tb_check_options *given,
                     tb_report *sum, tb_error *error);

tb_status each_file(const char *path, const tb_check_options *options, file_job *job,
                    tb_report *sum, tb_error *error);

/* Copies the files at `path` and options->more_paths to options->output, whole or not at all. */
tb_status copy_result(const char *path, const tb_check_options *options, tb_error *error);

#endif
