#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER calls
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "calls/lttng_events.h"

#if !defined(BENCH_CALLS_LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCH_CALLS_LTTNG_EVENTS_H

#include <lttng/tracepoint.h>

/* NOLINTBEGIN: the macros are LTTng's. */
LTTNG_UST_TRACEPOINT_EVENT(calls, enter, LTTNG_UST_TP_ARGS(uint32_t, function),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint32_t, function,
                                                                       function)))
LTTNG_UST_TRACEPOINT_EVENT(calls, leave, LTTNG_UST_TP_ARGS(uint32_t, function),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint32_t, function,
                                                                       function)))
/* NOLINTEND */

#endif

#include <lttng/tracepoint-event.h>
