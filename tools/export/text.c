#include "export/text.h"

#include <inttypes.h>

#include "events/omissions.h"

/* An `output` that collects text in memory. */
typedef struct {
    output out;
    char *data;
    size_t size;
} text_buffer;

static output *restart(text_buffer *buffer) {
    if (!buffer->out.file)
        buffer->out.file = tool_need(open_memstream(&buffer->data, &buffer->size));
    rewind(buffer->out.file);
    return &buffer->out;
}

static tb_bytes collected(text_buffer *buffer) {
    output *out = &buffer->out;
    put_char(out, '\0');
    if (!ftell(out->file)) {
        size_t size = out->used;
        out->used = 0;
        return (tb_bytes){out->buffer, size - 1};
    }
    output_flush(out);
    tool_need(fflush(out->file) == 0 && !ferror(out->file) ? buffer->data : NULL);
    return (tb_bytes){buffer->data, buffer->size - 1};
}

static bool is_plain(char c) {
    return c && (unsigned char)c < 0x80;
}

tb_bytes valid_text(tb_bytes text) {
    static text_buffer buffer;
    output *out = restart(&buffer);
    for (size_t start = 0, end = 0; start < text.size; start = end) {
        bool plain = is_plain(text.data[start]);
        while (end < text.size && is_plain(text.data[end]) == plain) end++;
        if (plain)
            put_bytes(out, text.data + start, end - start);
        else
            put_text(out, (tb_bytes){text.data + start, end - start});
    }
    return collected(&buffer);
}

static void put_stack(output *out, labels *known, const trace_event *event, const tb_stack *stack) {
    enum { LONGEST_FRAME = 1024 };
    for (uint32_t i = 0; i < stack->count; i++) {
        tb_bytes name =
            label_of_frame(known, event->track->info.process, event->time, tb_stack_frame(stack, i))
                ->text;
        if (i) put_char(out, '\n');
        put_bytes(out, name.data, name.size < LONGEST_FRAME ? name.size : LONGEST_FRAME);
    }
}

static const char *cause_text(uint64_t cause) {
    static const char *const causes[] = {"no room", "data limit", "refused call", "upstream",
                                         "damage"};
    return cause <= TB_DROP_DAMAGE ? causes[cause] : "unknown";
}

static bool is_drop_cause(const trace_event *event, uint32_t field) {
    return event->site.kind == TB_DROP && field == DROP_CAUSE;
}

bool is_text_field(const trace_event *event, uint32_t field) {
    return event->site.field_types[field] > TB_FLOAT || is_drop_cause(event, field);
}

tb_bytes field_text(labels *known, const trace_event *event, uint32_t field) {
    static text_buffer buffer;
    const tb_value *value = &event->values[field];
    uint8_t type = event->site.field_types[field];
    if (is_drop_cause(event, field)) return text_bytes(cause_text(value->u));
    if (type == TB_NAME) return label_of_name(known, (tb_name)value->u)->text;
    output *out = restart(&buffer);
    if (type == TB_TEXT) {
        put_bytes(out, value->bytes.data, value->bytes.size);
    } else if (type == TB_BYTES) {
        put_hex(out, value->bytes);
    } else if (type == TB_STACK) {
        put_stack(out, known, event, &value->stack);
    } else {
        put_format(out, "0x%" PRIx64, value->u);
    }
    return collected(&buffer);
}

const char *cut_text(cut_reason cut) {
    static const char *const reasons[] = {"", "window", "loss", "gap", "end of stream"};
    return reasons[cut];
}

uint32_t first_listed_field(uint32_t kind) {
    return kind >= TB_COUNTER && kind <= TB_FLOW_END;
}

uint32_t category_field(labels *known, const trace_event *event) {
    if (event->site.type == event->site.kind) return NO_FIELD;
    const type_label *type = label_of_type(known, &event->site);
    for (uint32_t i = 0; i < type->field_count; i++)
        if (event->site.field_types[i] == TB_NAME && !strcmp(type->fields[i], "cat")) return i;
    return NO_FIELD;
}

tb_bytes category_of(labels *known, const trace_event *event) {
    uint32_t kind = event->site.kind, field = category_field(known, event);
    if (field != NO_FIELD) return field_text(known, event, field);
    if (kind == TB_ENTER || kind == TB_SPAN) return text_bytes("span");
    if (is_async(kind) || is_flow(kind)) return text_bytes(is_async(kind) ? "async" : "flow");
    return text_bytes(tb_kind_name(kind) ? tb_kind_name(kind) : "event");
}

bool is_metadata(labels *known, const trace_event *event) {
    return event->site.kind == TB_INSTANT && event->site.type != TB_INSTANT &&
           !strcmp(label_of_type(known, &event->site)->name, "metadata");
}

bool is_series(const trace_event *counter, uint32_t field) {
    if (counter->site.field_types[field] <= TB_FLOAT) return true;
    omit("text fields of counters left out", 1);
    return false;
}
