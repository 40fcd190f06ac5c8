#include "faults/subject.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_SIZE = 4 * KIB };

contents load_file(const char *path) {
    FILE *file = path ? fopen(path, "rb") : NULL;
    if (!file) return (contents){0};
    contents bytes = {.size = file_size(path)};
    bytes.data = malloc(bytes.size + 1);
    REQUIRE(bytes.data && fread(bytes.data, 1, bytes.size, file) == bytes.size);
    fclose(file);
    return bytes;
}

void store_file(const char *path, contents bytes) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
}

specimen_plan subject_plan(unsigned which) {
    static const specimen_plan plans[PLAN_COUNT] = {
        {.seed = 1},
        {.seed = 2, .rounds = 3, .round_events = 1500, .options.codec = TB_ZLIB},
        {.seed = 3, .rounds = 2, .options.journal_directory = RESULT "/local"},
        {.seed = 4, .rounds = 3, .padding = 400 * KIB}};
    specimen_plan plan = plans[which];
    plan.options.size = sizeof plan.options;
    plan.options.flags = TB_NO_THREAD;
    return plan;
}

specimen *subject_in_need(harm kind) {
    remove_tree(RESULT);
    specimen_plan plan = subject_plan(kind == KILLED ? 0 : 1);
    plan.killed = true;
    specimen *written = specimen_make(plan, RESULT);
    const char *path = find_file(RESULT "/*.tb");
    contents bytes = load_file(path);
    REQUIRE(bytes.data);
    if (kind == TORN) bytes.size -= 100;
    if (kind == HOLED) memset(bytes.data + bytes.size / 3, 0, 512);
    store_file(path, bytes);
    free(bytes.data);
    return written;
}

const specimen_reading *subject_read(const specimen *written) {
    static specimen_reading reading;
    REQUIRE(specimen_compare(written, RESULT, &reading), "%s", reading.wrong);
    return &reading;
}

void subject_require_repairable(const specimen *written) {
    static specimen_reading before;
    before = *subject_read(written);
    REQUIRE(repair_result().events == before.events);
    const specimen_reading *after = subject_read(written);
    REQUIRE(memcmp(before.seen, after->seen, sizeof before.seen) == 0 &&
            before.missing_definitions == after->missing_definitions);
    contents once = load_file(find_file(RESULT "/*.tb"));
    tb_report second = repair_result();
    REQUIRE(second.verdict == TB_CLEAN && !second.repaired && second.events == before.events);
    contents twice = load_file(find_file(RESULT "/*.tb"));
    REQUIRE(once.data && twice.data && once.size == twice.size &&
            memcmp(once.data, twice.data, once.size) == 0);
    REQUIRE(!find_file(RESULT "/*.tbj"));
    free(once.data);
    free(twice.data);
}

static tb_property amendment(unsigned number) {
    static char key[32], value[VALUE_SIZE];
    snprintf(key, sizeof key, "amendment.%u", number);
    for (size_t i = 0; i + 1 < sizeof value; i++) value[i] = (char)('a' + mix(i * number) % 26);
    return (tb_property){0, 0, key, value};
}

tb_status subject_amend(void) {
    tb_error error;
    tb_amender *amender = tb_amend_open(find_file(RESULT "/*.tb"), &error);
    if (!amender) return error.status;
    bool all_taken = true;
    for (unsigned i = 0; i < AMENDMENTS; i++)
        all_taken &= 0 != tb_amend(amender,
                                   &(tb_definition){.section = TB_SECTION_PROPERTIES,
                                                    .property = amendment(i)},
                                   NULL);
    tb_status status = tb_amend_close(amender, &error);
    REQUIRE(all_taken || status != TB_OK);
    return status;
}

unsigned subject_amendments(void) {
    tb_reader *reader = tb_reader_open(RESULT, NULL, NULL);
    unsigned count = 0;
    for (unsigned i = 0; i < AMENDMENTS; i++) {
        tb_property own = amendment(i);
        const char *value = tb_lookup_property(tb_reader_file(reader, 0), 0, 0, own.key);
        REQUIRE(!value || strcmp(value, own.value) == 0);
        count += value != NULL;
    }
    tb_reader_close(reader, NULL);
    return count;
}
