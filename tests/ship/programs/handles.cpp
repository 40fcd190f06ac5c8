/* Writes through tracebook.hpp, and prints what it reads back. */
#include <cstdio>
#include <tracebook.hpp>
#include <type_traits>
#include <utility>

static_assert(!std::is_copy_constructible<tracebook::writer>::value, "one owner");
static_assert(!std::is_copy_assignable<tracebook::writer>::value, "one owner");
static_assert(!std::is_copy_constructible<tracebook::stream>::value, "one owner");
static_assert(!std::is_copy_constructible<tracebook::reader>::value, "one owner");

static uint64_t ticks() {
    static uint64_t count;
    return ++count;
}

static void write_spans(const tracebook::writer &writer, tb_stream *stream) {
    tracebook::span outer(stream, writer.intern("outer"));
    try {
        tracebook::span inner(stream, writer.intern("inner"));
        tb_enter(stream, tb_now(), writer.intern("left open"));
        throw 1;
    } catch (int) {
        tb_instant(stream, tb_now(), writer.intern("caught"));
    }
}

static void write_typed_span(const tracebook::writer &writer) {
    tb_stream_options options{};
    options.size = sizeof options;
    options.name = "ticking";
    tracebook::stream stream(writer, options);
    tb_field field = {"rows", TB_UNSIGNED};
    tb_type type = tb_define_type(writer, "query", TB_ENTER, &field, 1);
    tb_value rows = {7};
    tracebook::basic_span<ticks> span(stream, writer.intern("select"), type, &rows, 1);
}

static void print(const char *path, const char *stream) {
    tb_reader_options options{};
    options.size = sizeof options;
    options.stream = stream;
    tracebook::reader reader(path, &options);
    for (const tb_event &event : reader) {
        std::printf("%s %s", tb_kind_name(event.site.kind), tb_event_name(&event));
        if (event.time < 10) std::printf(" at %d", int(event.time));
        if (event.site.field_count) std::printf(" with %d", int(event.values[0].u));
        std::puts("");
    }
    std::printf("%s %s\n", path, reader.close() == TB_OK ? "is whole" : "is not whole");
}

int main() {
    tracebook::stream survivor;
    {
        tracebook::writer first("result");
        tracebook::writer writer(std::move(first));
        survivor = tracebook::stream(writer, "main");
        write_spans(writer, survivor);
        write_typed_span(writer);
        writer = tracebook::writer("second");
        std::printf("finished %d\n", writer.finish() == TB_OK);
    }
    std::printf("late write refused %d\n", tb_instant(survivor, tb_now(), 0) == TB_INVALID);
    print("result", "main");
    print("result", "ticking");

    tb_error error;
    tracebook::writer failed("/dev/null/result", nullptr, &error);
    std::printf("failed %d\n", !failed && error.status == TB_SYSTEM);
    write_spans(failed, tracebook::stream(failed, "main"));
    print("absent", nullptr);
}
