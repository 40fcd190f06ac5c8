#include "formats/otf2/scope.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    uint64_t local, global;
} id_pair;

typedef struct {
    size_t count;
    id_pair pairs[];
} mapping_table;

otf2_scope otf2_scope_of(otf2_archive *archive) {
    store empty = {.pass = archive->pass, .contents = "definitions"};
    return (otf2_scope){.archive = archive, .tables = empty, .references = empty};
}

void otf2_scope_free(otf2_scope *scope) {
    store_clear(&scope->tables);
    store_clear(&scope->references);
    free(scope->offsets.items);
}

static int by_local(const void *a, const void *b) {
    uint64_t first = ((const id_pair *)a)->local, second = ((const id_pair *)b)->local;
    return (first > second) - (first < second);
}

static void take_table(otf2_scope *scope, byte_cursor in) {
    uint8_t kind = take_u8(&in);
    size_t count = (size_t)take_compressed(&in, 8); /* the walk has held it against the bytes */
    bool sparse = take_u8(&in);
    mapping_table *table = store_add(&scope->tables, kind, sizeof *table + count * sizeof(id_pair));
    if (!table) return;
    table->count = count;
    for (size_t i = 0; i < count; i++) {
        table->pairs[i].local = sparse ? take_compressed(&in, 8) : i;
        table->pairs[i].global = take_compressed(&in, 8);
    }
    if (sparse) qsort(table->pairs, count, sizeof(id_pair), by_local);
}

static void take_offset(otf2_scope *scope, byte_cursor in) {
    format_pass *pass = scope->archive->pass;
    clock_offset pair = {.time = take_u64(&in)};
    pair.offset = (int64_t)take_compressed(&in, 8);
    if (scope->offsets.count * sizeof pair > pass->memory / 2)
        pass_fail(pass, TB_MEMORY, "its clock offsets do not fit in memory; raise --memory");
    clock_offset *last = scope->offsets.count ? ARRAY_LAST(scope->offsets) : NULL;
    if (pass_failed(pass) || (last && pair.time <= last->time)) return;
    if (last)
        last->slope = (double)(int64_t)((uint64_t)pair.offset - (uint64_t)last->offset) /
                      (double)(pair.time - last->time);
    *ARRAY_PUSH(scope->offsets) = pair;
}

static void take_local(void *context, const otf2_record *record) {
    if (record->type == LOCAL_MAPPING) take_table(context, record->body);
    if (record->type == LOCAL_CLOCK_OFFSET) take_offset(context, record->body);
}

static void note_table(void *context, const otf2_record *record) {
    *(bool *)context |= record->type == LOCAL_MAPPING;
}

/* Whether a location without definitions probably had mapping tables: if another one has any, or
 * Score-P wrote it. If none has a file, though the archive was closed, the writer made none. */
static bool had_tables(otf2_scope *scope, file_state state) {
    otf2_archive *archive = scope->archive;
    for (size_t i = 0; !scope->survey.done && i < archive->locations.all.count; i++) {
        definition_walk walk = otf2_walk_definitions(archive, archive->locations.all.items[i],
                                                     note_table, &scope->survey.any_table);
        scope->survey.any_file |= walk.state == FILE_WHOLE;
    }
    scope->survey.done = true;
    tb_bytes creator = archive->anchor.creator;
    if (scope->survey.any_table || (creator.size && strstr(creator.data, "Score-P"))) return true;
    return !scope->survey.any_file &&
           (state == FILE_DAMAGED || archive->anchor.state != FILE_WHOLE);
}

static void tell_lost(otf2_scope *scope, definition_walk walk) {
    otf2_archive *archive = scope->archive;
    char path[PATH_MAX];
    flaw found = {FLAW_NAMES_LOST, otf2_path(path, archive->base, scope->location, ".def"),
                  .offset = walk.state ? walk.first_damage : TB_UNKNOWN};
    const char *state = walk.state ? "damaged" : "missing";
    if (had_tables(scope, walk.state)) {
        for (uint32_t kind = 0; kind < KIND_LOCATION_GROUP; kind++)
            if (kind != KIND_LOCATION && !store_find(&scope->tables, kind))
                scope->lost_kinds |= 1U << kind;
        if (archive->global)
            pass_flaw(
                archive->pass, found,
                "location %" PRIu64
                ": its definitions are %s, so its names are placeholders and its clock may be off",
                scope->location->id, state);
    } else if (scope->survey.any_file && archive->global) {
        found.kind = FLAW_HARMLESS;
        pass_flaw(archive->pass, found,
                  "location %" PRIu64 ": its definitions are %s; since no other location has "
                  "mapping tables, its names are taken as they stand",
                  scope->location->id, state);
    }
}

void otf2_scope_enter(otf2_scope *scope, const otf2_location *location) {
    format_pass *pass = scope->archive->pass;
    store_clear(&scope->tables);
    store_clear(&scope->references);
    scope->location = location;
    scope->lost_kinds = 0;
    scope->offsets.count = scope->interval = 0;
    definition_walk walk = otf2_walk_definitions(
        scope->archive, location, pass->output || pass->writer ? take_local : NULL, scope);
    pass->report.bytes += walk.size;
    if (walk.state != FILE_WHOLE) tell_lost(scope, walk);
}

otf2_reference *otf2_refer(otf2_scope *scope, otf2_kind kind, uint64_t id) {
    otf2_reference *reference = store_find(&scope->references, otf2_key(kind, id));
    if (reference ||
        !(reference = store_add(&scope->references, otf2_key(kind, id), sizeof *reference)))
        return reference;
    const mapping_table *table = store_find(&scope->tables, kind);
    const id_pair *pair =
        table ? bsearch(&(id_pair){id, 0}, table->pairs, table->count, sizeof *pair, by_local)
              : NULL;
    *reference = (otf2_reference){.kind = kind,
                                  .local = id,
                                  .global = pair ? pair->global : id,
                                  .unmapped = scope->lost_kinds >> kind & 1};
    if (!reference->unmapped)
        reference->definition = otf2_lookup(scope->archive, kind, reference->global);
    return reference;
}

tb_bytes otf2_placeholder(const otf2_scope *scope, const otf2_reference *reference,
                          char text[LONGEST_PLACEHOLDER]) {
    static const char *const nouns[KIND_COUNT] = {
        "string",       "attribute", "location", "region",      "group",           "metric",
        "communicator", "parameter", "window",   "source line", "calling context", "interrupt",
        "file",         "handle",    "process",  "node",        "metric member"};
    const char *noun = nouns[reference->kind];
    if (reference->global == OTF2_UNDEFINED)
        snprintf(text, LONGEST_PLACEHOLDER, "<no %s>", noun);
    else if (reference->unmapped)
        snprintf(text, LONGEST_PLACEHOLDER, "<%s %" PRIu64 " of location %" PRIu64 ">", noun,
                 reference->local, scope->location->id);
    else
        snprintf(text, LONGEST_PLACEHOLDER, "<%s %" PRIu64 ">", noun, reference->global);
    return (tb_bytes){text, strlen(text)};
}

/* In doubles and rounded half to even, so that times equal libotf2's to the tick. */
uint64_t otf2_corrected(otf2_scope *scope, uint64_t time) {
    const double no_fraction = 0x1.8p52, most = 0x1p50;
    if (scope->offsets.count < 2) return time;
    while (scope->interval + 2 < scope->offsets.count &&
           time > scope->offsets.items[scope->interval + 1].time)
        scope->interval++;
    const clock_offset *from = &scope->offsets.items[scope->interval];
    double drift = from->slope * (time >= from->time ? (double)(time - from->time)
                                                     : -(double)(from->time - time));
    drift = drift > most ? most : drift < -most ? -most : drift + no_fraction - no_fraction;
    int64_t offset = (int64_t)((uint64_t)from->offset + (uint64_t)(int64_t)drift);
    return offset < 0 && -(uint64_t)offset > time ? 0 : time + (uint64_t)offset;
}
