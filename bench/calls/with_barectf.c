#include "calls/calls.h"
#include "support/barectf_file.h"

void write_barectf(const call_trace *trace, const char *directory) {
    static ctf_file file;
    file.now = FIRST_TIME;
    ctf_open(&file, directory, 0);
    for (const call *own = trace->calls, *end = own + trace->count; own < end; own++) {
        file.now += own->delta;
        if (own->is_exit)
            barectf_default_trace_leave(&file.context, own->function);
        else
            barectf_default_trace_enter(&file.context, own->function);
    }
    ctf_close(&file);
}
