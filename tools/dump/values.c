#include "dump/values.h"

#include "containers/numbers.h"

enum { CACHE_BITS = 12, CACHED_TEXT = 88, MOST_BYTES_SHOWN = 32 };

void put_address(output *out, uint64_t address) {
    put(out, "0x");
    for (int shift = (63 - __builtin_clzll(address | 1)) / 4 * 4; shift >= 0; shift -= 4)
        put_char(out, "0123456789abcdef"[address >> shift & 0xf]);
}

static void put_string(const value_printer *to, tb_bytes text) {
    (to->json ? put_json : put_text)(to->out, text);
}

/* Looking a name up and escaping it would be most of the cost of a dump. */
void put_label(const value_printer *to, tb_name name, uint64_t frame) {
    static struct printed {
        const tb_file *file;
        uint64_t label, from, until;
        uint32_t process, size;
        char text[CACHED_TEXT];
    } cache[1 << CACHE_BITS];
    uint64_t label = frame ? frame : name;
    uint32_t process = frame ? to->process : UINT32_MAX;
    struct printed *known = &cache[spread(label + (uintptr_t)to->file, CACHE_BITS)];
    output *out = to->out;
    if (known->file == to->file && known->label == label && known->process == process &&
        to->time >= known->from && to->time < known->until) {
        memcpy(output_room(out, CACHED_TEXT), known->text, CACHED_TEXT);
        out->used += known->size;
        return;
    }
    tb_place place = {.until = UINT64_MAX};
    tb_definition string;
    if (frame) place = *tb_resolve(to->file, process, to->time, frame);
    tb_bytes text = frame ? text_bytes(place.name)
                    : tb_lookup(to->file, TB_SECTION_STRINGS, name, &string)
                        ? string.string
                        : text_bytes(tb_name_text(to->file, name));
    const char *start = output_room(out, 8 * CACHED_TEXT); /* so that a short text is not flushed */
    put_string(to, text);
    size_t size = (size_t)(out->buffer + out->used - start);
    if (text.size > CACHED_TEXT || size > CACHED_TEXT) return;
    *known =
        (struct printed){to->file, label, place.from, place.until, process, (uint32_t)size, ""};
    memcpy(known->text, start, size);
}

static void put_blob(const value_printer *to, tb_bytes bytes) {
    size_t shown = to->json || bytes.size <= MOST_BYTES_SHOWN ? bytes.size : MOST_BYTES_SHOWN;
    put_hex(to->out, (tb_bytes){bytes.data, shown});
    if (shown < bytes.size) put_format(to->out, "...(%zu bytes)", bytes.size);
}

static void put_stack(const value_printer *to, const tb_stack *stack) {
    output *out = to->out;
    put(out, !to->json                     ? "["
             : stack->flags & TB_STACK_CUT ? "{\"cut\":true,\"frames\":["
                                           : "{\"cut\":false,\"frames\":[");
    for (uint32_t i = 0; i < stack->count; i++) {
        if (i) put(out, to->json ? "," : " < ");
        if (to->json) {
            put(out, "{\"address\":\"");
            put_address(out, stack->frames[i]);
            put(out, "\",\"name\":");
        }
        put_label(to, 0, tb_stack_frame(stack, i));
        if (to->json) put_char(out, '}');
    }
    put(out, to->json ? "]}" : stack->flags & TB_STACK_CUT ? " < ...]" : "]");
}

/* JSON readers round large numbers, so times go as strings. */
static bool is_time(const char *name) {
    const char *last_word = strrchr(name, '_');
    return strcmp(last_word ? last_word + 1 : name, "time") == 0 || strcmp(name, "duration") == 0 ||
           strcmp(name, "ticks") == 0 || strcmp(name, "nanoseconds") == 0;
}

void put_field(const value_printer *to, tb_field field, const tb_value *value) {
    output *out = to->out;
    if (!to->json) put_char(out, ' ');
    put_string(to, text_bytes(field.name));
    put_char(out, to->json ? ':' : '=');
    bool is_word = field.type == TB_ADDRESS || field.type == TB_BYTES ||
                   (field.type == TB_UNSIGNED && to->json && is_time(field.name));
    bool is_quoted = to->json ? is_word : field.type == TB_TEXT || field.type == TB_NAME;
    if (is_quoted) put_char(out, '"');
    switch (field.type) {
    case TB_UNSIGNED: put_unsigned(out, value->u); break;
    case TB_SIGNED: put_signed(out, value->i); break;
    case TB_FLOAT: put_json_float(out, value->f); break;
    case TB_NAME: put_label(to, (tb_name)value->u, 0); break;
    case TB_ADDRESS: put_address(out, value->u); break;
    case TB_TEXT: put_string(to, value->bytes); break;
    case TB_BYTES: put_blob(to, value->bytes); break;
    case TB_STACK: put_stack(to, &value->stack); break;
    }
    if (is_quoted) put_char(out, '"');
}
