#include <netinet/in.h>
#include <unistd.h>

#include "bind/traces.h"

TestSuite(bind_binaries, .init = scratch_enter, .fini = scratch_leave);

static void assert_lines_of(const char *binary) {
    frames_of("result", WITH_LINES);
    expect(
        0,
        "addr2line -i -e %s < addresses | sed 's/ (discriminator.*//; s/:?$/:0/' | diff - frames",
        binary);
}

static void trace_new_subject(const char *compiler) {
    expect(0, "rm -rf result");
    build_subject(compiler, "app");
    trace_all_code("result", "app", module_of("app"));
}

Test(bind_binaries, lines_and_inlined_frames_are_those_of_addr2line) {
    const char *compilers[] = {"g++ -g", "g++ -gdwarf-4 -gz -no-pie", "clang++ -gdwarf-4"};
    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        trace_new_subject(compilers[i]);
        expect(0, "tbfinalize result && mv app gone");
        assert_lines_of("gone");
    }
}

Test(bind_binaries, split_dwarf_binds_as_whole_dwarf_does) {
    trace_new_subject("g++ -g");
    expect(0, "tbfinalize result");
    const char *whole = frames_of("result", WITH_FUNCTIONS | WITH_LINES);
    trace_new_subject("g++ -g -gsplit-dwarf");
    expect(0, "tbfinalize result");
    cr_assert_str_eq(frames_of("result", WITH_FUNCTIONS | WITH_LINES), whole);
}

Test(bind_binaries, names_are_demangled) {
    trace_new_subject("g++ -g");
    expect(0, "tbfinalize result");
    const char *names = frames_of("result", WITH_FUNCTIONS);
    assert_contains(names, "shapes::grid<long>::at(unsigned int) const\n"
                           "shapes::grid<long>::mixed(unsigned int) const\n"
                           "shapes::grid<long>::sum(unsigned int) const\n");
    assert_contains(names, "\nshapes::scale(double)\n");
    assert_contains(names, "\ndemo::parse\n");
    assert_contains(names, "\ndemo::text::split\n");
}

Test(bind_binaries, a_moved_binary_is_bound_by_a_later_run) {
    trace_new_subject("g++ -g");
    expect(0, "mkdir -p kept/deep && mv app kept/deep/renamed");
    outcome first = run("tbfinalize result");
    cr_assert_eq(first.status, 0);
    assert_contains(first.err, "--search-dir");
    assert_contains(frames_of("result", WITH_LINES), "app+0x");
    expect(0, "tbfinalize --search-dir kept result");
    assert_lines_of("kept/deep/renamed");
}

Test(bind_binaries, another_build_is_refused_and_the_needed_one_named) {
    trace_new_subject("g++ -g");
    const char *id = expect(0, "readelf -n app | awk '/Build ID/ { printf $3 }'");
    build_subject("g++ -g -DFACTOR=77", "app");
    assert_contains(run("tbfinalize --quiet --search-dir . result").err, id);
    frames_of("result", WITH_FUNCTIONS);
    expect(1, "grep -v '^app+0x' frames");
}

Test(bind_binaries, names_without_a_build_id_are_unverified_and_yield_only_to_a_search_dir) {
    build_subject("g++ -g", "app");
    tb_module module = module_of("app");
    module.build_id.size = 0;
    trace out = trace_begin("result", 0, module);
    trace_sample(&out, LOAD_BIAS + address_of("app", "_ZN6shapes5scaleEl"));
    trace_end(&out);
    assert_contains(run("tbfinalize result").err, "unverified");
    cr_assert_str_eq(frames_of("result", WITH_FUNCTIONS), "shapes::scale(long)?\n");
    expect(0, "objcopy --redefine-sym _ZN6shapes5scaleEl=other app && tbfinalize result");
    cr_assert_str_eq(frames_of("result", WITH_FUNCTIONS), "shapes::scale(long)?\n");
    expect(0, "tbfinalize --search-dir . result");
    cr_assert_str_eq(frames_of("result", WITH_FUNCTIONS), "other?\n");
}

Test(bind_binaries, a_debug_file_that_comes_later_adds_lines) {
    trace_new_subject("g++ -g");
    expect(0, "cp app whole && mkdir symbols && objcopy --only-keep-debug app symbols/any.dbg &&"
              "strip -g app && mv whole .. && tbfinalize result");
    assert_contains(frames_of("result", WITH_FUNCTIONS | WITH_LINES), "main\n:0\n");
    expect(0, "tbfinalize --search-dir symbols result");
    assert_lines_of("../whole");
}

Test(bind_binaries, a_debug_file_serves_without_its_binary) {
    trace_new_subject("g++ -g");
    expect(0, "id=$(readelf -n app | awk '/Build ID/ { print $3 }'); rest=${id#??};"
              "dir=store/.build-id/${id%%$rest}; mkdir -p $dir &&"
              "objcopy --only-keep-debug app $dir/$rest.debug && mv app gone &&"
              "tbfinalize --search-dir store result");
    assert_lines_of("gone");
}

Test(bind_binaries, a_debug_link_and_a_dwz_file_are_followed) {
    trace_new_subject("g++ -gdwarf-4");
    expect(0, "cp -r result direct && tbfinalize direct");
    const char *direct = frames_of("direct", WITH_FUNCTIONS | WITH_LINES);
    expect(0, "mkdir .debug && cp app twin && dwz -m .debug/common -M common app twin &&"
              "objcopy --only-keep-debug app .debug/app.dbg && rm twin &&"
              "objcopy -S --add-gnu-debuglink=.debug/app.dbg app && tbfinalize result");
    cr_assert_str_eq(frames_of("result", WITH_FUNCTIONS | WITH_LINES), direct);
}

Test(bind_binaries, stripped_code_is_not_named_after_its_neighbour) {
    build_subject("g++ -Wl,--export-dynamic-symbol=main", "app");
    uint64_t hidden = address_of("app", "_ZN6shapes5scaleEl"), shown = address_of("app", "main");
    trace out = trace_begin("result", 0, module_of("app"));
    trace_sample(&out, LOAD_BIAS + shown);
    trace_sample(&out, LOAD_BIAS + hidden);
    trace_end(&out);
    assert_contains(run("strip app && tbfinalize result").err, "debug file");
    assert_contains(frames_of("result", WITH_FUNCTIONS), "main\napp+0x");
}

#ifdef __x86_64__
Test(bind_binaries, a_stub_is_named_after_its_function) {
    build_subject("g++", "app");
    trace out = trace_begin("result", 0, module_of("app"));
    const char *stub = expect(0, "objdump -d app | grep '<rand@plt>:'");
    trace_sample(&out, LOAD_BIAS + strtoull(stub, NULL, 16));
    trace_end(&out);
    expect(0, "tbfinalize result");
    cr_assert_str_eq(frames_of("result", WITH_FUNCTIONS), "rand@plt\n");
}
#endif

Test(bind_binaries, no_debuginfod_server_is_asked) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    cr_assert(bind(server, (struct sockaddr *)&address, size) == 0 && listen(server, 8) == 0 &&
              getsockname(server, (struct sockaddr *)&address, &size) == 0);
    trace_new_subject("g++");
    expect(0,
           "export DEBUGINFOD_URLS=http://127.0.0.1:%u DEBUGINFOD_TIMEOUT=1 HOME=$PWD;"
           "cp -r result again && strip app && tbfinalize result && rm app && tbfinalize again",
           ntohs(address.sin_port));
    cr_assert_lt(accept(server, NULL, NULL), 0);
    close(server);
}

Test(bind_binaries, a_fifo_or_a_cut_binary_binds_nothing_wrong) {
    trace_new_subject("g++ -g");
    expect(0, "mv app whole && mkfifo app && tbfinalize result && rm app");
    expect(0, "for size in 0 40 700 5000 9000 15000; do"
              "  head -c $size whole > app; tbfinalize result || exit; done");
    expect(0, "cp whole app && tbfinalize result");
    assert_lines_of("whole");
}
