/* Files that are built to exhaust a reader. Every tool must answer, in little time and memory. */
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "damage/forge.h"
#include "format/definition.h"
#include "format/directory.h"
#include "support/harness.h"
#include "support/specimen.h"

enum { MEGABYTE = 1 << 20, NEEDS_REPAIR = 4, FAILED = 8 };

static forge job;

/* The monsters grow from the end of a sound file. */
static void begin(void) {
    scratch_enter();
    specimen_free(specimen_make((specimen_plan){0}, "seed"));
    result_image seed = result_load("seed");
    forge_copy(&job, seed.file);
    result_free(&seed);
}

TestSuite(monsters, .init = begin, .fini = scratch_leave);

/* The limit is on processor time, so a busy machine cannot fail it. Gives what tbcheck says. */
static const char *face_every_tool(int check_status) {
    static const char *const commands[] = {"tbdump monster.tb",
                                           "tbdump --section index monster.tb",
                                           "tbdump --time-order monster.tb",
                                           "tbreport monster.tb",
                                           "tbconvert monster.tb -o out.json",
                                           "tbrepair -o repaired.tb monster.tb",
                                           "tbfinalize monster.tb"};
    const char *limits = SANITIZED ? "ulimit -t 120" : "ulimit -t 5; ulimit -v 1000000";
    image bytes = forge_finish(&job);
    image_save(bytes, "monster.tb");
    image_free(&bytes);
    const char *said = expect(check_status, "%s; tbcheck monster.tb 2>&1", limits);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (run("set %s; command -v $1", commands[i]).status) continue; /* an optional tool */
        outcome answer = run("%s; %s >/dev/null", limits, commands[i]);
        cr_assert_lt(answer.status, 16, "%s gave %d: %.500s", commands[i], answer.status,
                     answer.err);
    }
    return said;
}

static void close_file(void) {
    forge_footer(&job, FOOTER_CLOSING | FOOTER_END_PROVED);
}

static void fill_with(const void *unit, size_t size, size_t total) {
    size_t start = job.out.size;
    image_append(&job.out, NULL, total / size * size);
    for (size_t at = start; at < job.out.size; at += size) memcpy(job.out.bytes + at, unit, size);
}

Test(monsters, nothing_but_frame_magics) {
    job.out.size = 0;
    fill_with(FRAME_MAGIC, FRAME_MAGIC_SIZE, MEGABYTE);
    fill_with(FRAME_MAGIC "\x01\0\0\x01", 8, MEGABYTE); /* each claims the longest header */
    assert_contains(face_every_tool(6), "no valid frame");
}

Test(monsters, headers_that_each_claim_half_of_the_file) {
    close_file();
    for (size_t start = job.out.size; job.out.size < start + 8 * MEGABYTE;) {
        frame_header header = {TB_SECTION_EVENTS, .payload_size = 4 * MEGABYTE, job.file_id,
                               job.sequence++, .offset = job.out.size};
        header.section = job.sequence % 2 ? TB_SECTION_EVENTS : TB_SECTION_FOOTER;
        uint8_t bytes[FRAME_HEADER_SIZE];
        frame_header_encode(&header, bytes);
        image_append(&job.out, bytes, sizeof bytes);
    }
    assert_contains(face_every_tool(NEEDS_REPAIR), "fails its checksum");
}

/* The part says that it is as large as a table may be, and unpacks to far more. */
static void add_bombs(tb_codec codec, image packed) {
    image payload = image_of(NULL, packed.size + 4 * (size_t)VARINT_MAX_SIZE);
    sink out = sink_over(payload.bytes, payload.size);
    sink_varint(&out, 1000);
    sink_varint(&out, 1);
    sink_varint(&out, MAX_TABLE);
    sink_sized(&out, cursor_over(packed.bytes, packed.size));
    cr_assert(!out.failed && packed.size < MAX_TABLE);
    for (size_t i = 0; i < 200; i++) {
        forge_frame(&job, (frame_header){.section = TB_SECTION_STRINGS, .codec = codec},
                    sink_contents(&out));
        if (i % 25 == 0) forge_fold(&job);
    }
    image_free(&payload);
}

Test(monsters, decompression_bombs) {
    image zeros = image_of(NULL, 16 * MEGABYTE), once = image_of(NULL, MAX_TABLE), many = {0};
    once.size = ZSTD_compress(once.bytes, once.size, zeros.bytes, zeros.size, 1);
    for (size_t i = 0; i < 16; i++) image_append(&many, once.bytes, once.size);
    add_bombs(TB_ZSTD, many);
    uLong size = MAX_TABLE;
    cr_assert_eq(compress2(once.bytes, &size, zeros.bytes, zeros.size, 5), Z_OK);
    add_bombs(TB_ZLIB, (image){once.bytes, size});
    close_file();
    image_free(&zeros), image_free(&once), image_free(&many);
    assert_contains(face_every_tool(NEEDS_REPAIR), "cannot be right");
}

/* An index frame of so many copies of one entry, which becomes an entry for that frame. */
static void add_node(index_entry *entry, size_t copies) {
    uint8_t bytes[INDEX_FANOUT * MAX_ENTRY_SIZE];
    sink out = sink_over(bytes, sizeof bytes);
    while (copies--) index_entry_encode(&out, entry);
    entry->position = job.out.size;
    entry->size = FRAME_HEADER_SIZE + sink_size(&out);
    forge_frame(&job, (frame_header){.section = TB_SECTION_INDEX}, sink_contents(&out));
}

static index_entry entry_for_everything(void) {
    index_entry all = {.size = job.out.size, .last = job.sequence - 1};
    for (size_t i = 0; i < job.entries.count; i++)
        summary_merge(&all.contents, &job.entries.items[i].contents);
    return all;
}

static void close_with_root(index_entry root) {
    job.entries.items[0] = root;
    job.entries.count = 1;
    close_file();
    assert_contains(face_every_tool(NEEDS_REPAIR), "the index does not match");
}

Test(monsters, an_index_node_that_is_its_own_child) {
    index_entry node = entry_for_everything();
    uint8_t bytes[MAX_ENTRY_SIZE];
    node.level = 1;
    node.position = job.out.size;
    for (size_t i = 0; i < 2; i++) { /* its size depends on how long that is to write */
        sink out = sink_over(bytes, sizeof bytes);
        index_entry_encode(&out, &node);
        node.size = FRAME_HEADER_SIZE + sink_size(&out);
    }
    add_node(&node, 1);
    close_with_root(node);
}

Test(monsters, an_index_that_reaches_each_frame_by_countless_paths) {
    index_entry node = entry_for_everything();
    for (; node.level + 1 < INDEX_LEVELS; node.level++) add_node(&node, INDEX_FANOUT);
    close_with_root(node);
}

Test(monsters, a_hole_after_every_frame) {
    enum { HOLES = 20000 };
    uint8_t bytes[128];
    for (uint64_t i = 0; i < HOLES; i++) {
        job.entries.count = 0;
        frame found = image_find_frame(job.out, TB_SECTION_EVENTS, 0);
        directory head = directory_open(found.payload);
        cr_assert(directory_next(&head));
        head.run.first = 1000 * (i + 1);
        uint8_t run_bytes[sizeof bytes];
        sink runs = sink_over(run_bytes, sizeof run_bytes), out = sink_over(bytes, sizeof bytes);
        run_encode(&runs, &head.run, &(run_header){0});
        head.runs = sink_contents(&runs);
        directory_encode(&out, &head);
        forge_frame(&job, found.header, sink_contents(&out));
        image_append(&job.out, "?", 1);
    }
    image_save(job.out, "holes.tb");
    assert_contains(
        expect(6, "%s tbcheck --quick --verbose holes.tb", SANITIZED ? "" : "ulimit -t 5;"),
        "more bad stretches");
    face_every_tool(6);
}

Test(monsters, more_streams_than_memory_can_count) {
    image runs = image_of(NULL, 16 * MAX_BLOCK_ITEMS), payload = image_of(NULL, runs.size + 64);
    run_header run = {.stream = 100, .count = 1};
    for (size_t block = 0; block < 4; block++) {
        sink list = sink_over(runs.bytes, runs.size), out = sink_over(payload.bytes, payload.size);
        run_header before = {0};
        for (size_t i = 0; i < MAX_BLOCK_ITEMS / 4; i++, before = run, run.stream++)
            run_encode(&list, &run, &before);
        directory_encode(&out, &(directory){.kinds = 1U << TB_EXIT, .runs = sink_contents(&list)});
        forge_frame(&job, (frame_header){.section = TB_SECTION_EVENTS}, sink_contents(&out));
    }
    image_free(&runs), image_free(&payload);
    image_save(job.out, "streams.tb");
    assert_contains(expect(FAILED, "tbcheck --quick --memory 16M streams.tb 2>&1"),
                    "needs more memory");
    face_every_tool(6);
}

/* As a JIT does it: many small ranges within a large one, and one range that is used over and over.
 */
Test(monsters, mappings_that_all_overlap) {
    enum { COUNT = 60000, BASE = 0x100000 };
    tb_writer *writer = tb_writer_open("jit", NULL, NULL);
    tb_stream *stream = tb_stream_open(writer, "main");
    for (uint64_t i = 0; i < COUNT; i++) {
        tb_module small = {0, TB_MODULE_JIT, i,  BASE + 64 * (i + 1), BASE + 64 * (i + 2),
                           0, "small",       {0}};
        tb_module large = {0, TB_MODULE_JIT, i, BASE, BASE + 64 * (COUNT + 2), 0, "large", {0}};
        cr_assert(tb_define(writer, &(tb_definition){TB_SECTION_MODULES, .module = large}, NULL));
        cr_assert(tb_define(writer, &(tb_definition){TB_SECTION_MODULES, .module = small}, NULL));
        tb_write_frame(stream, i, TB_INSTANT, small.start + i % 2 * 64, NULL, 0);
    }
    cr_assert_eq(tb_writer_close(writer, NULL), TB_OK);
    image_free(&job.out);
    result_image written = result_load("jit");
    job.out = written.file;
    face_every_tool(0);
    cr_assert_str_eq(expect(0, "tbdump jit | grep -c small+0x0"), "30000\n");
}
