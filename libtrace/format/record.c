#include "format/record.h"

void record_encode_drop(record_sink *out, uint64_t time, uint64_t since, const tb_value *values) {
    record event = {time, 0, LABEL_NONE, TB_DROP, &kind_layouts[TB_DROP], values};
    record_encode(out, &event, since, (id_limits){0});
}

bool record_of_head(const record_head *head, record *event, layout *own) {
    uint64_t name = head->first >> NAME_SHIFT;
    tb_type type = long_type(head->first);
    *event = (record){.label = name | head->frame,
                      .labelled = (label_kind)(head->first >> LABELLED_SHIFT & 3),
                      .type = type,
                      .fields = type <= LAST_KIND ? &kind_layouts[type] : own};
    if (event->labelled > LABEL_FRAME || (name && event->labelled != LABEL_NAME)) return false;
    return type < KIND_SLOTS ? type && type <= LAST_KIND
                             : type < TYPE_SLOTS && layout_unpack(head->packed, own);
}

static bool skip_record(cursor *in, slot_start *at) {
    cursor first = *in;
    uint64_t word = cursor_fixed(&first, WORD);
    if (record_tag(word) != TAG_LONG) {
        *in = first;
        at->time += short_delta(word);
        at->depth = depth_after(at->depth, record_tag(word) == TAG_EXIT ? TB_EXIT : TB_ENTER, NULL);
        return true;
    }
    uint64_t time = at->time;
    record_head head = record_decode_head(in, &time);
    record event;
    layout own;
    if (!record_of_head(&head, &event, &own)) return false;
    tb_value values[DROP_FIELDS];
    record_drop_values(record_values(in, event.fields), values);
    if (in->failed) return false;
    at->time = time;
    at->depth = depth_after(at->depth, event.fields->kind, values);
    return true;
}

size_t records_skip(const uint64_t *words, size_t length, slot_start *at, uint64_t number) {
    size_t passed = 0;
    for (cursor in = cursor_over(words, length * WORD);
         passed < length && at->first < number && skip_record(&in, at); at->first++)
        passed = length - cursor_left(&in) / WORD;
    return passed;
}
