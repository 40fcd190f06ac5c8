#include "library/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/harness.h"

enum { MOST_DEPTH = 300, MOST_FRAMES = 40 };

/* Criterion's assertions are too slow to run for each event. */
#define HOLDS(condition) ((condition) ? (void)0 : fails(#condition))

static void fails(const char *condition) {
    cr_assert_fail("%s does not hold", condition);
}

typedef struct {
    tb_stream *handle;
    uint64_t time;
    uint32_t depth;
    const model_event *open[MOST_DEPTH];
} writing;

static void fill_stack(const model_event *event, uint64_t *frames) {
    for (uint32_t i = 0; i < event->stack_depth; i++)
        frames[i] = 0x400000 + (event->stack_depth - i) * 64 + (i ? 0 : event->value % 7);
}

static uint64_t next_time(uint64_t time, uint64_t dice, bool steps_back) {
    if (dice % 997 == 0) return steps_back && time > MODEL_START + 5000 ? time - 5000 : time;
    return time + (dice >> 16) % (dice % 211 == 0 ? 100000 : dice % 31 == 0 ? 1000 : 60);
}

static void write_span_edge(writing *to, model_event *event, uint64_t dice) {
    bool dives = (event->time >> 20) % 4 == 0;
    if (to->depth < MOST_DEPTH && dice % 100 < (dives ? 70 : 48)) {
        event->kind = TB_ENTER;
        if (dice % 5 == 0)
            event->name = 0, event->frame = (dice % 3 ? 0x1000 : UINT64_MAX - 99) + dice % 97;
        to->open[to->depth++] = event;
        HOLDS((event->frame ? tb_enter_frame(to->handle, event->time, event->frame)
                            : tb_enter(to->handle, event->time, event->name)) == TB_OK);
        return;
    }
    const model_event none = {.time = event->time},
                      *enter = to->depth ? to->open[--to->depth] : &none;
    *event = (model_event){event->time,         enter->time,     enter->frame,
                           .name = enter->name, .kind = TB_EXIT, .depth = to->depth};
    HOLDS(tb_exit(to->handle, event->time) == TB_OK);
}

static void write_event(writing *to, model_event *event, tb_type custom, uint64_t *random) {
    uint64_t dice = next_random(random), frames[MOST_FRAMES];
    uint64_t names = (to->time >> 21) % 2 ? MODEL_NAMES : 20;
    *event = (model_event){to->time, to->time, .name = (tb_name)(1 + next_random(random) % names),
                           .depth = to->depth};
    tb_value values[3];
    char text[24];
    switch ((dice >> 32) % 60) {
    case 0:
        event->kind = TB_COUNTER;
        HOLDS(tb_counter(to->handle, to->time, event->name, (int64_t)(event->value = dice * 3)) ==
              TB_OK);
        break;
    case 1:
        event->kind = TB_SAMPLE;
        event->value = dice % 1000;
        event->stack_depth = (dice >> 10) % MOST_FRAMES;
        fill_stack(event, frames);
        HOLDS(tb_sample(to->handle, to->time, event->name,
                        (tb_stack){frames, event->stack_depth, 0}, event->value) == TB_OK);
        break;
    case 2:
        event->kind = TB_SPAN;
        event->is_custom = true;
        values[0].u = event->duration = dice % 50000;
        values[1].u = event->value = dice >> 8;
        values[2].bytes =
            (tb_bytes){text, (size_t)snprintf(text, sizeof text, "%lu", event->value)};
        HOLDS(tb_write(to->handle, to->time, custom, event->name, values, 3) == TB_OK);
        break;
    default: write_span_edge(to, event, dice);
    }
    event->innermost = to->depth ? to->open[to->depth - 1] : NULL;
}

static void open_streams(tb_writer *writer, writing *streams) {
    char text[24];
    for (uint32_t i = 0, process = 0; i < MODEL_STREAMS; i++) {
        if (i % 2 == 0) {
            process = tb_define(
                writer, &(tb_definition){TB_SECTION_PROCESSES, .process = {10 + i / 2, "app"}},
                NULL);
            snprintf(text, sizeof text, "%u", i / 2);
            tb_define(
                writer,
                &(tb_definition){TB_SECTION_PROPERTIES, .property = {process, 0, "rank", text}},
                NULL);
        }
        snprintf(text, sizeof text, "worker-%u", i);
        streams[i] = (writing){
            tb_stream_open_with(
                writer,
                &(tb_stream_options){.size = sizeof(tb_stream_options), text, 100 + i, process},
                NULL),
            .time = MODEL_START};
    }
    for (uint32_t i = 1; i <= MODEL_NAMES; i++) {
        snprintf(text, sizeof text, "name-%u", i);
        cr_assert_eq(tb_intern(writer, text), i);
    }
}

model *model_write(model_plan plan, const char *result) {
    static writing streams[MODEL_STREAMS];
    static const tb_field fields[] = {{"size", TB_UNSIGNED}, {"digits", TB_TEXT}};
    model *written = calloc(1, sizeof *written);
    tb_writer *writer = tb_writer_open(
        result, &(tb_writer_options){.size = sizeof(tb_writer_options), .codec = plan.codec}, NULL);
    written->steps_back = plan.steps_back;
    tb_type custom = tb_define_type(writer, "query", TB_SPAN, fields, 2);
    open_streams(writer, streams);
    for (size_t i = 0; i < MODEL_STREAMS; i++)
        written->events[i] = calloc(plan.events, sizeof(model_event));
    for (size_t done = 0, stream = 0; done < plan.events; done++) {
        uint64_t dice = next_random(&plan.seed);
        if (done < MODEL_STREAMS || dice % 3001 == 0) stream = (stream + 1) % MODEL_STREAMS;
        if (dice % 40009 == 0) HOLDS(tb_sync(writer, NULL) == TB_OK);
        writing *to = &streams[stream];
        if (written->counts[stream]) to->time = next_time(to->time, dice, plan.steps_back);
        write_event(to, &written->events[stream][written->counts[stream]++], custom, &plan.seed);
        if (to->time > written->end) written->end = to->time;
    }
    cr_assert_eq(tb_writer_close(writer, NULL), TB_OK);
    return written;
}

void model_free(model *written) {
    for (size_t i = 0; i < MODEL_STREAMS; i++) free(written->events[i]);
    free(written);
}

static model_event *check_event(model *written, const tb_stream_info *stream, uint64_t number,
                                uint64_t time, const tb_site *site, const tb_value *values) {
    HOLDS(stream->id <= MODEL_STREAMS && number < written->counts[stream->id - 1]);
    model_event *own = &written->events[stream->id - 1][number];
    uint64_t frames[MOST_FRAMES];
    char text[24];
    HOLDS(own->time == time && own->kind == site->kind &&
          own->is_custom == (site->type != site->kind));
    HOLDS(own->kind == TB_EXIT || (own->name == site->name && own->frame == site->frame));
    if (own->kind == TB_COUNTER) HOLDS(values[0].u == own->value);
    if (own->kind == TB_SAMPLE) {
        fill_stack(own, frames);
        HOLDS(values[0].stack.count == own->stack_depth && values[1].u == own->value);
        HOLDS(memcmp(values[0].stack.frames, frames, own->stack_depth * sizeof *frames) == 0);
    }
    if (own->kind == TB_SPAN) {
        size_t size = (size_t)snprintf(text, sizeof text, "%lu", own->value);
        HOLDS(values[0].u == own->duration && values[1].u == own->value);
        HOLDS(values[2].bytes.size == size && memcmp(values[2].bytes.data, text, size) == 0);
    }
    own->deliveries++;
    return own;
}

typedef struct {
    uint64_t next[MODEL_STREAMS], time;
    bool by_time;
} order;

static void check_order(order *seen, const tb_stream_info *stream, uint64_t number, uint64_t time) {
    HOLDS(number >= seen->next[stream->id - 1] && (!seen->by_time || time >= seen->time));
    seen->next[stream->id - 1] = number + 1;
    seen->time = time;
}

static tb_reader *open_reader(const model *written, const char *result, tb_reader_options *options,
                              order *seen) {
    options->size = sizeof *options;
    *seen = (order){.by_time = options->flags & TB_TIME_ORDER && !written->steps_back};
    return tb_reader_open(result, options, NULL);
}

static void check_open_spans(tb_reader *reader, const model_event *innermost) {
    uint32_t count;
    const tb_open_span *open = tb_reader_open_spans(reader, &count);
    HOLDS(count <= (innermost ? innermost->depth + 1 : 0));
    if (!innermost) return;
    HOLDS(count > 0);
    open += count - 1;
    HOLDS(open->time == innermost->time && open->name == innermost->name &&
          open->frame == innermost->frame);
}

size_t model_read_events(model *written, const char *result, tb_reader_options options) {
    order seen;
    size_t count = 0;
    tb_reader *reader = open_reader(written, result, &options, &seen);
    for (const tb_event *event; (event = tb_reader_next(reader)); count++) {
        const model_event *own = check_event(written, event->stream, event->number, event->time,
                                             &event->site, event->values);
        HOLDS(own->name == event->site.name && own->frame == event->site.frame);
        HOLDS(own->depth == event->depth && own->entered == event->entered);
        check_order(&seen, event->stream, event->number, event->time);
        if (count > 1000) check_open_spans(reader, own->innermost);
    }
    cr_assert_eq(tb_reader_close(reader, NULL), TB_OK);
    return count;
}

/* Keeps a stack as a user of batches would, and holds each exit against it. */
static void check_batch(model *written, const tb_batch *batch, order *seen) {
    tb_open_span open[MOST_DEPTH];
    uint32_t known = batch->open_count, depth = batch->depth;
    for (uint32_t i = 0; i < known; i++) open[i] = batch->open[i];
    const tb_value *values = batch->values;
    HOLDS(known >= (depth < 64 ? depth : 64) &&
          batch->first_number < written->counts[batch->stream->id - 1]);
    for (uint32_t i = 0; i < batch->count; i++) {
        HOLDS(batch->site_of[i] < batch->site_count);
        const tb_site *site = &batch->sites[batch->site_of[i]];
        const model_event *own = check_event(written, batch->stream, batch->first_number + i,
                                             batch->times[i], site, values);
        check_order(seen, batch->stream, batch->first_number + i, batch->times[i]);
        values += site->field_count;
        if (site->kind == TB_EXIT && depth) {
            HOLDS(known > 0);
            tb_open_span closed = open[--known];
            HOLDS(closed.time == own->entered && closed.name == own->name &&
                  closed.frame == own->frame);
            depth--;
        }
        HOLDS(own->depth == depth);
        if (site->kind == TB_ENTER)
            open[known++] = (tb_open_span){own->time, site->frame, site->name}, depth++;
    }
}

size_t model_read_batches(model *written, const char *result, tb_reader_options options) {
    order seen;
    size_t count = 0;
    tb_reader *reader = open_reader(written, result, &options, &seen);
    for (const tb_batch *batch; (batch = tb_reader_next_batch(reader)); count += batch->count)
        check_batch(written, batch, &seen);
    cr_assert_eq(tb_reader_close(reader, NULL), TB_OK);
    return count;
}

void model_expect(model *written, model_choice *wanted, const void *context) {
    for (size_t stream = 0; stream < MODEL_STREAMS; stream++) {
        for (size_t i = 0; i < written->counts[stream]; i++) {
            int *deliveries = &written->events[stream][i].deliveries;
            if (*deliveries != (!wanted || wanted(written, stream, i, context)))
                cr_assert_fail("event %zu of stream %zu came %d times", i, stream, *deliveries);
            *deliveries = 0;
        }
    }
}
