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

static tb_bytes field_text(labels *known, const trace_event *event, uint32_t field) {
    static text_buffer buffer;
    const tb_value *value = &event->values[field];
    uint8_t type = event->site.field_types[field];
    if (type == TB_TEXT) return value->bytes;
    if (type == TB_NAME) return label_of_name(known, (tb_name)value->u)->text;
    output *out = restart(&buffer);
    if (type == TB_BYTES) {
        put_hex(out, value->bytes);
    } else if (type == TB_STACK) {
        put_stack(out, known, event, &value->stack);
    } else {
        put_format(out, "0x%" PRIx64, value->u);
    }
    return collected(&buffer);
}

static void give_text(argument_callback *take, void *context, const char *name, tb_bytes text) {
    take(context, (tb_field){name, TB_TEXT}, (tb_value){.bytes = text});
}

void list_arguments(labels *known, const trace_event *event, uint32_t fields,
                    argument_callback *take, void *context) {
    static const char *const cuts[] = {"", "window", "loss", "gap", "end of stream"};
    const type_label *type = fields ? label_of_type(known, &event->site) : NULL;
    for (; fields; fields &= fields - 1) {
        uint32_t i = (uint32_t)__builtin_ctz(fields);
        tb_field field = {type->fields[i], event->site.field_types[i]};
        if (event->site.kind == TB_DROP && i == DROP_CAUSE)
            give_text(take, context, field.name, text_bytes(cause_text(event->values[i].u)));
        else if (field.type > TB_FLOAT)
            give_text(take, context, field.name, field_text(known, event, i));
        else
            take(context, field, event->values[i]);
    }
    if (event->cut_start) give_text(take, context, "cut_start", text_bytes(cuts[event->cut_start]));
    if (event->cut_end) give_text(take, context, "cut_end", text_bytes(cuts[event->cut_end]));
}

uint32_t listed_fields(const trace_event *event) {
    uint32_t kind = event->site.kind;
    uint32_t fields = (uint32_t)((UINT64_C(1) << event->site.field_count) - 1);
    if (kind == TB_DROP) fields &= ~(1U << DROP_CLOSED | 1U << DROP_OPENED);
    if (kind == TB_SAMPLE && !event->values[SAMPLE_THREAD].u) fields &= ~(1U << SAMPLE_THREAD);
    return kind >= TB_COUNTER && kind <= TB_FLOW_END ? fields & ~1U : fields;
}

uint32_t category_field(labels *known, const trace_event *event) {
    if (event->site.type == event->site.kind) return 0;
    const type_label *type = label_of_type(known, &event->site);
    for (uint32_t i = 0; i < type->field_count; i++)
        if (event->site.field_types[i] == TB_NAME && !strcmp(type->fields[i], "cat"))
            return 1U << i;
    return 0;
}

tb_bytes category_of(labels *known, const trace_event *event) {
    uint32_t kind = event->site.kind, field = category_field(known, event);
    if (field) return field_text(known, event, (uint32_t)__builtin_ctz(field));
    if (kind == TB_ENTER || kind == TB_SPAN) return text_bytes("span");
    if (is_async(kind) || is_flow(kind)) return text_bytes(is_async(kind) ? "async" : "flow");
    return text_bytes(tb_kind_name(kind) ? tb_kind_name(kind) : "event");
}

bool is_metadata(labels *known, const trace_event *event) {
    return event->site.kind == TB_INSTANT && event->site.type != TB_INSTANT &&
           !strcmp(label_of_type(known, &event->site)->name, "metadata");
}

uint32_t series_fields(labels *known, const trace_event *counter) {
    uint32_t numbers = 0, category = category_field(known, counter);
    for (uint32_t i = 0; i < counter->site.field_count; i++)
        if (counter->site.field_types[i] <= TB_FLOAT)
            numbers |= 1U << i;
        else if (category != 1U << i)
            omit("text fields of counters left out", 1);
    return numbers;
}
