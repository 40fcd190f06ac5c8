/* The committed specimens read as their transcripts say. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "damage/exercise.h"
#include "read/rules.h"
#include "support/harness.h"

static glob_t specimens;

static void copy_corpus(void) {
    scratch_enter();
    expect(0, "cp \"$TOP\"/corpus/* .");
    cr_assert_eq(glob("*.tb", 0, NULL, &specimens), 0);
}

static void remove_copy(void) {
    globfree(&specimens);
    scratch_leave();
}

TestSuite(corpus, .init = copy_corpus, .fini = remove_copy);

Test(corpus, each_specimen_reads_as_its_transcript_says) {
    for (size_t i = 0; i < specimens.gl_pathc; i++)
        expect(0,
               "name=%s; sh transcript.sh $name | diff -u ${name%%.tb}.txt - || "
               "{ echo 'If that is meant, run make corpus.'; exit 1; }",
               specimens.gl_pathv[i]);
}

Test(corpus, each_specimen_is_described_and_true_to_its_name) {
    const char *described = read_file("README.md", NULL);
    unsigned rules = 0;
    for (size_t i = 0; i < specimens.gl_pathc; i++) {
        const char *name = specimens.gl_pathv[i];
        assert_contains(described, name);
        unsigned long broken = strtoul(strchr(name, '-') + 1, NULL, 10);
        rules |= 1U << broken;
        const char *verdict = !broken ? ".verdict == \"clean\""
                              : broken <= RULE_VERSION
                                  ? ".verdict == \"unsupported\""
                                  : "(.verdict | IN(\"damaged\", \"interrupted\"))";
        expect(0, "tbcheck --json %s | jq -e '%s and (%lu == 0 or any(.problems[]; .rule == %lu))'",
               name, verdict, broken, broken);
    }
    cr_assert_eq(rules, (1U << RULE_COUNT) - 1);
}

Test(corpus, each_specimen_can_be_read_in_every_way_and_repaired) {
    for (size_t i = 0; i < specimens.gl_pathc; i++) {
        const char *name = specimens.gl_pathv[i], *broken = NULL;
        uint64_t random = i;
        for (size_t way = 0; way < 12 && !broken; way++)
            broken = exercise_reader(name, next_random(&random));
        if (!broken) broken = exercise_repair(name, 0);
        cr_assert_null(broken, "%s: %s", name, broken);
    }
}
