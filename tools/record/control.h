/* The recorder's side of the control file, and the commands that use it from another console.
 * A file, unlike a socket, also reaches ranks on other hosts. */
#ifndef TOOLS_RECORD_CONTROL_H
#define TOOLS_RECORD_CONTROL_H

#include "record/result.h"

#define CONTROL_SUFFIX "control"

/* Stands on a page of its own, which network file systems cache apart from the board. */
enum { REQUEST_OFFSET = 64 << 10 };
typedef struct {
    uint32_t serial, state;
} control_request;

typedef struct {
    char *path;
    int descriptor; /* locked while the recorder lives */
    run_board *board;
} control;

/* False after saying why. */
bool control_open(control *channel, const result *out, const record_options *options);

/* False if no request waits. */
bool control_next(const control *channel, control_request *request);
void control_answer(control *channel, const control_request *request);

/* Says that the result is finished, and removes the file. */
void control_close(control *channel);

/* If the arguments are `pause|resume|stop|status RESULT`, does that and gives true. */
bool console_run(int argc, char **argv, int *status);

#endif
