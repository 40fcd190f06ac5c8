/* Writes the files of an archive. */
#ifndef TOOLS_FORMATS_OTF2_ENCODE_H
#define TOOLS_FORMATS_OTF2_ENCODE_H

#include "cli/output.h"
#include "formats/otf2/events.h"

/* The body of a record, or an anchor. */
typedef struct {
    ARRAY_OF(char) bytes;
    bool big_endian;
} otf2_body;

void body_bytes(otf2_body *body, tb_bytes bytes);
void body_plain(otf2_body *body, uint64_t value, size_t size);
void body_compressed(otf2_body *body, uint64_t value);
void body_text(otf2_body *body, tb_bytes text);

typedef struct {
    format_pass *pass;
    uint64_t chunk_size, offset, chunk_start;
    uint64_t records, events, time;
    bool big_endian, has_time;
    output out;
} otf2_file;

/* Failures go to the pass, and the other calls are safe after one. */
void otf2_create(otf2_file *file, format_pass *pass, const char *path, uint64_t chunk_size);
void otf2_finish(otf2_file *file);

void otf2_put_event(otf2_file *file, const otf2_event *event);

/* Whole records that start with a timestamp. False if they are too many for one chunk. */
bool otf2_put_events(otf2_file *file, byte_cursor events, uint64_t count);
void otf2_put_record(otf2_file *file, tb_bytes record, bool big_endian);

/* Adds type and length, and empties `body`. */
void otf2_put_body(otf2_file *file, uint8_t type, otf2_body *body);

/* For the anchor, which has no chunks. */
void otf2_write_whole(format_pass *pass, const char *path, const otf2_body *body);

#endif
