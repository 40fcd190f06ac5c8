#include "cli/progress.h"

#include <stdio.h>
#include <tracebook.h>
#include <unistd.h>

enum { WIDTH = 40, FIRST_DELAY = 500000000, REDRAW_DELAY = 100000000 };

/* Guarded by the lock of stderr. */
static uint64_t next_draw;
static bool visible;

void progress_show(void *context, uint64_t done, uint64_t total) {
    (void)context;
    uint64_t now = tb_now();
    flockfile(stderr);
    if (!next_draw) next_draw = isatty(STDERR_FILENO) ? now + FIRST_DELAY : UINT64_MAX;
    if (now >= next_draw && total) {
        double share = done < total ? (double)done / (double)total : 1;
        fprintf(stderr, "\r[%-*.*s] %3.0f%%", WIDTH, (int)(share * WIDTH),
                "########################################", share * 100);
        next_draw = now + REDRAW_DELAY;
        visible = true;
    }
    funlockfile(stderr);
}

void progress_clear(void) {
    flockfile(stderr);
    if (visible) fprintf(stderr, "\r%*s\r", WIDTH + 8, "");
    visible = false;
    funlockfile(stderr);
}
