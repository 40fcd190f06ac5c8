#include "support/extremes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "support/specimen.h"

enum { START = 1000, SINGLE_SITES = 260, MOST_EVENTS = 1024 };

const extreme_event *extreme_events(void) {
    static const unsigned limit_bits[] = {8, 14, 16, 24, 29, 32, 40, 48, 56, 62};
    static const char *const texts[] = {"", "1234567", "12345678", "123456789", "12345678"};
    const extreme_event forms[] = {{.kind = TB_ENTER, .name = 1},
                                   {.kind = TB_ENTER, .frame = TB_LOCATION_FRAME(1)},
                                   {.kind = TB_ENTER, .frame = (UINT64_C(1) << 48) - 1},
                                   {.kind = TB_ENTER, .frame = UINT64_C(1) << 48},
                                   {.kind = TB_EXIT},
                                   {.kind = TB_INSTANT, .name = 1}};
    static extreme_event events[MOST_EVENTS];
    size_t count = 0;
    uint64_t time = START;
    for (size_t i = 0; i < 2 * COUNT_OF(limit_bits); i++) {
        for (size_t form = 0; form < COUNT_OF(forms); form++) {
            events[count] = forms[form];
            events[count++].time = time += (UINT64_C(1) << limit_bits[i / 2]) - i % 2;
        }
        events[count++] =
            (extreme_event){time = START, .kind = TB_INSTANT, texts[i % COUNT_OF(texts)]};
    }
    for (size_t i = 0; i < SINGLE_SITES; i++)
        events[count++] = (extreme_event){time += 236 + i % 8, 0x1000 + i, .kind = TB_INSTANT};
    return events;
}

static void write_all(const char *result, bool closes) {
    static const tb_header origin = {0, 0, "example", "", 4242, START, 1700000000000000000};
    tb_writer_options options = {.size = sizeof options,
                                 .flags = TB_NO_THREAD,
                                 .origin = &origin,
                                 .file_prefix = "extremes"};
    tb_writer *writer = tb_writer_open(result, &options, NULL);
    uint32_t process = tb_define(
        writer, &(tb_definition){TB_SECTION_PROCESSES, .process = {4242, "extremes", 0, 0}}, NULL);
    tb_stream *stream = tb_stream_open_with(
        writer, &(tb_stream_options){.size = sizeof(tb_stream_options), "main", 100, process},
        NULL);
    tb_type note = tb_define_type(writer, "note", TB_INSTANT, &(tb_field){"text", TB_TEXT}, 1);
    tb_intern(writer, "name");
    tb_define(writer, &(tb_definition){TB_SECTION_LOCATIONS, .location.function = "place"}, NULL);
    for (const extreme_event *own = extreme_events(); own->kind; own++) {
        tb_value text = {.bytes = {own->text, own->text ? strlen(own->text) : 0}};
        if (own->text    ? tb_write(stream, own->time, note, 0, &text, 1)
            : own->frame ? tb_write_frame(stream, own->time, own->kind, own->frame, NULL, 0)
                         : tb_write(stream, own->time, own->kind, own->name, NULL, 0))
            abort();
    }
    if (closes && tb_writer_close(writer, NULL) != TB_OK) abort();
}

void extremes_write(const char *result, bool killed) {
    if (!killed || specimen_is_child()) {
        write_all(result, !killed);
        if (killed) _exit(0);
    }
}
