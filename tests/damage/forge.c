#include "damage/forge.h"

#include <stdlib.h>

#include "format/definition.h"
#include "format/directory.h"

#define BIT(n) (UINT64_C(1) << (n))

const uint64_t extremes[] = {0,
                             1,
                             2,
                             TB_MAX_CLOCKS,
                             TB_MAX_FIELDS,
                             127,
                             MAX_TABLE_ENTRIES,
                             MAX_TABLE,
                             MAX_BLOCK_ITEMS,
                             MAX_BLOCK_ITEMS + 1,
                             MAX_BLOCK_DECODED,
                             MAX_PAYLOAD,
                             BIT(31),
                             BIT(32) - 1,
                             BIT(32),
                             MAX_NUMBER - MAX_BLOCK_ITEMS,
                             MAX_NUMBER - 1,
                             MAX_NUMBER,
                             BIT(63),
                             UINT64_MAX};
const size_t extreme_count = COUNT_OF(extremes);

enum { LIST_LENGTH_SIZE = 4, FOOTER_NUMBERS = 5 + SECTION_SLOTS };

/* The length fields that count a byte of a payload, outermost first. */
typedef struct {
    const uint8_t *target;
    size_t count;
    const uint8_t *fields[4];
    bool are_fixed;
} enclosure;

/* Passes `lengths` lengths and the bytes that the last one counts; gives those if they hold the
 * target. */
static cursor enter(enclosure *found, cursor *in, size_t lengths) {
    uint64_t size = 1;
    size_t count = found->count;
    while (lengths-- && size) {
        found->fields[count++] = in->at;
        size = found->are_fixed ? cursor_fixed(in, LIST_LENGTH_SIZE) : cursor_varint(in);
    }
    cursor inside = cursor_child(in, size);
    if (found->target < inside.at || found->target >= inside.end) return cursor_over(NULL, 0);
    found->count = count;
    in->at = in->end;
    return inside;
}

static enclosure enclose(uint8_t section, cursor in, size_t at) {
    enclosure found = {in.at + at, .are_fixed = section == TB_SECTION_FOOTER};
    if (section == TB_SECTION_EVENTS) {
        for (size_t i = 0; i < 3; i++) cursor_varint(&in);
        enter(&found, &in, 1);
        while (cursor_left(&in)) enter(&found, &in, 2);
    } else if (section == TB_SECTION_FOOTER) {
        for (size_t i = 0; i < FOOTER_NUMBERS; i++) cursor_varint(&in);
        while (cursor_left(&in)) enter(&found, &in, 1);
    } else if (is_definition_section(section)) {
        for (size_t i = 0; i < 2; i++) cursor_varint(&in);
        for (cursor entries = enter(&found, &in, 2); cursor_left(&entries);)
            enter(&found, &entries, 1);
    }
    return found;
}

/* Sets the number at `at` to `value`, or adds that to it. */
static void change_number(image *own, size_t at, bool is_fixed, bool add, uint64_t value) {
    cursor in = cursor_over(own->bytes + at, own->size - at);
    uint64_t old = is_fixed ? cursor_fixed(&in, LIST_LENGTH_SIZE) : cursor_varint(&in);
    uint8_t bytes[VARINT_MAX_SIZE];
    sink out = sink_over(bytes, sizeof bytes);
    if (add) value += old;
    if (is_fixed)
        sink_fixed(&out, value, LIST_LENGTH_SIZE);
    else
        sink_varint(&out, value);
    image_splice(own, at, in.failed ? 1 : (size_t)(in.at - own->bytes) - at, bytes,
                 sink_size(&out));
}

image payload_with_lie(uint8_t section, cursor payload, size_t at, uint64_t value) {
    size_t size = cursor_left(&payload);
    image own = image_of(payload.at, size);
    if (at >= size) return own;
    enclosure around = enclose(section, payload, at);
    change_number(&own, at, false, false, value);
    uint64_t growth = own.size - size;
    for (size_t i = around.count; i--;) {
        /* The two lengths of a part count the same bytes. */
        bool is_pair = i == 0 && around.count > 1;
        if (!is_pair) growth = own.size - size;
        change_number(&own, (size_t)(around.fields[i] - payload.at), around.are_fixed, true,
                      growth);
    }
    return own;
}

void forge_frame(forge *job, frame_header kind, cursor truth) {
    bool lies = job->told.at && job->told.sequence == job->sequence;
    image payload =
        payload_with_lie(kind.section, truth, lies ? job->told.at - 1 : SIZE_MAX, job->told.value);
    frame added = {kind, cursor_over(payload.bytes, payload.size), job->out.size};
    job->memory.limit = SIZE_MAX;
    job->account.memory = &job->memory;
    added.header.payload_size = (uint32_t)payload.size;
    added.header.file_id = job->file_id;
    added.header.sequence = job->sequence++;
    added.header.appender = 0;
    added.header.offset = added.header.synced = job->out.size;
    added.header.events = ledger_numbered(&job->account);
    added.header.context = ledger_context(&job->account);
    added.header.payload_hash = checksum(added.payload);
    uint8_t header[FRAME_HEADER_SIZE];
    frame_header_encode(&added.header, header);
    image_append(&job->out, header, sizeof header);
    image_append(&job->out, payload.bytes, payload.size);

    summary contents;
    if (!job->told.is_indexed || !summary_of_frame(&contents, &added)) added.payload = truth;
    summary_of_frame(&contents, &added);
    index_entry entry = {0};
    index_entry_extend(&entry, &added, &contents);
    if (!ledger_add(&job->account, &added) || !ARRAY_PUSH(&job->memory, &job->entries, entry))
        abort();
    image_free(&payload);
}

static image encode_entries(const index_entry *entries, size_t count) {
    image own = image_of(NULL, count * MAX_ENTRY_SIZE);
    sink out = sink_over(own.bytes, own.size);
    for (size_t i = 0; i < count; i++) index_entry_encode(&out, &entries[i]);
    own.size = sink_size(&out);
    return own;
}

void forge_fold(forge *job) {
    size_t count = 0;
    for (size_t i = 0; i < job->entries.count; i++) count += !job->entries.items[i].level;
    if (count < FORGE_FANOUT) return;
    const index_entry *below = job->entries.items + job->entries.count - count;
    index_entry above = {below->level + 1, job->out.size,         0,
                         below->first,     below[count - 1].last, {0}};
    for (size_t i = 0; i < count; i++) summary_merge(&above.contents, &below[i].contents);
    image payload = encode_entries(below, count);
    size_t place = job->entries.count -= count;
    if (!ARRAY_PUSH(&job->memory, &job->entries, above)) abort();
    forge_frame(job, (frame_header){.section = TB_SECTION_INDEX},
                cursor_over(payload.bytes, payload.size));
    job->entries.items[place].size = job->out.size - above.position;
    image_free(&payload);
}

void forge_footer(forge *job, uint32_t flags) {
    image entries = encode_entries(job->entries.items, job->entries.count);
    image payload = image_of(NULL, footer_bound(&job->account, entries.size));
    sink out = sink_over(payload.bytes, payload.size);
    footer_encode(&out, flags, &job->account, cursor_over(entries.bytes, entries.size));
    forge_frame(job, (frame_header){.section = TB_SECTION_FOOTER}, sink_contents(&out));
    image_free(&entries);
    image_free(&payload);
}

void forge_copy(forge *job, image from) {
    frame found;
    size_t blocks = 0;
    for (size_t at = 0; image_next_frame(from, &at, &found);) {
        if (!job->sequence && !job->file_id) job->file_id = found.header.file_id;
        if (found.header.section == TB_SECTION_INDEX || found.header.section == TB_SECTION_FOOTER)
            continue;
        forge_frame(job, found.header, found.payload);
        forge_fold(job);
        if (found.header.section == TB_SECTION_EVENTS && ++blocks == 2) forge_footer(job, 0);
    }
}

image forge_finish(forge *job) {
    ledger_free(&job->account);
    ARRAY_FREE(&job->memory, &job->entries);
    return job->out;
}

image forge_file(image from, lie told) {
    forge job = {.told = told};
    forge_copy(&job, from);
    forge_footer(&job, FOOTER_CLOSING | FOOTER_END_PROVED);
    return forge_finish(&job);
}
