/* Builds the top of an index from a scan: which frames count, and in what order. */
#include "read/scanner.h"

enum { MOST_FAULTS_LISTED = 1000, BUDGET_FOR_AN_EXTENT = 1024 };

/* Frames of one appender that lie back to back, in sequence. */
typedef struct {
    uint64_t first, last, appender, position;
    size_t encoded; /* where its index entry is */
} extent;

typedef struct {
    trace *source;
    ARRAY_OF(extent) extents;
    byte_array entries;
    index_entry growing;
    uint64_t appender, grain;
} surveying;

static void add_fault(trace *source, fault found) {
    survey *scanned = &source->scanned;
    fault *last = scanned->faults.count ? &scanned->faults.items[scanned->faults.count - 1] : NULL;
    bool adjoins = last && last->position + last->size == found.position;
    if (adjoins && (last->broken == RULE_IN_PLACE) == (found.broken == RULE_IN_PLACE) &&
        last->broken != RULE_DECODES && found.broken != RULE_DECODES)
        last->size += found.size;
    else if (scanned->fault_count++ < MOST_FAULTS_LISTED)
        (void)ARRAY_PUSH(source->memory, &scanned->faults, found);
}

static void append_entry(trace *source, byte_array *list, const index_entry *entry) {
    uint8_t bytes[MAX_ENTRY_SIZE];
    sink out = sink_over(bytes, sizeof bytes);
    index_entry_encode(&out, entry);
    bytes_append(source->memory, list, bytes, sink_size(&out));
}

static void end_extent(surveying *job) {
    const index_entry *entry = &job->growing;
    if (!entry->size) return;
    extent done = {entry->first, entry->last, job->appender, entry->position, job->entries.count};
    (void)ARRAY_PUSH(job->source->memory, &job->extents, done);
    append_entry(job->source, &job->entries, entry);
    job->growing.size = 0;
}

static void add_frame(surveying *job, const finding *next) {
    survey *scanned = &job->source->scanned;
    const frame_header *header = &next->found.header;
    const index_entry *entry = &job->growing;
    uint64_t position = next->found.position;
    if (entry->position + entry->size != position || entry->last + 1 != header->sequence ||
        job->appender != header->appender || entry->size >= job->grain)
        end_extent(job);
    job->appender = header->appender;
    index_entry_extend(&job->growing, &next->found, &next->contents);
    if (header->offset != position) {
        add_fault(job->source, (fault){RULE_IN_PLACE, position, next->stretch.size});
        scanned->displaced = true;
    }
    scanned->valid_end = position + next->stretch.size;
    scanned->synced = greater(scanned->synced, header->synced);
    if (header->appender || header->offset < scanned->writer_last) return;
    scanned->writer_last = header->offset;
    scanned->writer_end = header->offset + next->stretch.size;
}

static int latest_appender_first(const void *a, const void *b) {
    return compare_numbers(((const extent *)b)->appender, ((const extent *)a)->appender);
}

static int by_sequence(const void *left, const void *right) {
    const extent *a = left, *b = right;
    int order = compare_numbers(a->first, b->first);
    return order ? order : compare_numbers(a->position, b->position);
}

/* An appender voids what earlier ones wrote from its first sequence number on. */
static void void_superseded(surveying *job) {
    ARRAY_SORT(&job->extents, latest_appender_first);
    uint64_t limit = MAX_NUMBER;
    for (size_t i = 0; i < job->extents.count; i++) {
        extent *own = &job->extents.items[i];
        if (i && own[-1].appender != own->appender) limit = own[-1].appender;
        if (own->last < limit) continue;
        own->last = limit - 1;
        add_fault(job->source, (fault){RULE_OWN_FRAME, own->position, 0});
    }
}

/* A frame that was found twice is listed once. False if one belongs before `next`. */
static bool list_extents(surveying *job, byte_array *roots, uint64_t next) {
    void_superseded(job);
    ARRAY_SORT(&job->extents, by_sequence);
    bool in_order = !job->extents.count || job->extents.items[0].first >= next;
    for (size_t i = 0; i < job->extents.count && trace_is_readable(job->source); i++) {
        const extent *own = &job->extents.items[i];
        if (own->last < greater(own->first, next)) continue;
        cursor in =
            cursor_over(job->entries.items + own->encoded, job->entries.count - own->encoded);
        index_entry entry;
        index_entry_decode(&in, &entry);
        entry.first = greater(own->first, next);
        entry.last = own->last;
        append_entry(job->source, roots, &entry);
        next = own->last + 1;
    }
    job->source->scanned.next_sequence = next;
    return in_order;
}

void survey_file(trace *source, survey_depth depth, uint64_t from, cursor known) {
    budget *memory = source->memory;
    byte_array roots = {0};
    bytes_append(memory, &roots, known.at, cursor_left(&known));
    uint64_t next_sequence = 0;
    for (index_entry entry; cursor_left(&known) && index_entry_decode(&known, &entry);)
        next_sequence = entry.last + 1;
    ARRAY_FREE(memory, &source->scanned.faults);
    source->scanned = (survey){.depth = depth};

    uint64_t most_extents = memory->limit / BUDGET_FOR_AN_EXTENT + 1;
    surveying job = {source, .grain = greater(INDEX_GRAIN, source->size / most_extents)};
    scanner scan = scanner_start(source, from, depth == SURVEY_DECODED);
    for (finding next; scanner_next(&scan, &next);) {
        if (next.stretch.broken)
            add_fault(source, next.stretch);
        else
            add_frame(&job, &next);
        if (depth != SURVEY_TAIL) shelf_progress(source, scan.at);
    }
    scanner_free(&scan);
    end_extent(&job);
    source->scanned.displaced |= !list_extents(&job, &roots, next_sequence);
    ARRAY_FREE(memory, &job.extents);
    ARRAY_FREE(memory, &job.entries);
    ARRAY_FREE(memory, &source->roots);
    source->roots = roots;
    source->generation++;
}

bool trace_distrust(trace *source, survey_depth depth, uint64_t position) {
    if (!trace_is_readable(source) || source->scanned.depth >= depth) return false;
    survey_file(source, depth, 0, cursor_over(NULL, 0));
    const survey *scanned = &source->scanned;
    if (!scanned->faults.count || scanned->faults.items[0].position >= scanned->valid_end)
        add_fault(source, (fault){RULE_INDEX, position, 0});
    return true;
}
