#include "faults/script.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NAMES = 64, TICKS_A_CALL = 256, PEN_SHIFT = 40, PERIOD = 16 };

/* A period of calls: ( enters by name, [ by frame, ) exits, and letters for the other kinds. */
static const char PATTERN[PERIOD + 1] = "([(c)(i))n[s))()";
static const uint8_t DEPTHS[PERIOD] = {0, 1, 2, 3, 2, 2, 3, 2, 1, 1, 1, 2, 1, 0, 0, 0};

struct script script;
static tb_name names[NAMES + 1];
static tb_type note;
static char noise[2 * SCRIPT_TEXT];

static size_t shared_size(size_t pen_count, uint64_t most_calls) {
    return pen_count * (sizeof(pen) + most_calls);
}

static void start_afresh(pen *pens, size_t pen_count, uint64_t most_calls) {
    remove_tree(RESULT);
    if (script.pens) munmap(script.pens, shared_size(script.pen_count, script.most_calls));
    script = (struct script){.pens = pens, .pen_count = pen_count, .most_calls = most_calls};
    for (size_t i = 0; i < sizeof noise; i++) noise[i] = (char)mix(i);
}

void script_reset(size_t pen_count, uint64_t most_calls) {
    start_afresh(shared_memory(shared_size(pen_count, most_calls)), pen_count, most_calls);
}

void script_attach(const char *path, size_t pen_count, uint64_t most_calls) {
    size_t size = shared_size(pen_count, most_calls);
    int file = open(path, O_RDWR | O_CREAT, 0600);
    REQUIRE(file >= 0 && ftruncate(file, (off_t)size) == 0);
    pen *pens = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(pens != MAP_FAILED && close(file) == 0);
    start_afresh(pens, pen_count, most_calls);
}

uint8_t *pen_fates(const pen *own) {
    return (uint8_t *)(script.pens + script.pen_count) + (own - script.pens) * script.most_calls;
}

void script_name(uint64_t name, char text[SCRIPT_NAME]) {
    snprintf(text, SCRIPT_NAME, "name %llx", (unsigned long long)name);
}

static tb_name intern(uint64_t name) {
    char text[SCRIPT_NAME];
    script_name(name, text);
    return tb_intern(script.writer, text);
}

void script_open(tb_writer_options options) {
    static const tb_field fields[] = {{"data", TB_BYTES}, {"ratio", TB_FLOAT}};
    tb_error error;
    options.size = sizeof options;
    REQUIRE(script.writer = tb_writer_open(RESULT, &options, &error), "%s", error.message);
    for (size_t i = 1; i <= NAMES; i++) REQUIRE(names[i] = intern(i));
    REQUIRE(note = tb_define_type(script.writer, "note", TB_INSTANT, fields, 2));
}

void script_close(void) {
    tb_error error;
    REQUIRE(tb_writer_close(script.writer, &error) == TB_OK, "%s", error.message);
}

tb_status script_sync(void) {
    enum { MOST_PENS = 512 };
    uint64_t before[MOST_PENS];
    size_t count = script.pen_count;
    REQUIRE(count <= MOST_PENS);
    for (size_t i = 0; i < count; i++) before[i] = script.pens[i].calls;
    tb_status status = tb_sync(script.writer, NULL);
    for (size_t i = 0; status == TB_OK && i < count; i++) script.pens[i].synced = before[i];
    return status;
}

pen *pen_open(size_t index, uint32_t flags) {
    char name[SCRIPT_NAME];
    script_name(index, name);
    pen *own = &script.pens[index];
    own->opened_as = index;
    own->signal_safe = flags & TB_SIGNAL_SAFE;
    own->stream = tb_stream_open_with(
        script.writer,
        &(tb_stream_options){.size = sizeof(tb_stream_options), .name = name, .flags = flags},
        NULL);
    return own;
}

pen *pen_inherit(size_t index, const pen *parents) {
    pen *own = &script.pens[index];
    REQUIRE(tb_depth(parents->stream) == 0);
    own->opened_as = parents->opened_as;
    own->signal_safe = parents->signal_safe;
    own->stream = parents->stream;
    return own;
}

void script_locate(uint64_t time, size_t *index, uint64_t *number) {
    *index = time >> PEN_SHIFT;
    *number = time % (UINT64_C(1) << PEN_SHIFT) / TICKS_A_CALL;
}

static void fill_sample(scripted *event, uint64_t chance) {
    uint32_t count = 1 + chance % SCRIPT_FRAMES;
    for (size_t i = 0; i < count; i++) event->frames[i] = 0x1000 + mix(chance % 512 + i) % 4096;
    event->kind = TB_SAMPLE;
    event->field_count = 3;
    event->values[0].stack = (tb_stack){event->frames, count, 0};
    event->values[1].u = chance % 1000;
    event->values[2].u = 0;
}

static void fill_note(scripted *event, uint64_t chance) {
    size_t bound = script.has_large_events && chance % 64 == 0 ? SCRIPT_TEXT : 16;
    event->is_note = true;
    event->field_count = 2;
    event->values[0].bytes = (tb_bytes){noise + chance % SCRIPT_TEXT, mix(chance) % bound};
    event->values[1].f = (double)(chance % 1000) / 8;
}

void script_event(size_t index, uint64_t number, scripted *event) {
    uint64_t start = ((uint64_t)index << PEN_SHIFT) + number * TICKS_A_CALL, chance = mix(start);
    event->time = start + chance % TICKS_A_CALL;
    event->depth = DEPTHS[number % PERIOD];
    event->kind = TB_INSTANT;
    event->frame = event->field_count = 0;
    event->is_note = event->has_new_name = false;
    event->name = 1 + (chance >> 8) % NAMES;
    chance >>= 16;
    switch (PATTERN[number % PERIOD]) {
    case '[': event->frame = 0x1000 + event->name, event->name = 0; /* fall through */
    case '(': event->kind = TB_ENTER; break;
    case ')': event->kind = TB_EXIT; break;
    case 's': fill_sample(event, chance); break;
    case 'n': fill_note(event, chance); break;
    case 'c':
        event->kind = TB_COUNTER;
        event->values[event->field_count++].u = mix(chance);
        break;
    default:
        event->has_new_name = chance % 16 == 0 && !script.pens[index].signal_safe;
        if (event->has_new_name) event->name = chance | UINT64_C(1) << 32;
    }
}

static fate write_event(tb_stream *stream, const scripted *event) {
    tb_name name = event->has_new_name ? intern(event->name) : names[event->name];
    if (event->has_new_name && !name) return NOT_MADE;
    tb_status status = event->frame
                           ? tb_enter_frame(stream, event->time, event->frame)
                           : tb_write(stream, event->time, event->is_note ? note : event->kind,
                                      name, event->values, event->field_count);
    return status == TB_OK ? ACKNOWLEDGED : status == TB_DROPPED ? DROPPED : REFUSED;
}

fate pen_write(pen *own) {
    uint64_t number = own->calls;
    if (number == script.most_calls) return NOT_MADE;
    scripted event;
    script_event((size_t)(own - script.pens), number, &event);
    fate outcome = write_event(own->stream, &event);
    pen_fates(own)[number] = outcome;
    own->dropped += outcome == DROPPED;
    atomic_store_explicit(&own->calls, number + 1, memory_order_release);
    return outcome;
}

void pen_write_many(pen *own, uint64_t count) {
    while (count-- && own->calls < script.most_calls) pen_write(own);
}

uint64_t script_calls(void) {
    uint64_t sum = 0;
    for (size_t i = 0; i < script.pen_count; i++) sum += script.pens[i].calls;
    return sum;
}

uint64_t script_dropped(void) {
    uint64_t sum = 0;
    for (size_t i = 0; i < script.pen_count; i++) sum += script.pens[i].dropped;
    return sum;
}
