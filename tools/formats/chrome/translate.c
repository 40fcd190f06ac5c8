/* What each phase of the Trace Event Format becomes. Members without a place of their own, and
 * those of `args`, become fields. */
#include "formats/chrome/importer.h"

/* The rest is kept for events whose `args` stay in one piece. */
enum { MOST_SPREAD_TYPES = TB_MAX_TYPES - 512, MOST_OTHERS = 16, LONGEST_THREAD_NAME = 1024 };

typedef struct {
    tb_bytes name, phase, time, duration, pid, tid, args;
    tb_bytes series; /* the member of `args` that is a counter's value */
    json_member others[MOST_OTHERS];
    size_t other_count;
    char type_name[sizeof "phase ?"];
} element;

static tb_bytes *place_of(element *event, tb_bytes key) {
    if (bytes_are(key, "name")) return &event->name;
    if (bytes_are(key, "ph")) return &event->phase;
    if (bytes_are(key, "ts")) return &event->time;
    if (bytes_are(key, "dur")) return &event->duration;
    if (bytes_are(key, "pid")) return &event->pid;
    if (bytes_are(key, "tid")) return &event->tid;
    return bytes_are(key, "args") ? &event->args : NULL;
}

static void take_apart(chrome_importer *importer, tb_bytes text, element *event) {
    event->name = event->phase = event->time = event->duration = event->pid = event->tid =
        event->args = event->series = (tb_bytes){"", 0};
    event->other_count = 0;
    for (json_member member; json_next_member(&text, &member);) {
        tb_bytes *place = place_of(event, member.key);
        if (place)
            *place = bytes_are(member.value, "null") ? *place : member.value;
        else if (event->other_count < MOST_OTHERS)
            event->others[event->other_count++] = member;
        else
            pass_omit(importer->pass, "members past the 23rd of an event", 1);
    }
}

static json_member *other(element *event, const char *key) {
    for (size_t i = 0; i < event->other_count; i++)
        if (bytes_are(event->others[i].key, key)) return &event->others[i];
    return NULL;
}

static uint64_t hash_of(uint64_t seed, const json_member *member) {
    return member ? id_of_bytes(seed, member->value.data, member->value.size) : seed;
}

/* Ids count only within a category, scope and sometimes process; here one number must tell them
 * apart. Those of the first namespace keep theirs, and the others stay visible as `source_id`. */
static uint64_t id_of(chrome_importer *importer, element *event, bool flow) {
    json_member *given = other(event, "id") ? other(event, "id") : other(event, "id2");
    uint64_t space = hash_of(hash_of(1, other(event, "cat")), other(event, "scope")), id;
    tb_bytes text = given ? given->value : text_bytes("0");
    if (*text.data == '{') {
        tb_bytes local = json_member_of(text, "local"), pid = json_unquoted(event->pid);
        if (local.size) space = id_of_bytes(space, pid.data, pid.size);
        text = local.size ? local : json_member_of(text, "global");
    }
    text = json_without_zero_fraction(json_unquoted(text));
    if (!importer->first_namespace[flow]) importer->first_namespace[flow] = space;
    space ^= importer->first_namespace[flow];
    bool number = json_unsigned(text, true, &id);
    if (given) given->key = text_bytes(number && !space ? "" : "source_id");
    return (number ? id : id_of_bytes(0, text.data, text.size)) ^ space;
}

static uint64_t duration_of(chrome_importer *importer, element *event) {
    int64_t duration;
    bool usable = json_scaled(json_unquoted(event->duration), 3, &duration) && duration >= 0;
    if (!usable) pass_omit(importer->pass, "durations that are missing or negative (now 0)", 1);
    event->duration.size = 0;
    return usable ? (uint64_t)duration : 0;
}

/* The first series with a number is the value, and lends the event its name. */
static tb_kind counter_of(element *event, tb_value *value) {
    tb_bytes rest = event->args;
    for (json_member member; json_next_member(&rest, &member);) {
        tb_field_type type = json_number(json_unquoted(member.value), value);
        if (!type) continue;
        event->series = member.key;
        if (type == TB_UNSIGNED) value->f = (double)value->u;
        return type == TB_SIGNED ? TB_COUNTER : TB_GAUGE;
    }
    return 0;
}

static tb_kind kind_of(char phase) {
    switch (phase) {
    case 'B': return TB_ENTER;
    case 'E': return TB_EXIT;
    case 'X': return TB_SPAN;
    case 'C': return TB_COUNTER;
    case 'i':
    case 'I':
    case 'R': return TB_INSTANT;
    case 'b':
    case 'S': return TB_ASYNC_BEGIN;
    case 'n':
    case 'T':
    case 'p': return TB_ASYNC_STEP;
    case 'e':
    case 'F': return TB_ASYNC_END;
    case 's': return TB_FLOW_BEGIN;
    case 't': return TB_FLOW_STEP;
    case 'f': return TB_FLOW_END;
    default: return 0;
    }
}

static void begin_draft(chrome_importer *importer, element *event, char phase, bool timed) {
    tb_kind kind = timed ? kind_of(phase) : 0;
    tb_value value = {0};
    if (kind == TB_SPAN) value.u = duration_of(importer, event);
    if (kind == TB_COUNTER) kind = counter_of(event, &value);
    if (kind >= TB_ASYNC_BEGIN) value.u = id_of(importer, event, kind >= TB_FLOW_BEGIN);
    if (kind) {
        draft_begin(&importer->draft, kind, NULL, &value, kind > TB_INSTANT);
        return;
    }
    snprintf(event->type_name, sizeof event->type_name, "phase %c", phase ? phase : '?');
    draft_begin(&importer->draft, TB_INSTANT, phase == 'M' ? "metadata" : event->type_name, NULL,
                0);
}

static bool add_field(chrome_importer *importer, json_member member) {
    tb_value value;
    tb_field_type type =
        strchr("-0123456789", *member.value.data) ? json_number(member.value, &value) : 0;
    if (!type) value.bytes = importer_text(importer, member.value);
    if (!type && bytes_are(member.key, "cat")) {
        value.u = import_name(importer->pass, value.bytes);
        type = TB_NAME;
    }
    if (memchr(member.key.data, '\\', member.key.size))
        member.key = importer_text(importer, (tb_bytes){member.key.data - 1, member.key.size + 2});
    return draft_add(&importer->draft, member.key, type ? type : TB_TEXT, value);
}

/* Gives how many did not fit. */
static uint64_t spread_args(chrome_importer *importer, const element *event) {
    uint64_t left_out = 0;
    tb_bytes rest = event->args;
    for (json_member member; json_next_member(&rest, &member);)
        if (member.key.data != event->series.data) left_out += !add_field(importer, member);
    return left_out;
}

static tb_type add_fields(chrome_importer *importer, const element *event) {
    event_draft *draft = &importer->draft;
    uint64_t left_out = 0;
    int64_t duration;
    for (size_t i = 0; i < event->other_count; i++)
        if (event->others[i].key.size) left_out += !add_field(importer, event->others[i]);
    if (json_scaled(json_unquoted(event->duration), 3, &duration) && duration)
        left_out += !add_field(importer, (json_member){text_bytes("dur"), event->duration});

    draft_mark before_args = draft_mark_of(draft);
    uint64_t args_left_out = spread_args(importer, event);
    bool is_object = !event->args.size || *event->args.data == '{';
    bool too_many = args_left_out && event->args.size <= TB_MAX_EVENT - before_args.text_size;
    if (!is_object || too_many || !draft_type(draft, MOST_SPREAD_TYPES)) {
        draft_rewind(draft, before_args);
        args_left_out = event->args.size &&
                        !add_field(importer, (json_member){text_bytes("args"), event->args});
    }
    if (left_out += args_left_out)
        pass_omit(importer->pass, "values that do not fit in an event of 60 KiB", left_out);
    return draft_type_or_kind(draft);
}

static tb_name name_of(chrome_importer *importer, element *event) {
    tb_bytes name = importer_text(importer, event->name), series = event->series;
    const json_member *id = series.size ? other(event, "id") : NULL;
    if (bytes_are(series, "value") ||
        (series.size == name.size && !memcmp(series.data, name.data, name.size)))
        series.size = 0;
    if (!series.size && !id)
        return name.size || importer->draft.kind == TB_ENTER ? import_name(importer->pass, name)
                                                             : 0;
    char joined[TB_MAX_TEXT];
    tb_bytes number = id ? json_unquoted(id->value) : text_bytes("");
    snprintf(joined, sizeof joined, "%.*s%s%.*s%s%.*s", (int)name.size, name.data, id ? " " : "",
             (int)number.size, number.data, series.size ? " " : "", (int)series.size, series.data);
    return import_name(importer->pass, text_bytes(joined));
}

static void apply_metadata(chrome_importer *importer, const element *event,
                           const chrome_thread *thread) {
    tb_bytes name = importer_text(importer, json_member_of(event->args, "name"));
    if (!name.size) return;
    if (bytes_are(event->name, "\"process_name\""))
        import_property(importer->pass, thread->process, 0, "name", name);
    if (!bytes_are(event->name, "\"thread_name\"")) return;
    if (name.size > LONGEST_THREAD_NAME) name.size = LONGEST_THREAD_NAME;
    char *kept = store_find(&importer->thread_names, thread->index);
    if (!kept || strlen(kept) < name.size)
        kept = store_add(&importer->thread_names, thread->index, name.size + 1);
    if (kept) *(char *)mempcpy(kept, name.data, name.size) = '\0';
}

void importer_translate(chrome_importer *importer, tb_bytes text) {
    element event;
    take_apart(importer, text, &event);
    const chrome_thread *thread = importer_thread(importer, event.pid, event.tid);
    if (!thread) return;
    char phase = (char)(event.phase.size == 3 ? event.phase.data[1] : 0);
    int64_t time = NO_TIME;
    if (phase == 'M')
        apply_metadata(importer, &event, thread);
    else if (!json_scaled(json_unquoted(event.time), 3, &time) && phase)
        pass_omit(importer->pass, "times that are missing or unusable (now instants at the start)",
                  1);
    begin_draft(importer, &event, phase, time != NO_TIME);
    tb_name name = importer->draft.kind == TB_EXIT ? 0 : name_of(importer, &event);
    importer_keep(importer, thread, time, add_fields(importer, &event), name);
}
