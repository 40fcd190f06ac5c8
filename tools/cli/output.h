/* Buffered output in which text from a trace stays text. */
#ifndef TOOLS_CLI_OUTPUT_H
#define TOOLS_CLI_OUTPUT_H

#include <stdio.h>
#include <string.h>
#include <tracebook.h>

enum { OUTPUT_CAPACITY = 1 << 16 };

/* Errors stay in `file`, for ferror. */
typedef struct {
    FILE *file;
    size_t used;
    char buffer[OUTPUT_CAPACITY];
} output;

/* tool_finish flushes it. */
output *standard_output(void);
void output_flush(output *out);

/* An output that collects text. memory_text frees it, and gives the text for the caller to free;
 * `size` may be NULL. */
output *memory_output(void);
char *memory_text(output *out, size_t *size);

/* Room for `size` bytes, at most OUTPUT_CAPACITY; add what you fill to `used`. */
static inline char *output_room(output *out, size_t size) {
    if (OUTPUT_CAPACITY - out->used < size) output_flush(out);
    return out->buffer + out->used;
}

/* Trusted text, as it is. */
void put_bytes(output *out, const void *data, size_t size);
static inline void put(output *out, const char *text) {
    put_bytes(out, text, strlen(text));
}
static inline void put_char(output *out, char c) {
    *output_room(out, 1) = c;
    out->used++;
}
void put_format(output *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
void put_unsigned(output *out, uint64_t value);
void put_signed(output *out, int64_t value);

/* For people: 1,234,567 and 1.25 ms and 3.4 MiB. */
void put_count(output *out, uint64_t value);
void put_counted(output *out, const char *before, uint64_t count, const char *noun); /* "2 files" */
void put_duration(output *out, uint64_t nanoseconds);
void put_size(output *out, uint64_t bytes);

static inline tb_bytes text_bytes(const char *text) {
    return (tb_bytes){text, strlen(text)};
}

/* Two digits a byte. */
void put_hex(output *out, tb_bytes bytes);

/* Untrusted text for a terminal: controls and bytes that are not UTF-8 become \xNN. */
void put_text(output *out, tb_bytes text);

/* A quoted JSON string, also safe inside an HTML script. A byte that is not UTF-8 becomes the
 * four characters \xNN. */
void put_json(output *out, tb_bytes text);

/* A JSON number; NaN and the infinities become strings. */
void put_json_float(output *out, double value);

/* One word of a shell command. */
void put_shell_word(output *out, const char *text);

#endif
