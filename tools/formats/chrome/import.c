#include <inttypes.h>

#include "formats/chrome/importer.h"

/* Above any real pid or tid: for those that are names. */
enum { FIRST_INVENTED_ID = 1 << 30, LONGEST_LABEL = 1024 };

/* The sorter's key: a thread's index, the time above NO_TIME, and a rank among equal times. */
enum { KEY_THREAD, KEY_TIME };

/* In the sorter, an event is this, a word for each value, then the texts whose sizes those give. */
typedef struct {
    tb_type type;
    tb_name name;
    uint32_t gaps, texts; /* `texts` has a bit for each value */
    uint16_t kind, count;
} kept_event;

static ssize_t write_mended(void *context, const char *data, size_t size) {
    chrome_importer *importer = context;
    if (importer->mended.count + size > importer->pass->memory / 2) return 0;
    memcpy(ARRAY_EXTEND(importer->mended, size), data, size);
    return (ssize_t)size;
}

chrome_importer *importer_open(format_pass *pass) {
    chrome_importer *importer = tool_need(calloc(1, sizeof *importer));
    importer->pass = importer->draft.pass = pass;
    importer->processes = (store){.pass = pass, .contents = "processes"};
    importer->threads = importer->thread_names = (store){.pass = pass, .contents = "threads"};
    importer->earliest = INT64_MAX;
    importer->events = sorter_new(pass->memory / 2);
    pass->memory /= 2;
    FILE *file = fopencookie(importer, "w", (cookie_io_functions_t){.write = write_mended});
    importer->standard.file = tool_need(file);
    setbuf(file, NULL);
    import_origin(pass, "Chrome JSON");
    return importer;
}

/* The value as standard JSON; empty, and a failure, if that does not fit. */
static tb_bytes standard_form(chrome_importer *importer, tb_bytes value, uint32_t quirks) {
    static const char padding[WINDOW_PADDING];
    importer->text_used = importer->mended.count = 0;
    if (!quirks || !value.size) return value;
    put_standard(&importer->standard, value, quirks);
    put_bytes(&importer->standard, padding, sizeof padding);
    output_flush(&importer->standard);
    if (!ferror(importer->standard.file))
        return (tb_bytes){importer->mended.items, importer->mended.count - sizeof padding};
    pass_fail(importer->pass, TB_MEMORY, "one event does not fit in memory; raise --memory");
    return (tb_bytes){"", 0};
}

tb_bytes importer_text(chrome_importer *importer, tb_bytes value) {
    tb_bytes inside = json_unquoted(value);
    if (inside.size == value.size || inside.size > TEXT_ROOM - importer->text_used) return inside;
    char *room = importer->text + importer->text_used;
    tb_bytes text = json_unescape(inside, room);
    if (text.data == room) importer->text_used += text.size;
    return text;
}

void importer_event(chrome_importer *importer, tb_bytes text, uint32_t quirks) {
    importer_translate(importer, standard_form(importer, text, quirks));
}

void importer_member(chrome_importer *importer, tb_bytes key, tb_bytes value, uint32_t quirks,
                     uint64_t items) {
    format_pass *pass = importer->pass;
    char property[LONGEST_LABEL];
    uint64_t rank;
    value = standard_form(importer, value, quirks);
    snprintf(property, sizeof property, "chrome.%.*s", (int)key.size, key.data);
    if (value.size)
        import_property(pass, 0, 0, property, importer_text(importer, value));
    else if (strcmp(property, "chrome.samples") == 0)
        pass_omit(pass, "samples outside the event array", items);
    else
        pass_omit(pass, "large members beside the event array", 1);
    if (strcmp(property, "chrome.distributedInfo") == 0 &&
        json_unsigned(json_member_of(value, "rank"), false, &rank))
        import_property(pass, 0, 0, "rank", json_member_of(value, "rank"));
}

void importer_gap(chrome_importer *importer) {
    importer->gaps++;
}

/* A pid or tid is a number, quoted or not, or else a name. */
static uint64_t number_or_label(tb_bytes id, size_t earlier, char label[LONGEST_LABEL]) {
    uint64_t number;
    bool named = !json_unsigned(id, false, &number) && id.size;
    snprintf(label, LONGEST_LABEL, "%.*s", named ? (int)id.size : 0, id.data);
    return named ? FIRST_INVENTED_ID + earlier : number;
}

static uint32_t process_of(chrome_importer *importer, uint64_t key, tb_bytes pid) {
    uint32_t *process = store_find(&importer->processes, key);
    if (process) return *process;
    char label[LONGEST_LABEL];
    uint64_t number = number_or_label(pid, importer->processes.all.count, label);
    if (!(process = store_add(&importer->processes, key, sizeof *process))) return 0;
    return *process = import_process(importer->pass, (tb_process){.pid = number, .name = label});
}

chrome_thread *importer_thread(chrome_importer *importer, tb_bytes pid, tb_bytes tid) {
    /* uftrace gives a main thread no tid. */
    tid = json_without_zero_fraction(importer_text(importer, tid.size ? tid : pid));
    pid = json_without_zero_fraction(importer_text(importer, pid));
    uint64_t process_key = id_of_bytes(0, pid.data, pid.size);
    uint64_t key = id_of_bytes(process_key, tid.data, tid.size);
    chrome_thread *thread = store_find(&importer->threads, key);
    if (thread) return thread;
    char label[LONGEST_LABEL];
    size_t index = importer->threads.all.count;
    uint64_t number = number_or_label(tid, index, label);
    uint32_t process = process_of(importer, process_key, pid);
    thread =
        process ? store_add(&importer->threads, key, sizeof *thread + strlen(label) + 1) : NULL;
    if (!thread) return NULL;
    *thread = (chrome_thread){(uint32_t)index, process, number};
    memcpy(thread->label, label, strlen(label));
    return thread;
}

void importer_keep(chrome_importer *importer, const chrome_thread *thread, int64_t time,
                   tb_type type, tb_name name) {
    const event_draft *draft = &importer->draft;
    kept_event event = {
        type, name, importer->gaps, 0, (uint16_t)draft->kind, (uint16_t)draft->count};
    size_t size = sizeof event + draft->count * sizeof(uint64_t) + draft->text_size;
    uint64_t rank = draft->kind == TB_SPAN ? ~draft->values[0].u : 0; /* the longer span first */
    char *record = sorter_append_numbered(importer->events, thread->index,
                                          (uint64_t)time - (uint64_t)NO_TIME, rank, size);
    char *words = record + sizeof event, *texts = words + draft->count * sizeof(uint64_t);
    for (uint32_t i = 0; i < draft->count; i++) {
        const tb_value *value = &draft->values[i];
        bool text = i >= draft->kind_fields && draft->fields[i].type == TB_TEXT;
        words = mempcpy(words, &(uint64_t){text ? value->bytes.size : value->u}, sizeof(uint64_t));
        if (text) texts = mempcpy(texts, value->bytes.data, value->bytes.size);
        event.texts |= (uint32_t)text << i;
    }
    memcpy(record, &event, sizeof event);
    if (time != NO_TIME && time < importer->earliest) importer->earliest = time;
}

static kept_event unpack(const char *record, tb_value *values) {
    kept_event event;
    memcpy(&event, record, sizeof event);
    const char *words = record + sizeof event, *texts = words + event.count * sizeof(uint64_t);
    for (uint32_t i = 0; i < event.count; i++) {
        memcpy(&values[i].u, words + i * sizeof(uint64_t), sizeof(uint64_t));
        if (!(event.texts >> i & 1)) continue;
        values[i].bytes = (tb_bytes){texts, (size_t)values[i].u};
        texts += values[i].bytes.size;
    }
    return event;
}

/* Writes one thread, from `record` on, and gives the first record of the next. */
static const sort_record *write_thread(chrome_importer *importer, sort_scan *scan,
                                       const sort_record *record) {
    format_pass *pass = importer->pass;
    const chrome_thread *thread = importer->threads.all.items[record_number(record, KEY_THREAD)];
    const char *name = store_find(&importer->thread_names, thread->index);
    tb_stream *stream =
        import_stream(pass, thread->process, thread->thread, name ? name : thread->label);
    uint64_t shift = importer->earliest < 0 ? -(uint64_t)importer->earliest : 0, time = 0;
    uint32_t gaps = UINT32_MAX;
    for (; record && record_number(record, KEY_THREAD) == thread->index && !pass_failed(pass);
         record = sort_scan_next(scan)) {
        tb_value values[TB_MAX_FIELDS];
        kept_event event = unpack((const char *)record_data(record), values);
        uint64_t before = time;
        time = record_number(record, KEY_TIME);
        time = (time ? time + (uint64_t)NO_TIME : (uint64_t)importer->earliest) + shift;
        if (event.kind == TB_ENTER || event.kind == TB_EXIT) {
            if (event.gaps > gaps) import_gap(pass, stream, before, time, 0);
            if (event.gaps > gaps || gaps == UINT32_MAX) gaps = event.gaps;
        }
        pass_wrote(pass, tb_write(stream, time, event.type, event.name, values, event.count));
    }
    if (!record && pass->report.unrepaired_loss) import_gap(pass, stream, time, time, 0);
    tb_stream_close(stream);
    return record;
}

void importer_close(chrome_importer *importer) {
    format_pass *pass = importer->pass;
    if (importer->earliest == INT64_MAX) importer->earliest = 0;
    if (importer->earliest < 0 && !pass_failed(pass))
        tool_say("%s: all times are moved %" PRIu64 " ns later, since some are negative",
                 pass->path, -(uint64_t)importer->earliest);
    sort_scan *scan = sort_scan_open(importer->events, 0);
    for (const sort_record *record = sort_scan_next(scan); record && !pass_failed(pass);)
        record = write_thread(importer, scan, record);
    sort_scan_close(scan);
    pass->report.streams = importer->threads.all.count;
    sorter_free(importer->events);
    store_clear(&importer->processes);
    store_clear(&importer->threads);
    store_clear(&importer->thread_names);
    draft_free(&importer->draft);
    fclose(importer->standard.file);
    free(importer->mended.items);
    free(importer);
}
