/* What `make install` leaves, tried as its users would. Programs are compiled with the CFLAGS that
 * make was given, since the library may need a sanitizer's runtime. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracebook.h>

#include "support/harness.h"
#include "support/specimen.h"

#define MAKE "make -s -C \"$TOP\" -o all BUILD=" BUILD_DIRECTORY
#define EXAMPLE "\"$TOP/examples/spans.c\""

/* The space shows any path that is not quoted. */
static void install(void) {
    scratch_enter();
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1); /* Open MPI leaks, even for tbmpi's --help */
    char prefix[4200];
    snprintf(prefix, sizeof prefix, "%s/my prefix", getenv("SCRATCH"));
    setenv("P", prefix, 1);
    unsetenv("MAKEFLAGS");
    expect(0, "chmod 755 \"$SCRATCH\" && umask 077 && " MAKE " install PREFIX=\"$P\"");
}

TestSuite(install, .init = install, .fini = scratch_leave);

static void write_a_result_through_pkg_config(const char *options) {
    expect(0,
           "export PKG_CONFIG_PATH=\"$P/lib/pkgconfig\" && cp " EXAMPLE " . && "
           "eval cc $CFLAGS spans.c %s -o spans && ./spans && tbcheck result",
           options);
}

Test(install, the_main_job_runs_for_a_user_who_is_not_root) {
    /* LD_PRELOAD cannot name a path with a space. */
    expect(0, "umask 077 && " MAKE " install PREFIX=\"$SCRATCH/plain\"");
    assert_contains(expect(0, "\"$TOP/tests/ship/main_job.sh\" \"$SCRATCH/plain\""), "job works");
}

Test(install, destdir_stages_and_uninstall_removes_only_its_own) {
    const char *places = "DESTDIR=\"$PWD/stage\" PREFIX=/usr LIBDIR=/usr/lib64";
    expect(0, "mkdir -p stage/usr/bin && touch stage/usr/bin/tbother && " MAKE " install %s",
           places);
    expect(0, "test -x stage/usr/bin/tbcheck && test -f stage/usr/lib64/libtracebook.so");
    expect(1, "grep -r \"$PWD\" stage");
    expect(1, "grep rpath stage/usr/lib64/pkgconfig/tracebook.pc");
    expect(0, MAKE " uninstall %s", places);
    cr_assert_str_eq(expect(0, "find stage ! -type d -o -iname '*tracebook*'"),
                     "stage/usr/bin/tbother\n");
    assert_contains(run(MAKE " install PREFIX=relative").err, "must start with /");
}

Test(install, the_libraries_export_what_the_header_declares) {
    assert_contains(expect(0, "readelf -d \"$P/lib/libtracebook.so\""), "[libtracebook.so.1]");
    expect(0, "ls \"$P/share/man/man3\" | sed -n 's/^\\(tb_.*\\).3$/\\1/p' | "
              "grep -vx tb_stack_frame | sort >declared && grep -qx tb_enter declared");
    const char *listings[] = {"-D \"$P/lib/libtracebook.so\"", "-g \"$P/lib/libtracebook.a\""};
    for (int i = 0; i < 2; i++)
        expect(0, "nm -j --defined-only %s | grep '^[a-z][a-z_0-9]*$' | sort | diff - declared",
               listings[i]);
}

Test(install, pkg_config_links_statically) {
    write_a_result_through_pkg_config("$(pkg-config --static --cflags --libs tracebook | "
                                      "sed s/-ltracebook/-l:libtracebook.a/)");
    expect(1, "readelf -d spans | grep libtracebook");
    cr_assert_str_eq(
        expect(0, "pkg-config --modversion --with-path \"$P/lib/pkgconfig\" tracebook"),
        TB_VERSION "\n");
}

Test(install, cmake_finds_a_moved_installation_of_the_right_version) {
    const char *configure = "cmake -S \"$TOP/tests/ship/programs\" -B out "
                            "-DCMAKE_PREFIX_PATH=\"$PWD/moved\" -DWANTED";
    expect(0, "mv \"$P\" moved && %s=1.0 && cmake --build out", configure);
    expect(0, "out/shared && out/static && ! readelf -d out/static | grep libtracebook");
    cr_assert_str_eq(expect(0, "tbcheck --json result | jq .events"), "6000\n");
    expect(1, "%s=1.999", configure);
    expect(1, "%s=2", configure);
}

Test(install, file_knows_a_trace_and_a_journal) {
    write_a_result_through_pkg_config("$(pkg-config --cflags --libs tracebook)");
    const char *told = expect(0, "file -b -m \"$P/share/tracebook/magic\" result/*.tb");
    assert_contains(told, "Tracebook trace, format 1, file id ");
    assert_contains(expect(0, "ls result"), strtok(strrchr(told, ' ') + 1, "\n"));
    expect(1, "file -m \"$P/share/tracebook/magic\" spans spans.c | grep Tracebook");
    specimen_free(specimen_make((specimen_plan){.killed = true}, "killed"));
    told = expect(0, "file -b -m \"$P/share/tracebook/magic\" killed/*.tbj");
    assert_contains(told, "Tracebook journal, format 1, file id ");
    assert_contains(expect(0, "ls killed"), strtok(strrchr(told, ' ') + 1, "\n"));
}

Test(install, each_tool_has_its_options_in_its_page_and_completions) {
    expect(0,
           "cd \"$P/share\" && export LC_ALL=C MANWIDTH=200 && for tool in $(ls ../bin); do\n"
           "  wanted=$(../bin/$tool --usage | grep -o '\\[--[a-z][a-z-]*' | tr -d [ | sort -u)\n"
           "  page=$(man --warnings -l man/man1/$tool.1 2>&1) && echo \"$page\" |\n"
           "    grep -cE '^(SYNOPSIS|OPTIONS|EXAMPLES|EXIT STATUS|.*warning:.*)$' | grep -x 4 &&\n"
           "  test \"$wanted\" = \"$(echo \"$page\" | sed -n '/^OPTIONS/,/^EXAMPLES/p' |\n"
           "    sed -n 's/^ \\{7\\}\\(-., \\)\\?\\(--[a-z-]*\\).*/\\2/p' | sort)\" &&\n"
           "  test \"$wanted\" = \"$(bash \"$TOP/tests/ship/complete.bash\" \"$P\" \"$tool --\")\" "
           "&&\n"
           "  test \"$wanted\" = \"$(sed -n \"s/^ *'\\*\\?\\(--[a-z-]*\\).*/\\1/p\" \\\n"
           "    zsh/site-functions/_$tool | sort)\" || { echo $tool differs; exit 1; }\n"
           "done");
}

Test(install, the_library_has_a_page_under_each_function) {
    outcome page = run("LC_ALL=C MANWIDTH=120 man --warnings -M \"$P/share/man\" 3 tb_repair");
    cr_assert_str_eq(page.err, "");
    assert_contains(page.out, "tb_status tb_exit(tb_stream *stream, uint64_t time);");
    assert_contains(page.out, "A repair can be killed at any point");
}

/* What is typed, and the word that a tab makes of its end. */
static const char *const completions[][2] = {{"tbrepair --trun", "--truncate-bad-tail"},
                                             {"tbcheck my-r", "my-result"},
                                             {"tbdump -s sym", "symbols"},
                                             {"tbdump --section=sch", "schemas"},
                                             {"tbreport --by ra", "rank"},
                                             {"tbfinalize --search-dir my", "my-result"},
                                             {"tbrecord resu", "resume"},
                                             {"tbrecord pause my-r", "my-result"},
                                             {"tbrecord -o out -- tbcheck --qu", "--quick"},
                                             {"tbmpi fin", "finalize"},
                                             {"tbmpi report --fol", "--folded"}};
enum { COMPLETIONS = sizeof completions / sizeof *completions };

Test(install, the_shells_complete_options_values_and_paths) {
    FILE *lines = fopen("lines", "w");
    for (int i = 0; i < COMPLETIONS; i++) fprintf(lines, "%s\n", completions[i][0]);
    fclose(lines);
    expect(0, "mkdir my-result && touch my-file");
    char *by_zsh = (char *)expect(
        0, "xargs -d '\\n' -a lines timeout 120 zsh -f \"$TOP/tests/ship/complete.zsh\" \"$P\"");
    for (int i = 0; i < COMPLETIONS; i++) {
        const char *typed = completions[i][0], *word = completions[i][1];
        assert_contains(by_zsh ? strsep(&by_zsh, "\n") : "", word);
        char *by_bash =
            (char *)expect(0, "bash \"$TOP/tests/ship/complete.bash\" \"$P\" '%s'", typed);
        by_bash[strlen(by_bash) - 1] = 0;
        cr_assert_str_eq(by_bash, word, "%s: %s", typed, by_bash);
    }
}

Test(install, the_cpp_header_closes_what_it_opens) {
    const char *flags = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -I\"$P/include\" "
                        "\"$TOP/tests/ship/programs/handles.cpp\"";
    expect(0, "clang++ -std=c++20 -fsyntax-only %s", flags);
    expect(0, "c++ -std=c++11 $CFLAGS %s \"$P/lib/libtracebook.a\" -lxxhash -lzstd -lz", flags);
    cr_assert_str_eq(expect(0, "./a.out"),
                     "finished 1\nlate write refused 1\n"
                     "enter outer\nenter inner\nenter left open\nexit left open\nexit inner\n"
                     "instant caught\nexit outer\nresult is whole\n"
                     "enter select at 1 with 7\nexit select at 2\nresult is whole\n"
                     "failed 1\nabsent is not whole\n");
    cr_assert_str_eq(expect(0, "tbcheck --json result second | jq -r .verdict"), "clean\n");
}

Test(install, the_cpp_example_in_the_docs_runs) {
    expect(0, "sed -n '/^```cpp/,/^```$/{/```/!p}' \"$TOP/docs/installing.md\" >example.cpp && c++ "
              "$CFLAGS -I\"$P/include\" example.cpp \"$P/lib/libtracebook.a\" -lxxhash -lzstd -lz");
    cr_assert_str_eq(expect(0, "./a.out"), "parse\nlines\nparse\n");
}
