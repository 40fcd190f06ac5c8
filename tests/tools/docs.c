/* The programs, commands and links that the docs show. */
#include <stdio.h>
#include <string.h>

#include "support/harness.h"

TestSuite(docs, .init = scratch_enter, .fini = scratch_leave);

/* The lines inside the fences of one language; a C program also starts a new file. */
#define FENCED(language, action)                                                                   \
    "awk '/^```/ { on = $0 == \"```" language "\"; n++; next } on { " action " }'"

Test(docs, their_programs_build_as_c_and_as_cpp_and_run) {
    expect(0,
           FENCED("c", "print > sprintf(\"%%02d.c\", n)") " $TOP/README.md $TOP/docs/embedding.md");
    cr_assert_str_eq(expect(0, "ls *.c | wc -l"), "3\n");
    const char *compilers[] = {"cc -std=c11", "c++ -xc++"};
    for (size_t i = 0; i < 2; i++)
        cr_assert_str_eq(
            expect(
                0,
                "set -e; rm -rf result; for program in *.c; do %s -Wall -Wextra -Wpedantic -Werror "
                "-I$TOP/libtrace/include $program -xnone " LINK_FLAGS
                " $BUILT/lib/libtracebook.a -lxxhash -lzstd -lz -pthread; ./a.out; done",
                compilers[i]),
            "1 calls\n");
    assert_contains(expect(0, "tbdump result"), "rows=42 sql=\"SELECT 1\"");
}

Test(docs, the_steps_of_recovery_work_in_order) {
    expect(0, "$BUILT/examples/spans && echo torn >>$(ls result/*.tb)");
    cr_assert_str_eq(
        expect(
            0,
            FENCED(
                "sh",
                "print \"{ \" $0 \"\\n} >/dev/null; echo -n $?\"") " $TOP/docs/recovering.md | sh"),
        "4410000000");
}

/* The other pages show commands for files that are not here, so these need only be understood. */
Test(docs, no_command_for_a_reading_tool_is_a_usage_error) {
    expect(0, "$BUILT/examples/spans");
    const char *commands =
        expect(0, "cat $TOP/README.md $TOP/docs/*.md | " FENCED(
                      "sh", "print") " | grep -E '^tb(check|repair|dump|finalize|report|convert) ' "
                                     "| sed 's/ [|>].*//'");
    size_t count = 0;
    for (const char *end; (end = strchr(commands, '\n')); commands = end + 1, count++) {
        outcome got = run("%.*s", (int)(end - commands), commands);
        cr_assert_lt(got.status, 16, "%.*s: %s", (int)(end - commands), commands, got.err);
    }
    cr_assert_gt(count, 20);
}

Test(docs, links_lead_to_files) {
    cr_assert_str_eq(
        expect(
            0,
            "cd $TOP; for page in README.md docs/*.md spec/*.md corpus/README.md; do "
            "grep -o '](\\([^)#:]*\\)[)#]' $page | sed 's/^](//; s/.$//' | while read -r link; do "
            "test -e \"$(dirname $page)/$link\" || echo \"$page: $link\"; done; done"),
        "");
}
