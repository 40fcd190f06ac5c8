#include <stdio.h>
#include <stdlib.h>

#include "calls/calls.h"
#include "support/measure.h"

call_trace load_calls(const char *path, answer *truth) {
    call *calls = malloc(CAPTURED_CALLS * sizeof *calls);
    FILE *file = fopen(path, "rb");
    require(calls && file && fread(calls, sizeof *calls, CAPTURED_CALLS, file) == CAPTURED_CALLS,
            path);
    fclose(file);
    call_trace trace = {calls, CAPTURED_CALLS, 0};
    uint64_t time = FIRST_TIME;
    for (size_t i = 0; i < trace.count; i++) {
        if (calls[i].function >= trace.functions) trace.functions = calls[i].function + 1U;
        answer_add(truth, time += calls[i].delta, calls[i].is_exit ? 0 : calls[i].function + 1U);
    }
    return trace;
}
