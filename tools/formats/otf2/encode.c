#include "formats/otf2/encode.h"

#include <unistd.h>

/* libotf2 wants room for the end mark after any record. */
enum { END_ROOM = 4, LAST_EVENT_AT = 10 };

void body_bytes(otf2_body *body, tb_bytes bytes) {
    if (bytes.size) memcpy(ARRAY_EXTEND(body->bytes, bytes.size), bytes.data, bytes.size);
}

void body_plain(otf2_body *body, uint64_t value, size_t size) {
    char bytes[sizeof value];
    store_number(bytes, value, size, body->big_endian);
    body_bytes(body, (tb_bytes){bytes, size});
}

void body_compressed(otf2_body *body, uint64_t value) {
    size_t size = value ? sizeof value - (size_t)__builtin_clzll(value) / 8 : 0;
    body_plain(body, value == OTF2_UNDEFINED ? LONG_FORM : size, 1);
    if (value != OTF2_UNDEFINED) body_plain(body, value, size);
}

void body_text(otf2_body *body, tb_bytes text) {
    body_bytes(body, text);
    body_plain(body, 0, 1);
}

static void fail(format_pass *pass) {
    pass_fail(pass, TB_SYSTEM, "cannot write the copy");
}

void otf2_create(otf2_file *file, format_pass *pass, const char *path, uint64_t chunk_size) {
    memset(file, 0, offsetof(otf2_file, out.buffer));
    file->pass = pass;
    file->chunk_size = chunk_size;
    if (!(file->out.file = fopen(path, "we"))) fail(pass);
}

static void put_raw(otf2_file *file, const void *data, size_t size) {
    put_bytes(&file->out, data, size);
    file->offset += size;
}

static void put_word(otf2_file *file, uint64_t value) {
    char bytes[sizeof value];
    store_number(bytes, value, sizeof bytes, file->big_endian);
    put_raw(file, bytes, sizeof bytes);
}

/* The header learns the number of its last event only now. */
static void end_chunk(otf2_file *file) {
    char last[sizeof file->events];
    store_number(last, file->events, sizeof last, file->big_endian);
    output_flush(&file->out);
    if (fflush(file->out.file) != 0 || ferror(file->out.file) ||
        pwrite(fileno(file->out.file), last, sizeof last,
               (off_t)file->chunk_start + LAST_EVENT_AT) < 0)
        fail(file->pass);
}

static void begin_chunk(otf2_file *file, bool big_endian) {
    if (file->offset) {
        end_chunk(file);
        file->offset = file->chunk_start += file->chunk_size; /* the hole reads as padding */
        if (fseeko(file->out.file, (off_t)file->offset, SEEK_SET) != 0) fail(file->pass);
    }
    file->big_endian = big_endian;
    file->has_time = false;
    put_raw(file, (char[]){MARK_CHUNK, big_endian ? ORDER_BIG : ORDER_LITTLE}, 2);
    put_word(file, file->events + 1);
    put_word(file, 0);
}

static bool make_room(otf2_file *file, size_t size, bool big_endian) {
    if (size + END_ROOM + CHUNK_HEADER > file->chunk_size)
        pass_fail(file->pass, TB_MEMORY, "a record of %zu bytes does not fit in a chunk", size);
    if (pass_failed(file->pass)) return false;
    if (!file->offset || big_endian != file->big_endian ||
        file->offset + size + END_ROOM > file->chunk_start + file->chunk_size)
        begin_chunk(file, big_endian);
    file->records++;
    return true;
}

void otf2_put_event(otf2_file *file, const otf2_event *event) {
    if (!make_room(file, TIMESTAMP_SIZE + event->bytes.size, event->body.big_endian)) return;
    if (!file->has_time || event->time != file->time) {
        put_raw(file, (char[]){EVENT_TIMESTAMP}, 1);
        put_word(file, file->time = event->time);
        file->has_time = true;
    }
    put_raw(file, event->bytes.data, event->bytes.size);
    file->events++;
}

bool otf2_put_events(otf2_file *file, byte_cursor events, uint64_t count) {
    size_t size = bytes_left(&events);
    if (size + END_ROOM + CHUNK_HEADER > file->chunk_size) return false;
    if (!make_room(file, size, events.big_endian)) return true;
    put_raw(file, events.at, size);
    file->events += count;
    file->has_time = false;
    return true;
}

void otf2_put_record(otf2_file *file, tb_bytes record, bool big_endian) {
    if (make_room(file, record.size, big_endian)) put_raw(file, record.data, record.size);
}

void otf2_put_body(otf2_file *file, uint8_t type, otf2_body *body) {
    size_t size = body->bytes.count;
    body->bytes.count = 0;
    if (!make_room(file, 2 + sizeof(uint64_t) + size, body->big_endian)) return;
    put_raw(file, (uint8_t[]){type, size < LONG_FORM ? (uint8_t)size : LONG_FORM}, 2);
    if (size >= LONG_FORM) put_word(file, size);
    put_raw(file, body->bytes.items, size);
}

void otf2_finish(otf2_file *file) {
    if (!file->out.file) return;
    if (!file->offset) begin_chunk(file, false);
    put_raw(file, (char[]){MARK_END_OF_FILE, MARK_END_OF_BUFFER}, 2);
    end_chunk(file);
    if (fclose(file->out.file) != 0) fail(file->pass);
}

void otf2_write_whole(format_pass *pass, const char *path, const otf2_body *body) {
    FILE *file = fopen(path, "we");
    if (!file || fwrite(body->bytes.items, body->bytes.count, 1, file) != 1) fail(pass);
    if (file && fclose(file) != 0) fail(pass);
}
