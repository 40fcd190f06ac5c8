#include "events/saved_event.h"

#include <string.h>

typedef struct {
    uint64_t time, frame;
    uint32_t name, type;
    uint32_t kind;
    uint16_t field_count;
    uint8_t cut_start, cut_end;
} saved_head;

/* What a value points to. */
static tb_bytes contents(uint8_t type, const tb_value *value) {
    if (type == TB_STACK)
        return (tb_bytes){(const char *)value->stack.frames, value->stack.count * sizeof(uint64_t)};
    return type == TB_TEXT || type == TB_BYTES ? value->bytes : (tb_bytes){0};
}

size_t event_words(const trace_event *event) {
    const tb_site *site = &event->site;
    size_t words = whole_words(sizeof(saved_head)) + whole_words(site->field_count);
    for (uint32_t i = 0; i < site->field_count; i++)
        words += 1 + whole_words(contents(site->field_types[i], &event->values[i]).size);
    return words;
}

static inline uint64_t *save_bytes(uint64_t *words, const void *data, size_t size) {
    if (!size) return words;
    words[whole_words(size) - 1] = 0;
    memcpy(words, data, size);
    return words + whole_words(size);
}

uint64_t *event_save(uint64_t *words, const trace_event *event) {
    const tb_site *site = &event->site;
    saved_head head = {event->time,
                       site->frame,
                       site->name,
                       site->type,
                       site->kind,
                       (uint16_t)site->field_count,
                       (uint8_t)event->cut_start,
                       (uint8_t)event->cut_end};
    words = save_bytes(save_bytes(words, &head, sizeof head), site->field_types, site->field_count);
    for (uint32_t i = 0; i < site->field_count; i++) {
        const tb_value *value = &event->values[i];
        uint8_t type = site->field_types[i];
        tb_bytes held = contents(type, value);
        *words = type == TB_STACK ? (uint64_t)value->stack.flags << 32 | value->stack.count
                 : type == TB_TEXT || type == TB_BYTES ? held.size
                                                       : value->u;
        words = save_bytes(words + 1, held.data, held.size);
    }
    return words;
}

const uint64_t *event_load(const uint64_t *words, track *owner, loaded_event *loaded) {
    saved_head head;
    memcpy(&head, words, sizeof head);
    words += whole_words(sizeof head);
    const uint8_t *types = (const uint8_t *)words;
    words += whole_words(head.field_count);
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
            words += whole_words((size_t)word);
        } else {
            loaded->values[i].u = word;
        }
    }
    return words;
}
