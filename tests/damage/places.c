/* No address is given a wrong module: not where mappings overlap, and not where some are lost. */
#include "damage/image.h"
#include "support/harness.h"

TestSuite(places, .init = scratch_enter, .fini = scratch_leave);

enum { MODULES = 60, SPACE = 40, TIMES = 20 };

static tb_module modules[MODULES + 1];

/* Two processes share the kernel's modules, and the second was forked from the first. */
static void write_modules(const char *result, uint64_t seed, size_t count) {
    tb_writer *writer = tb_writer_open(result, NULL, NULL);
    for (uint32_t parent = 0; parent < 2; parent++)
        tb_define(writer,
                  &(tb_definition){TB_SECTION_PROCESSES, .process = {7, "", parent, TIMES / 2}},
                  NULL);
    for (size_t id = 1; id <= count; id++) {
        uint64_t start = next_random(&seed) % SPACE, kind = next_random(&seed) % 8;
        modules[id] = (tb_module){1 + next_random(&seed) % 2,
                                  kind > TB_MODULE_UNMAPPED ? 0 : kind,
                                  next_random(&seed) % TIMES,
                                  start,
                                  start + next_random(&seed) % (id % 4 ? 4 : SPACE),
                                  0,
                                  "m",
                                  {0}};
        cr_assert_eq(
            tb_define(writer, &(tb_definition){TB_SECTION_MODULES, .module = modules[id]}, NULL),
            id);
        if (id % (MODULES / 3) == 0) tb_sync(writer, NULL);
    }
    cr_assert_eq(tb_writer_close(writer, NULL), TB_OK);
}

static uint32_t highest_covering(size_t count, uint32_t process, uint64_t time, uint64_t address) {
    for (uint32_t id = (uint32_t)count; id; id--) {
        const tb_module *own = &modules[id];
        if ((own->kind == TB_MODULE_KERNEL ? 0 : own->process) == process && own->time <= time &&
            own->start <= address && address < own->end)
            return id;
    }
    return 0;
}

static uint32_t module_at(size_t count, uint32_t process, uint64_t time, uint64_t address) {
    uint32_t id = highest_covering(count, process, time, address);
    if (!id) id = highest_covering(count, 0, time, address);
    if (!id && process == 2) id = highest_covering(count, 1, TIMES / 2, address);
    return id && modules[id].kind != TB_MODULE_UNMAPPED ? id : 0;
}

/* Modules up to `doubtful` might have been replaced by a lost one. */
static void compare_everywhere(const char *result, size_t count, uint32_t doubtful) {
    tb_reader *reader = tb_reader_open(result, NULL, NULL);
    for (uint64_t i = 0; i < 2 * (size_t)TIMES * 2 * SPACE; i++) {
        uint64_t time = i % TIMES, address = i / TIMES / 2;
        uint32_t process = 1 + i / TIMES % 2, due = module_at(count, process, time, address);
        if (doubtful && !highest_covering(count, process, time, address)) due = 0;
        const tb_place *place = tb_resolve(tb_reader_file(reader, 0), process, time, address);
        if (place->module != (due > doubtful ? due : 0) || time < place->from ||
            time >= place->until)
            cr_assert_fail("%s, case %lu: module %u, not %u", result, (unsigned long)i,
                           place->module, due);
    }
    tb_reader_close(reader, NULL);
}

Test(places, overlapping_modules_resolve_as_a_search_of_all_would) {
    for (size_t count = 0; count <= MODULES; count += 1 + count / 4) {
        write_modules("result", count, count);
        compare_everywhere("result", count, 0);
        expect(0, "rm -r result");
    }
}

Test(places, an_address_that_a_lost_module_could_have_changed_stays_unbound) {
    write_modules("result", 1, MODULES);
    result_image sound = result_load("result");
    for (uint32_t table = 0; table < 3; table++) {
        image file = image_of(sound.file.bytes, sound.file.size);
        for (size_t copy = 0; copy < 2; copy++)
            file.bytes[image_find_frame(sound.file, TB_SECTION_MODULES, table + 3 * copy)
                           .position]++;
        image_save(file, "lost.tb");
        compare_everywhere("lost.tb", MODULES, (table + 1) * MODULES / 3);
        image_free(&file);
    }
    result_free(&sound);
}

/* Its file and journal, as a kill would leave them. Address 1 is reused at time 200. */
static result_image killed_after_reuse(bool is_sealed) {
    tb_writer *writer = tb_writer_open("result", NULL, NULL);
    tb_stream *stream = tb_stream_open(writer, "main");
    for (uint64_t time = 100; time <= 200; time += 100) {
        tb_define(writer,
                  &(tb_definition){TB_SECTION_MODULES, .module = {.time = time, .end = 2, 0, "m"}},
                  NULL);
        if (!is_sealed) tb_sync(writer, NULL);
        tb_enter_frame(stream, time, 1);
        tb_exit(stream, time + 10);
        if (is_sealed || time == 100) tb_sync(writer, NULL);
    }
    result_image killed = result_load("result");
    tb_writer_close(writer, NULL);
    expect(0, "rm -r result");
    return killed;
}

Test(places, a_module_lost_from_a_file_without_a_footer_unbinds_only_later_events) {
    for (int is_sealed = 0; is_sealed < 2; is_sealed++) {
        result_image killed = killed_after_reuse(is_sealed);
        killed.file.bytes[image_find_frame(killed.file, TB_SECTION_MODULES, 1).position]++;
        image_save(killed.file, "lost.tb");
        if (!is_sealed) image_save(killed.journal, "lost.tbj");
        for (int repaired = 0; repaired < 2; repaired++) {
            tb_reader *reader = tb_reader_open("lost.tb", NULL, NULL);
            cr_assert_eq(tb_resolve(tb_reader_file(reader, 0), 1, 100, 1)->module, 1);
            cr_assert_eq(tb_resolve(tb_reader_file(reader, 0), 1, 200, 1)->module, 0);
            cr_assert_eq(tb_reader_close(reader, NULL), TB_LOST);
            cr_assert_eq(tb_repair("lost.tb", NULL, NULL, NULL), TB_OK);
        }
        result_free(&killed);
    }
}
