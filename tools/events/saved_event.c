#include "events/saved_event.h"

#include <string.h>

typedef struct {
    uint64_t time, frame;
    uint32_t name, type;
    uint32_t kind;
    uint16_t field_count;
    uint8_t cut_start, cut_end;
} saved_head;

static size_t words_for(size_t bytes) {
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static inline void save_bytes(word_array *words, const void *data, size_t size) {
    if (!size) return;
    ARRAY_RESERVE(*words, words_for(size));
    uint64_t *start = words->items + words->count;
    words->count += words_for(size);
    *ARRAY_LAST(*words) = 0;
    memcpy(start, data, size);
}

void event_save(word_array *words, const trace_event *event) {
    const tb_site *site = &event->site;
    saved_head head = {event->time,
                       site->frame,
                       site->name,
                       site->type,
                       site->kind,
                       (uint16_t)site->field_count,
                       (uint8_t)event->cut_start,
                       (uint8_t)event->cut_end};
    save_bytes(words, &head, sizeof head);
    save_bytes(words, site->field_types, site->field_count);
    for (uint32_t i = 0; i < site->field_count; i++) {
        const tb_value *value = &event->values[i];
        if (site->field_types[i] == TB_STACK) {
            *ARRAY_PUSH(*words) = (uint64_t)value->stack.flags << 32 | value->stack.count;
            save_bytes(words, value->stack.frames, value->stack.count * sizeof(uint64_t));
        } else if (site->field_types[i] == TB_TEXT || site->field_types[i] == TB_BYTES) {
            *ARRAY_PUSH(*words) = value->bytes.size;
            save_bytes(words, value->bytes.data, value->bytes.size);
        } else {
            *ARRAY_PUSH(*words) = value->u;
        }
    }
}

const uint64_t *event_load(const uint64_t *words, track *owner, loaded_event *loaded) {
    saved_head head;
    memcpy(&head, words, sizeof head);
    words += words_for(sizeof head);
    const uint8_t *types = (const uint8_t *)words;
    words += words_for(head.field_count);
    tb_site site = {head.frame, types, head.name, head.type, head.kind, head.field_count};
    loaded->event =
        (trace_event){owner, head.time, site, loaded->values, head.cut_start, head.cut_end};
    for (uint32_t i = 0; i < head.field_count; i++) {
        uint64_t word = *words++;
        if (types[i] == TB_STACK) {
            loaded->values[i].stack = (tb_stack){words, (uint32_t)word, (uint32_t)(word >> 32)};
            words += (uint32_t)word;
        } else if (types[i] == TB_TEXT || types[i] == TB_BYTES) {
            loaded->values[i].bytes = (tb_bytes){(const char *)words, (size_t)word};
            words += words_for((size_t)word);
        } else {
            loaded->values[i].u = word;
        }
    }
    return words;
}
