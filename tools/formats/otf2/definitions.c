#include "formats/otf2/definitions.h"

#include <inttypes.h>
#include <unistd.h>

/* After damage, so many records in a row must be sound. A search passes over long records, or its
 * time would be quadratic. */
enum { CONFIRMING_RECORDS = 3, SEARCH_REACH = 4 << 10, MOST_REREADS = 16, LONGEST_HEAD = 10 };

typedef struct {
    window in;
    bool local, big_endian, newer;
    uint64_t chunk_size; /* as the anchor says, or 0 */
    uint64_t wasted;     /* bytes of records that turned out unsound */
} definition_file;

static bool mapping_fits(byte_cursor body) {
    take_u8(&body);
    uint64_t count = take_compressed(&body, 8);
    uint8_t sparse = take_u8(&body);
    if (sparse > 1 || count > bytes_left(&body)) return false;
    for (count <<= sparse; count && !body.failed; count--) take_compressed(&body, 8);
    return !body.failed && !bytes_left(&body);
}

static bool fits(const definition_file *file, const otf2_record *record, bool exactly) {
    const char *layout = otf2_definition_types[record->type].layout;
    if (file->local && record->type == LOCAL_MAPPING) return mapping_fits(record->body);
    if (file->local && record->type == LOCAL_CLOCK_OFFSET) layout = "TsT";
    if (!layout) return !exactly && record->type > DEFINE_CLOCK;
    return otf2_fits(record->body, layout, exactly || record->type == DEFINE_STRING);
}

static bool take_record(const definition_file *file, byte_cursor *in, otf2_record *record) {
    const uint8_t *start = in->at;
    record->type = take_u8(in);
    record->body = take_body(in);
    record->bytes = (tb_bytes){(const char *)start, (size_t)(in->at - start)};
    return !in->failed && fits(file, record, !file->newer);
}

static bool is_end_mark(byte_cursor in) {
    uint8_t mark = take_u8(&in), last = take_u8(&in);
    return mark == MARK_END_OF_FILE && (in.failed || last == MARK_END_OF_BUFFER) && !take_u8(&in);
}

static bool is_header(tb_bytes bytes) {
    byte_cursor in = cursor_over(bytes, false);
    return take_chunk_start(&in) && take_u64(&in) == 1 && take_u64(&in) == 0 && !in.failed;
}

static bool is_confirmed(const definition_file *file, byte_cursor in) {
    otf2_record record;
    if (bytes_left(&in) > SEARCH_REACH) in.end = in.at + SEARCH_REACH;
    for (size_t i = 0; i < CONFIRMING_RECORDS && !(i && is_end_mark(in)); i++)
        if (!take_record(file, &in, &record) || !otf2_definition_types[record.type].layout)
            return false;
    return true;
}

/* A record that does not fit moves to the next chunk, so a long one can end the first early. */
static bool second_chunk_starts_long(const definition_file *file) {
    char start[CHUNK_HEADER + 2];
    return file->chunk_size &&
           pread(file->in.file, start, sizeof start, (off_t)file->chunk_size) == sizeof start &&
           is_header((tb_bytes){start, sizeof start}) &&
           (uint8_t)start[CHUNK_HEADER + 1] == LONG_FORM;
}

/* Zeros or an unknown type after a record cast doubt on its last bytes, unless they are padding. */
static bool is_believable(const definition_file *file, const otf2_record *record,
                          byte_cursor after) {
    if (!bytes_left(&after) || is_end_mark(after) || record->type == DEFINE_STRING) return true;
    if (*after.at) return *after.at >= DEFINE_CLOCK && *after.at < 2 * DEFINE_INTER_COMM;
    uint64_t offset = file->in.offset + record->bytes.size;
    return after.at[-1] || offset >= LEAST_CHUNK / 2 || second_chunk_starts_long(file);
}

static bool next_record(definition_file *file, otf2_record *record) {
    byte_cursor head = cursor_over(window_peek(&file->in, LONGEST_HEAD), file->big_endian);
    take_u8(&head);
    uint64_t size = take_u8(&head) == LONG_FORM ? take_u64(&head) : LONG_FORM;
    if (size > MOST_CHUNK ||
        (size > SEARCH_REACH && file->wasted / MOST_REREADS > file->in.file_size))
        return false;
    byte_cursor in =
        cursor_over(window_peek(&file->in, (size_t)size + SEARCH_REACH), file->big_endian);
    if (take_record(file, &in, record) && is_believable(file, record, in)) return true;
    file->wasted += size < file->in.file_size ? size : file->in.file_size;
    return false;
}

/* Moves to the next header, or the next place that the records after it confirm. True if only
 * zeros lay before a header, which is how a chunk ends. */
static bool search(definition_file *file) {
    bool zeros = true;
    for (tb_bytes rest = window_peek(&file->in, 1); rest.size;) {
        zeros &= !rest.data[0];
        window_skip(&file->in, 1);
        rest = window_peek(&file->in, SEARCH_REACH);
        if (!*rest.data) continue;
        if (is_header(rest)) return zeros && file->in.offset >= LEAST_CHUNK;
        if (is_confirmed(file, cursor_over(rest, file->big_endian))) break;
    }
    return false;
}

static void walk(definition_file *file, format_pass *pass, definition_walk *result,
                 definition_visitor *visit, void *context) {
    window *in = &file->in;
    while (!pass_failed(pass)) {
        uint64_t offset = in->offset;
        tb_bytes rest = window_peek(in, CHUNK_HEADER);
        otf2_record record;
        if (is_header(rest)) {
            file->big_endian = rest.data[1] == ORDER_BIG;
            window_skip(in, CHUNK_HEADER);
        } else if (offset && is_end_mark(cursor_over(rest, false))) {
            return;
        } else if (offset && next_record(file, &record)) {
            if (visit) visit(context, &record);
            result->records++;
            window_skip(in, record.bytes.size);
        } else if (!search(file)) {
            if (result->state == FILE_WHOLE) result->first_damage = offset;
            result->state = FILE_DAMAGED;
            if (in->offset == offset) return;
        }
    }
}

definition_walk otf2_walk_definitions(otf2_archive *archive, const otf2_location *location,
                                      definition_visitor *visit, void *context) {
    char path[PATH_MAX];
    definition_file file = {.local = location,
                            .big_endian = archive->anchor.big_endian,
                            .chunk_size = archive->anchor.definition_chunk,
                            .newer = archive->anchor.newer || (!location && archive->extended)};
    if (!otf2_open(archive, &file.in, otf2_path(path, archive->base, location, ".def")))
        return (definition_walk){.state = FILE_MISSING};
    definition_walk result = {.state = FILE_WHOLE, .size = file.in.file_size};
    walk(&file, archive->pass, &result, visit, context);
    otf2_close(archive, &file.in, path);
    return result;
}

otf2_fields otf2_fields_from(const otf2_definition *definition, size_t first) {
    if (!definition) return otf2_fields_of(cursor_over((tb_bytes){0}, false), NULL);
    otf2_fields fields =
        otf2_fields_of(definition->body, otf2_definition_types[definition->type].layout);
    for (otf2_field field; first && otf2_next_field(&fields, &field);) first--;
    return fields;
}

uint64_t otf2_number_at(const otf2_definition *definition, size_t index) {
    otf2_fields fields = otf2_fields_from(definition, index);
    return otf2_next_number(&fields);
}

tb_bytes otf2_name_of(const otf2_archive *archive, const otf2_definition *definition) {
    for (;;) {
        otf2_fields fields = otf2_fields_from(definition, 1);
        otf2_field name;
        if (!otf2_next_field(&fields, &name)) return (tb_bytes){0};
        if (name.type == TB_TEXT) return name.value.bytes;
        if (name.type != TB_NAME || (name.kind != KIND_STRING && name.kind != KIND_REGION))
            return (tb_bytes){0};
        definition = otf2_lookup(archive, name.kind, name.value.u);
    }
}

static void keep(otf2_archive *archive, const otf2_definition *found) {
    otf2_fields fields = otf2_fields_from(found, 0);
    otf2_field id;
    size_t size = bytes_left(&found->body);
    if (!otf2_next_field(&fields, &id) || id.value.u == OTF2_UNDEFINED) return;
    otf2_definition *kept =
        store_add(&archive->definitions, otf2_key(id.kind, id.value.u), sizeof *kept + size);
    if (!kept) return;
    tb_bytes copy = {memcpy(kept + 1, found->body.at, size), size};
    *kept = (otf2_definition){found->type, cursor_over(copy, found->body.big_endian), 0};
}

static void take_global(void *context, const otf2_record *record) {
    otf2_archive *archive = context;
    const otf2_definition found = {record->type, record->body, 0};
    if (record->type == DEFINE_CLOCK) archive->ticks_per_second = otf2_number_at(&found, 0);
    otf2_location *location = record->type == DEFINE_LOCATION
                                  ? otf2_location_of(archive, otf2_number_at(&found, 0))
                                  : NULL;
    if (location) {
        location->defined = true;
        location->declared = otf2_number_at(&found, 3);
    }
    if (!otf2_definition_types[record->type].has_id)
        archive->unused_definitions += record->type != DEFINE_CLOCK;
    else if (archive->pass->output || archive->pass->writer)
        keep(archive, &found);
}

/* Unknown records and fields are no damage if, with them, the file is what the anchor says. */
static bool is_extended(otf2_archive *archive) {
    if (otf2_walk_definitions(archive, NULL, NULL, NULL).state != FILE_DAMAGED) return false;
    archive->extended = true;
    definition_walk result = otf2_walk_definitions(archive, NULL, NULL, NULL);
    return result.state == FILE_WHOLE && result.records == archive->anchor.definitions;
}

void otf2_read_global_definitions(otf2_archive *archive) {
    char path[PATH_MAX];
    archive->extended = is_extended(archive);
    definition_walk result = otf2_walk_definitions(archive, NULL, take_global, archive);
    archive->pass->report.bytes += result.size;
    archive->global = result.state;
    flaw found = {FLAW_NAMES_LOST, otf2_path(path, archive->base, NULL, ".def"),
                  .offset = result.first_damage};
    if (result.state == FILE_DAMAGED) {
        pass_flaw(archive->pass, found,
                  "global definitions are damaged from byte %" PRIu64
                  " on; placeholders stand for the lost ones%s",
                  found.offset,
                  archive->ticks_per_second ? "" : ", and the unit of time is unknown");
    } else if (result.state == FILE_WHOLE && result.records < archive->anchor.definitions) {
        archive->global = FILE_DAMAGED;
        found.offset = TB_UNKNOWN;
        pass_flaw(archive->pass, found,
                  "there are only %" PRIu64 " of the %" PRIu64
                  " definitions that the anchor counts; placeholders stand for the others",
                  result.records, archive->anchor.definitions);
    }
}
