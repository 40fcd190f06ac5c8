#include "cli/output.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <wchar.h>

#include "cli/progress.h"
#include "cli/tool.h"

output *standard_output(void) {
    static output out;
    out.file = stdout;
    return &out;
}

typedef struct {
    output out;
    char *text;
    size_t size;
} collector;

output *memory_output(void) {
    collector *made = tool_need(malloc(sizeof *made));
    made->out.file = tool_need(open_memstream(&made->text, &made->size));
    made->out.used = 0;
    return &made->out;
}

char *memory_text(output *out, size_t *size) {
    collector *done = (collector *)out;
    output_flush(out);
    char *text = tool_need(ferror(out->file) || fclose(out->file) ? NULL : done->text);
    if (size) *size = done->size;
    free(done);
    return text;
}

void output_flush(output *out) {
    if (out->used && out->file == stdout) progress_clear();
    fwrite(out->buffer, 1, out->used, out->file);
    out->used = 0;
}

void put_bytes(output *out, const void *data, size_t size) {
    if (size > OUTPUT_CAPACITY) {
        output_flush(out);
        fwrite(data, 1, size, out->file);
    } else if (size) {
        memcpy(output_room(out, size), data, size);
        out->used += size;
    }
}

void put_format(output *out, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    put_bytes(out, tool_need(size < 0 ? NULL : text), (size_t)size);
    free(text);
}

/* By hand, because printf would be most of the cost of a dump or an export. */
void put_unsigned(output *out, uint64_t value) {
    enum { MOST = 20 };
    char digits[2 * MOST] = {0};
    size_t first = MOST;
    do digits[--first] = (char)('0' + value % 10);
    while (value /= 10);
    memcpy(output_room(out, MOST), digits + first, MOST);
    out->used += MOST - first;
}

void put_signed(output *out, int64_t value) {
    if (value < 0) put_char(out, '-');
    put_unsigned(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void put_count(output *out, uint64_t value) {
    uint64_t scale = 1;
    while (value / scale >= 1000) scale *= 1000;
    put_unsigned(out, value / scale);
    while (scale /= 1000) put_format(out, ",%03" PRIu64, value / scale % 1000);
}

void put_counted(output *out, const char *before, uint64_t count, const char *noun) {
    put(out, before);
    put_count(out, count);
    put_format(out, " %s%s", noun, count == 1 ? "" : "s");
}

void put_hex(output *out, tb_bytes bytes) {
    for (size_t i = 0; i < 2 * bytes.size; i++)
        put_char(out, "0123456789abcdef"[bytes.data[i / 2] >> (i % 2 ? 0 : 4) & 15]);
}

static void put_scaled(output *out, uint64_t value, double step, const char *const *units) {
    double scaled = (double)value;
    size_t unit = 0;
    for (; scaled >= step && units[unit + 1]; unit++) scaled /= step;
    put_format(out, "%.*f %s", !unit ? 0 : scaled < 100 ? 2 : 1, scaled, units[unit]);
}

void put_duration(output *out, uint64_t nanoseconds) {
    put_scaled(out, nanoseconds, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

void put_size(output *out, uint64_t bytes) {
    put_scaled(out, bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

static locale_t utf8;

static void load_utf8(void) {
    if ((utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0))) return;
    fputs("the locale C.UTF-8 is needed to print this text; install it (libc-bin)\n", stderr);
    exit(STATUS_FAILED);
}

/* The length of the UTF-8 character that starts `text`, or 0 if none does. */
static size_t decode_character(tb_bytes text, wchar_t *character) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if ((*character = (unsigned char)*text.data) < 0x80) return 1;
    pthread_once(&once, load_utf8);
    locale_t before = uselocale(utf8);
    size_t size = mbrtowc(character, text.data, text.size, &(mbstate_t){0});
    uselocale(before);
    return size > 4 || *character > 0x10ffff ? 0 : size;
}

/* Controls, and the marks that break lines or reorder the text around them. */
static bool is_control(wchar_t c) {
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

/* Puts the character that starts `text`, escaped if need be, and gives its length. */
static size_t put_character(output *out, tb_bytes text, bool json) {
    wchar_t c = 0;
    size_t size = decode_character(text, &c);
    if (!size || (!json && is_control(c))) {
        put_format(out, json ? "\\\\x%02x" : "\\x%02x", (unsigned char)*text.data);
        return 1;
    }
    if (c == '"' || c == '\\') put_char(out, '\\');
    if (c == '<') /* C++ names are full of them */
        put(out, "\\u003c");
    else if (is_control(c))
        put_format(out, "\\u%04x", (unsigned)c);
    else
        put_bytes(out, text.data, size);
    return size;
}

typedef signed char letters __attribute__((vector_size(16)));

/* For one signed character or for many. Bytes past ASCII are negative. */
#define NEEDS_A_LOOK(c, json)                                                                      \
    (((c) < ' ') | ((c) > '~') | ((json) ? ((c) == '"') | ((c) == '\\') | ((c) == '<') : (c) < ' '))

/* How many bytes at the start of `text` can be put as they are. */
static inline size_t plain_size(tb_bytes text, bool json) {
    size_t size = 0;
    for (letters some; text.size - size >= sizeof some; size += sizeof some) {
        uint64_t halves[2];
        memcpy(&some, text.data + size, sizeof some);
        some = NEEDS_A_LOOK(some, json);
        memcpy(halves, &some, sizeof halves);
        if (halves[0] | halves[1]) break;
    }
    while (size < text.size && !NEEDS_A_LOOK((signed char)text.data[size], json)) size++;
    return size;
}

static inline void put_escaped(output *out, tb_bytes text, bool json) {
    while (text.size) {
        size_t size = plain_size(text, json);
        if (size)
            put_bytes(out, text.data, size);
        else
            size = put_character(out, text, json);
        text = (tb_bytes){text.data + size, text.size - size};
    }
}

void put_text(output *out, tb_bytes text) {
    put_escaped(out, text, false);
}

void put_json(output *out, tb_bytes text) {
    put_char(out, '"');
    put_escaped(out, text, true);
    put_char(out, '"');
}

void put_json_float(output *out, double value) {
    if (!isfinite(value)) {
        put(out, isnan(value) ? "\"NaN\"" : value < 0 ? "\"-Infinity\"" : "\"Infinity\"");
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value) snprintf(text, sizeof text, "%.17g", value);
    put(out, text);
}

void put_shell_word(output *out, const char *text) {
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
    if (*text == '-') put(out, "./");
    if (*text && !text[strspn(text, plain)]) {
        put(out, text);
        return;
    }
    /* In $'...' the shell reads the escapes of put_text back into the same bytes. */
    bool ascii = true;
    for (const char *c = text; *c; c++) ascii &= *c >= ' ' && *c <= '~' && *c != '\'';
    put(out, ascii ? "'" : "$'");
    while (*text) {
        size_t size = ascii ? strlen(text) : strcspn(text, "'\\");
        put_text(out, (tb_bytes){text, size});
        text += size;
        if (*text) put_format(out, "\\%c", *text++);
    }
    put_char(out, '\'');
}
