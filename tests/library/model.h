/* A seeded result of many blocks, and a plain list of its events to hold every way of reading
 * against. */
#ifndef TESTS_LIBRARY_MODEL_H
#define TESTS_LIBRARY_MODEL_H

#include <tracebook.h>

enum { MODEL_STREAMS = 5, MODEL_NAMES = 600, MODEL_START = 1000000 };

typedef struct model_event {
    uint64_t time, entered, frame, duration, value;
    tb_name name; /* an exit has the label of its enter */
    uint32_t kind, depth, stack_depth;
    bool is_custom;
    int deliveries;
    const struct model_event *innermost; /* the enter that is open after it */
} model_event;

/* Stream i is "worker-i", thread 100 + i, in process 10 + i / 2 with rank i / 2. Name n is
 * "name-n". */
typedef struct {
    model_event *events[MODEL_STREAMS];
    size_t counts[MODEL_STREAMS];
    uint64_t end;
    bool steps_back;
} model;

typedef struct {
    uint64_t seed;
    size_t events; /* in all */
    bool steps_back;
    tb_codec codec;
} model_plan;

model *model_write(model_plan plan, const char *result);
void model_free(model *written);

/* Each checks what is delivered against the model, counts it there, and gives how many came. */
size_t model_read_events(model *written, const char *result, tb_reader_options options);
size_t model_read_batches(model *written, const char *result, tb_reader_options options);

/* Requires that the events which `wanted` picks were delivered once, and no others; then resets. */
typedef bool model_choice(const model *written, size_t stream, size_t number, const void *context);
void model_expect(model *written, model_choice *wanted, const void *context);

#endif
