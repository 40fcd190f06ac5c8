#include "format/record.h"

uint64_t *record_encode_sized(uint64_t *words, uint8_t type, const tb_value *value) {
    if (type == TB_STACK) {
        tb_stack stack = value->stack;
        *words++ = htole64(stack.count | (uint64_t)(stack.flags & STACK_FLAGS) << 32);
        for (size_t i = 0; i < stack.count; i++) *words++ = htole64(stack.frames[i]);
        return words;
    }
    size_t size = value->bytes.size;
    *words++ = htole64(size);
    if (!size) return words;
    words[words_for(size) - 1] = 0;
    memcpy(words, value->bytes.data, size);
    return words + words_for(size);
}

static const layout *decode_layout(cursor *in, uint64_t header, layout *own) {
    uint32_t type = (uint32_t)(header >> 32);
    uint8_t kind = header >> 18 & 0x3f, count = header >> 24 & 0xff;
    if (type <= LAST_KIND)
        return type && kind == type && count == kind_layouts[type].count ? &kind_layouts[type]
                                                                         : NULL;
    if (type < KIND_SLOTS || type >= TYPE_SLOTS || count > TB_MAX_FIELDS) return NULL;
    *own = (layout){.kind = kind, .count = count};
    for (size_t i = 0; i < LAYOUT_WORDS; i++) own->packed[i] = cursor_fixed(in, WORD);
    for (size_t i = 0; i < count; i++)
        own->types[i] = own->packed[i / TYPES_IN_A_WORD] >> i % TYPES_IN_A_WORD * 4 & 0xf;
    return layout_is_valid(own) ? own : NULL;
}

size_t record_decode(const uint64_t *words, size_t available, decoded_record *decoded) {
    uint64_t header = le64toh(words[0]);
    size_t size = header % DELTA_LIMIT;
    if (size < LONG_HEADER_WORDS || size > available) return 0;
    cursor in = cursor_over(words + 1, (size - 1) * WORD);
    record *event = &decoded->event;
    event->time = cursor_fixed(&in, WORD);
    event->label = cursor_fixed(&in, WORD);
    event->labelled = (label_kind)(header >> 16 & 3);
    event->type = (tb_type)(header >> 32);
    event->values = decoded->values;
    const layout *fields = event->fields = decode_layout(&in, header, &decoded->own_fields);
    if (!fields) return 0;
    bool label_fits = event->labelled == LABEL_FRAME ||
                      (event->labelled < LABEL_FRAME &&
                       event->label <= (event->labelled == LABEL_NAME ? UINT32_MAX : 0));
    return label_fits && record_decode_values(in, fields, decoded->values) ? size : 0;
}

size_t records_skip(const uint64_t *words, size_t length, slot_start *at, uint64_t number) {
    size_t passed = 0;
    for (decoded_record decoded = {0}; passed < length && at->first < number; at->first++) {
        uint64_t word = le64toh(words[passed]);
        unsigned tag = record_tag(word);
        if (tag != TAG_LONG) {
            if (tag == TAG_ENTER_NAME && word >> LABEL_SHIFT > UINT32_MAX) break;
            at->time += word % DELTA_LIMIT;
            at->depth = depth_after(at->depth, tag == TAG_EXIT ? TB_EXIT : TB_ENTER, NULL);
            passed++;
            continue;
        }
        size_t size = record_decode(words + passed, length - passed, &decoded);
        if (!size) break;
        at->time = decoded.event.time;
        at->depth = depth_after(at->depth, decoded.event.fields->kind, decoded.values);
        passed += size;
    }
    return passed;
}
