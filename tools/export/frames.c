#include "export/frames.h"

#include "cli/output.h"

enum { MOST_INLINED = 256 };

static uint32_t number_position(frame_table *table, const source_position *position) {
    uint64_t key = id_of_pair(id_of_text(position->function), position->line);
    uint32_t number;
    key = id_of_bytes(key, position->file.data, position->file.size);
    if (dictionary_add(&table->positions, key, &number))
        table->define(table->context, number, position);
    return number;
}

uint32_t frames_number(frame_table *table, tb_bytes function) {
    return number_position(table, &(source_position){function, text_bytes(""), 0});
}

static uint32_t add_chain(frame_table *table, tb_file *file, const label *frame) {
    number_list *chains = &table->chains;
    size_t start = chains->count;
    *ARRAY_PUSH(*chains) = 0;
    tb_definition entry;
    for (uint32_t id = frame->location; id && chains->count - start <= MOST_INLINED &&
                                        tb_lookup(file, TB_SECTION_LOCATIONS, id, &entry);
         id = entry.location.inlined_into) {
        source_position position = {text_bytes(entry.location.function),
                                    text_bytes(entry.location.file), entry.location.line};
        if (id == frame->location) position.function = frame->text;
        *ARRAY_PUSH(*chains) = number_position(table, &position);
    }
    if (chains->count == start + 1) *ARRAY_PUSH(*chains) = frames_number(table, frame->text);
    chains->items[start] = (uint32_t)(chains->count - start - 1);
    return (uint32_t)start + 1;
}

void frames_expand(frame_table *table, source_file *source, const trace_event *sample) {
    if (table->chains.count * sizeof(uint32_t) > table->positions.memory) {
        labels_forget(source->labels);
        table->chains.count = 0;
    }
    const tb_stack *stack = &sample->values[SAMPLE_STACK].stack;
    table->stack.count = 0;
    if (!stack->count || stack->flags & TB_STACK_CUT)
        *ARRAY_PUSH(table->stack) =
            frames_number(table, text_bytes(stack->count ? "<cut stack>" : "<no stack>"));
    for (uint32_t i = stack->count; i--;) {
        label *frame = label_of_frame(source->labels, sample->track->info.process, sample->time,
                                      tb_stack_frame(stack, i));
        if (!frame->ids[1]) frame->ids[1] = add_chain(table, source->file, frame);
        const uint32_t *chain = table->chains.items + frame->ids[1];
        for (uint32_t left = chain[-1]; left--;) *ARRAY_PUSH(table->stack) = chain[left];
    }
}

void frames_free(frame_table *table) {
    id_map_clear(&table->positions.numbers);
    free(table->stack.items);
    free(table->chains.items);
}
