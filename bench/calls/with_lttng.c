/* LTTng-UST through a blocking channel, so that it drops nothing. bench/calls/run starts its
 * daemon, and gives its pid in LTTNG_DAEMON. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "calls/lttng_events.h"

#include <unistd.h>

#include "calls/calls.h"
#include "support/measure.h"

void lttng_start(const char *directory) {
    shell(
        "{ lttng create tracebook-bench -o '%s' && lttng enable-channel -u --blocking-timeout=inf "
        "--subbuf-size=1M --num-subbuf=4 calls && lttng enable-event -u -c calls 'calls:*' && "
        "lttng start; } >/dev/null",
        directory);
}

void lttng_stop(void) {
    shell("lttng destroy tracebook-bench >/dev/null");
}

double lttng_daemon_seconds(void) {
    return shell_number(
               "for pid in $LTTNG_DAEMON $(pgrep -P $LTTNG_DAEMON); do "
               "cat /proc/$pid/task/*/schedstat; done | awk '{ s += $1 } END { print s }'") /
           1e9;
}

void write_lttng(const call_trace *trace, const char *directory) {
    (void)directory;
    require(lttng_ust_tracepoint_enabled(calls, enter), "LTTng is tracing");
    for (const call *own = trace->calls, *end = own + trace->count; own < end; own++) {
        if (own->is_exit)
            lttng_ust_tracepoint(calls, leave, own->function);
        else
            lttng_ust_tracepoint(calls, enter, own->function);
    }
}
