/* The edges of single decoders, which no change of one number in a whole file reaches. */
#include <zlib.h>
#include <zstd.h>

#include "base/vectors.h"
#include "damage/image.h"
#include "format/block_builder.h"
#include "format/definition.h"
#include "format/directory.h"
#include "format/footer.h"
#include "format/index.h"
#include "format/sites.h"
#include "format/usual.h"
#include "support/harness.h"

#define BYTES(text) cursor_over(text, sizeof(text) - 1)

static header_state decode_changed(frame_header header, size_t at, uint8_t byte, size_t size) {
    uint8_t bytes[FRAME_HEADER_SIZE];
    frame_header_encode(&header, bytes);
    bytes[at] = byte;
    sink out = sink_over(bytes + size - WORD, WORD);
    sink_fixed(&out, checksum(cursor_over(bytes, size - WORD)), WORD);
    return frame_header_decode(cursor_over(bytes, sizeof bytes), &header);
}

Test(decoders, frame_headers) {
    enum { VERSION_AT = 4, SIZE_AT = 6 };
    frame_header header = {.section = TB_SECTION_EVENTS};
    cr_assert_eq(decode_changed(header, VERSION_AT, 1, FRAME_HEADER_SIZE), HEADER_VALID);
    cr_assert_eq(decode_changed(header, VERSION_AT, 0, FRAME_HEADER_SIZE), HEADER_INVALID);
    cr_assert_eq(decode_changed(header, SIZE_AT, 40, 40), HEADER_INVALID);
    header.events = MAX_NUMBER + 1;
    cr_assert_eq(decode_changed(header, VERSION_AT, 1, FRAME_HEADER_SIZE), HEADER_INVALID);
}

Test(decoders, journal_headers) {
    const struct {
        size_t word;
        uint64_t value;
        journal_state due;
    } cases[] = {{JOURNAL_VERSION, 1, JOURNAL_VALID},
                 {JOURNAL_VERSION, 0, JOURNAL_INVALID},
                 {JOURNAL_VERSION, 2, JOURNAL_NEWER},
                 {JOURNAL_MAGIC, 1, JOURNAL_INVALID}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t words[JOURNAL_HEADER_WORDS];
        journal_header header;
        journal_header_encode(words, 7, 0);
        words[cases[i].word] = htole64(cases[i].value);
        journal_change_boot((image){(uint8_t *)words, sizeof words});
        cr_assert_eq(journal_header_decode(cursor_over(words, sizeof words), &header),
                     cases[i].due);
    }
}

static bool decodes(uint32_t section, cursor entry) {
    tb_definition found;
    tb_field fields[TB_MAX_FIELDS];
    return definition_decode(entry, section, 1, &found, fields);
}

Test(decoders, definitions) {
    cr_assert(decodes(TB_SECTION_LOCATIONS, BYTES("")), "missing members are zero");
    cr_assert(decodes(TB_SECTION_SCHEMAS, BYTES("\0\0\x1e")), "a later version's kind");
    cr_assert_not(decodes(TB_SECTION_SCHEMAS, BYTES("\0\0\0")));
    cr_assert_not(decodes(TB_SECTION_ENDS, BYTES("\0\1")));
    cr_assert_not(decodes(TB_SECTION_ENDS, BYTES("\1\x81\x80\x80\x80\x80\x80\x80\x80\x01")));
    table_head head;
    cr_assert(table_head_decode(BYTES("\1\1\1\1\0"), &head));
    cr_assert_not(table_head_decode(BYTES("\0\1\1\1\0"), &head));
    cr_assert_not(table_head_decode(BYTES("\1\0\1\1\0"), &head));
    cr_assert_not(table_head_decode(BYTES("\xff\xff\xff\xff\x0f\2\2\2\0\0"), &head));
}

Test(decoders, layouts) {
    layout fields;
    cr_assert_not(layout_is_valid(&(layout){.kind = KIND_SLOTS}));
    cr_assert_not(layout_is_valid(&(layout){TB_INSTANT, .count = TB_MAX_FIELDS + 1}));
    cr_assert(layout_is_valid(&(layout){LAST_KIND + 1, 1, .types = {TB_TEXT}}));
    cr_assert_not(layout_of_schema(&(tb_schema){"", LAST_KIND + 1, 0, NULL}, &fields));
    cr_assert_not(layout_of_schema(&(tb_schema){"", TB_INSTANT, 1, NULL}, &fields));
    cr_assert(!tb_kind_name(LAST_KIND + 1) && !kind_field_name(LAST_KIND + 1, 0));
    budget memory = {.limit = SIZE_MAX};
    site_decoder decoded = {0};
    cursor later = BYTES("\0\x1e\x1e\1\1"), longer = BYTES("\0\3\3\1\1");
    cr_assert(sites_decode(&decoded, &memory, &later));
    cr_assert_not(sites_decode(&decoded, &memory, &longer));
    image many = image_of("\0\3\3\0", 4);
    image_append(&many, NULL, MAX_BLOCK_SITES);
    cursor too_many = cursor_over(many.bytes, many.size);
    cr_assert_not(sites_decode(&decoded, &memory, &too_many));
    image_free(&many);
    ARRAY_FREE(&memory, &decoded.sites);
    ARRAY_FREE(&memory, &decoded.layouts);
}

Test(decoders, a_zlib_part_has_its_exact_length_and_nothing_after_it) {
    uint8_t plain[200] = {0}, packed[64] = {0};
    uLong size = sizeof packed;
    cr_assert_eq(compress(packed, &size, plain, 100), Z_OK);
    unpacker with = {&(budget){0}, NULL};
    cr_assert(part_decode(&with, TB_ZLIB, (part){100, cursor_over(packed, size)}, plain));
    cr_assert_not(part_decode(&with, TB_ZLIB, (part){101, cursor_over(packed, size)}, plain));
    cr_assert_not(part_decode(&with, TB_ZLIB, (part){100, cursor_over(packed, size + 1)}, plain));
}

static bool footer_takes(size_t entries, uint32_t last_level, loss gap) {
    uint8_t list[4096], bytes[8192];
    sink listed = sink_over(list, sizeof list), out = sink_over(bytes, sizeof bytes);
    for (size_t i = 0; i < entries; i++)
        index_entry_encode(
            &listed,
            &(index_entry){i + 1 == entries ? last_level : 0, 0, FRAME_HEADER_SIZE, i, i, {0}});
    footer_encode(&out, FOOTER_CLOSING, &(ledger){.losses = {&gap, 1, 1}}, sink_contents(&listed));
    footer decoded;
    return footer_decode(sink_contents(&out), &decoded);
}

Test(decoders, footers) {
    const loss gap = {1, 0, 1 << 20, 1 << 20, 1 << 20, 1 << 21};
    cr_assert(footer_takes(INDEX_FANOUT - 1, 0, gap));
    cr_assert_not(footer_takes(INDEX_FANOUT, 0, gap), "a full level");
    cr_assert_not(footer_takes(2, 1, gap), "a level that rises");
    cr_assert_not(footer_takes(1, 0, (loss){1, 0, 1, MAX_NUMBER, 0, 0}));
}

static size_t words_taken(uint64_t first, uint64_t second) {
    const uint64_t words[] = {htole64(first), htole64(second), 0, 0};
    return records_skip(words, COUNT_OF(words), &(slot_start){0}, 1);
}

Test(decoders, journal_records) {
    const uint64_t instant = TB_INSTANT << TYPE_SHIFT, defined = KIND_SLOTS << TYPE_SHIFT;
    const uint64_t two_fields = TB_INSTANT | 2 << KIND_BITS;
    cr_assert_eq(words_taken(instant, 0), 1);
    cr_assert_eq(words_taken(instant | FAR_TIME | LABEL_FRAME << LABELLED_SHIFT, 0), 3);
    cr_assert_eq(words_taken(defined, two_fields), 4);
    const uint64_t wrong[][2] = {{0},
                                 {instant | LABEL_KINDS << LABELLED_SHIFT},
                                 {instant | UINT64_C(1) << NAME_SHIFT},
                                 {(LAST_KIND + 1) << TYPE_SHIFT},
                                 {(uint64_t)TYPE_SLOTS << TYPE_SHIFT, two_fields},
                                 {defined, two_fields + (1 << KIND_BITS)},
                                 {defined, two_fields | UINT64_C(1) << 63},
                                 {defined, TB_INSTANT | (TB_MAX_FIELDS + 1) << KIND_BITS},
                                 {defined, TB_SPAN},
                                 {defined, KIND_SLOTS - 1}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        cr_assert_eq(words_taken(wrong[i][0], wrong[i][1]), 0, "case %zu", i);
}

Test(decoders, usual_deltas_of_any_count_come_back) {
    enum { MOST = 200 };
    uint64_t random = 1;
    for (size_t count = 64; count <= MOST; count++) {
        uint8_t given[MOST], deltas[MOST + LAP] = {0}, codes[MOST], back[MOST + USUAL_STRIDE];
        for (size_t i = 0; i < count; i++) /* also fewer than three usual ones, and 0 among them */
            given[i] =
                (uint8_t)(i % 13 || count % 5 == 0 ? next_random(&random) % (1 + count % 3) * 127
                                                   : i);
        sink out = sink_over(codes, sizeof codes), others = sink_over(deltas, sizeof deltas);
        sink_bytes(&others, given, count);
        usual_encode(&out, &others);
        cr_assert(sink_size(&out) && sink_size(&others) < count / 4, "%zu are not packed", count);
        cursor in = sink_contents(&out), rest = sink_contents(&others);
        cr_assert(usual_decode(&in, &rest, back, count) && !memcmp(back, given, count), "%zu",
                  count);
    }
}

Test(decoders, varints_of_every_length_have_one_spelling) {
    for (unsigned bits = 0; bits < 64; bits++) {
        for (uint64_t below = 0; below < 2; below++) {
            uint8_t bytes[2 * VARINT_MAX_SIZE];
            sink out = sink_over(bytes, sizeof bytes);
            uint64_t value = (UINT64_C(1) << bits) - below;
            sink_varint(&out, value);
            cr_assert_eq(sink_size(&out), greater(1, (bits + 1 - below + 6) / 7));
            cursor in = sink_contents(&out);
            cr_assert(cursor_varint(&in) == value && cursor_finished(&in));
            out.at[-1] |= 0x80;
            sink_fixed(&out, 0, 2);
            in = sink_contents(&out);
            cr_assert(cursor_varint(&in) == 0 && in.failed, "%u bits", bits);
        }
    }
}

/* A journal record of the first defined type, with numbers for fields. */
static size_t add_defined(block_builder *builder, track *line, uint64_t kind, uint64_t count,
                          uint64_t last_type) {
    uint64_t words[3 + TB_MAX_FIELDS] = {htole64(KIND_SLOTS << TYPE_SHIFT),
                                         htole64(kind | count << KIND_BITS)};
    bool is_wide = count > TYPES_IN_A_WORD;
    words[1 + is_wide] |=
        htole64((last_type - 1) << (PACKED_TYPES_SHIFT + (count - 1) % TYPES_IN_A_WORD * 3));
    return builder_add(builder, line, words, 2 + is_wide + count);
}

Test(decoders, a_type_keeps_one_layout_in_a_block) {
    budget memory = {.limit = SIZE_MAX};
    block_builder *builder = builder_new(&memory, TB_UNCOMPRESSED);
    track line = {.stream = 1};
    cr_assert_eq(add_defined(builder, &line, TB_INSTANT, 20, TB_SIGNED), 23);
    cr_assert_eq(add_defined(builder, &line, TB_INSTANT, 20, TB_FLOAT), 0);
    cr_assert_eq(add_defined(builder, &line, TB_INSTANT, 2, TB_SIGNED), 0);
    cr_assert_eq(add_defined(builder, &line, TB_INSTANT, 20, TB_SIGNED), 23);
    builder_finish(builder);
    builder_reset(builder);
    cr_assert_eq(add_defined(builder, &line, KIND_SLOTS - 1, 1, TB_FLOAT), 0, "it is no duration");
    cr_assert_eq(add_defined(builder, &line, KIND_SLOTS - 1, 1, TB_UNSIGNED), 3);
    builder_free(builder);
}

static void assert_refusal_leaves_no_trace(const uint64_t *words, size_t length) {
    image payloads[2];
    for (size_t is_refused = 0; is_refused < 2; is_refused++) {
        budget memory = {0};
        block_builder *builder = builder_new(&memory, TB_UNCOMPRESSED);
        track line = {.stream = 1};
        if (is_refused) cr_assert_eq(builder_add(builder, &line, words, length), 0);
        memory.limit = SIZE_MAX;
        cr_assert_eq(builder_add(builder, &line, words, length), length);
        sink payload = builder_finish(builder);
        payloads[is_refused] = image_of(payload.start, sink_size(&payload));
        builder_free(builder);
        ARRAY_FREE(&memory, &line.spans);
    }
    cr_assert(image_equals(payloads[0], payloads[1]));
    image_free(&payloads[0]), image_free(&payloads[1]);
}

Test(decoders, a_block_is_as_it_was_when_memory_for_open_spans_runs_out) {
    uint64_t enters[200], far[] = {htole64(TB_ENTER << TYPE_SHIFT | FAR_TIME), 0};
    for (size_t i = 0; i < COUNT_OF(enters); i++)
        enters[i] = htole64(short_record(TAG_ENTER_ID, short_id(1, false), 1000));
    assert_refusal_leaves_no_trace(enters, 1);
    assert_refusal_leaves_no_trace(enters, COUNT_OF(enters));
    assert_refusal_leaves_no_trace(far, COUNT_OF(far));
}

Test(decoders, a_zstd_part_is_one_frame) {
    const char zeros[200] = {0};
    uint8_t stored[200], decoded[2 * sizeof zeros];
    size_t size = ZSTD_compress(stored, sizeof stored / 2, zeros, sizeof zeros, 1);
    memcpy(stored + size, stored, size);
    unpacker with = {.memory = &(budget){0}};
    cr_assert(
        part_decode(&with, TB_ZSTD, (part){sizeof zeros, cursor_over(stored, size)}, decoded));
    cr_assert_not(part_decode(&with, TB_ZSTD, (part){sizeof decoded, cursor_over(stored, 2 * size)},
                              decoded));
    unpacker_free(&with);
}

Test(decoders, tables_of_later_sections_are_indexed) {
    summary contents;
    frame later = {{.section = SECTION_SLOTS - 1}, .payload = BYTES("\x07\x02\x02\x02\0\0")};
    cr_assert(summary_of_frame(&contents, &later) && summary_has(&contents, SECTION_SLOTS - 1));
    cr_assert(contents.ranges[SECTION_SLOTS - 1].first == 7 &&
              contents.ranges[SECTION_SLOTS - 1].last == 8);
    later.payload = BYTES("");
    cr_assert(summary_of_frame(&contents, &later) && !contents.present);
    later.header.section = 0;
    cr_assert(summary_of_frame(&contents, &later) && !contents.present);
}
