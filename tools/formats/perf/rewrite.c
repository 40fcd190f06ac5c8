#include "formats/perf/rewrite.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <zstd.h>

/* A piece of this size still fits one record if it does not shrink at all. */
enum { PIECE_SIZE = 60 << 10, COPY_SIZE = 64 << 10, LARGEST_KEPT_GAP = 1 << 20 };
enum { COMPRESSION_SIZE = 20, DIRECTORY_SIZE = 8, DIRECTORY_VERSION = 1 };

struct rewriter {
    const perf_layout *layout;
    FILE *file;
    bool is_main, has_failed;
    uint64_t size, data_start;
    ZSTD_CCtx *stream; /* records that were compressed are compressed again */
    size_t waiting;
    char piece[PIECE_SIZE], scratch[COPY_SIZE], buffer[4 * COPY_SIZE];
};

static void put_raw(rewriter *out, const void *bytes, size_t size) {
    out->has_failed |= fwrite_unlocked(bytes, 1, size, out->file) != size;
    out->size += size;
}

static void put_number(rewriter *out, uint64_t value, unsigned size) {
    char bytes[sizeof value];
    store_number(bytes, value, size, out->layout->big_endian);
    put_raw(out, bytes, size);
}

static void put_section(rewriter *out, uint64_t offset, uint64_t size) {
    put_number(out, offset, 8);
    put_number(out, size, 8);
}

static void put_record_header(rewriter *out, uint32_t type, size_t body_size) {
    put_number(out, type, 4);
    put_number(out, 0, 2);
    put_number(out, RECORD_HEADER + body_size, 2);
}

static void put_copy(rewriter *out, int file, file_section part) {
    for (uint64_t done = 0; done < part.size && !out->has_failed; done += COPY_SIZE) {
        size_t size = part.size - done < COPY_SIZE ? (size_t)(part.size - done) : COPY_SIZE;
        out->has_failed |=
            pread(file, out->scratch, size, (off_t)(part.offset + done)) != (ssize_t)size;
        put_raw(out, out->scratch, size);
    }
}

static void move_to(rewriter *out, uint64_t offset) {
    out->has_failed |= fseeko(out->file, (off_t)offset, SEEK_SET) != 0;
    out->size = offset;
}

static void put_magic(rewriter *out, uint64_t header_size) {
    put_raw(out, out->layout->big_endian ? "2ELIFREP" : "PERFILE2", 8);
    put_number(out, header_size, 8);
}

/* Version, zstd, level, ratio, and the buffer that perf needs for one piece. */
static void put_compression(rewriter *out) {
    const uint32_t fields[] = {0, 1, 1, 1, 2 * COPY_SIZE};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) put_number(out, fields[i], 4);
}

static uint64_t id_bytes(const perf_layout *layout) {
    uint64_t size = 0;
    for (size_t i = 0; i < layout->events.count; i++) size += layout->events.items[i].ids.size;
    return size;
}

rewriter *rewrite_open(const perf_layout *layout, const char *path, bool is_main) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600); /* as perf makes it */
    if (file < 0) {
        pass_fail(layout->pass, TB_SYSTEM, "cannot create the repaired copy");
        return NULL;
    }
    rewriter *out = tool_need(calloc(1, sizeof *out));
    out->layout = layout;
    out->is_main = is_main;
    out->file = tool_need(fdopen(file, "w"));
    setvbuf(out->file, out->buffer, _IOFBF, sizeof out->buffer);
    if (is_main && layout->is_pipe) put_magic(out, PIPE_HEADER_SIZE);
    if (!is_main || layout->is_pipe) return out;
    out->data_start =
        FILE_HEADER_SIZE + id_bytes(layout) + layout->events.count * layout->attr_size;
    if (layout->data_start - out->data_start < LARGEST_KEPT_GAP)
        out->data_start = layout->data_start;
    move_to(out, out->data_start);
    return out;
}

static void flush_piece(rewriter *out) {
    if (!out->waiting) return;
    if (!out->stream) {
        out->stream = tool_need(ZSTD_createCCtx());
        ZSTD_CCtx_setParameter(out->stream, ZSTD_c_compressionLevel, 1);
        if (out->layout->is_pipe) {
            put_record_header(out, RECORD_FEATURE, 8 + COMPRESSION_SIZE);
            put_number(out, FEATURE_COMPRESSION, 8);
            put_compression(out);
        }
    }
    ZSTD_inBuffer from = {out->piece, out->waiting, 0};
    ZSTD_outBuffer to = {out->scratch, LARGEST_RECORD - RECORD_HEADER, 0};
    out->has_failed |= ZSTD_compressStream2(out->stream, &to, &from, ZSTD_e_flush) != 0;
    put_record_header(out, RECORD_COMPRESSED, to.pos);
    put_raw(out, out->scratch, to.pos);
    out->waiting = 0;
}

static bool stop_on_failure(const rewriter *out) {
    return out->has_failed &&
           !pass_fail(out->layout->pass, TB_SYSTEM, "cannot write the repaired copy");
}

void rewrite_record(void *context, const perf_record *record, const record_source *source) {
    rewriter *out = context;
    tb_bytes bytes = record->bytes;
    byte_cursor body = record_body(record, out->layout->big_endian);
    if (record->header.type == RECORD_FEATURE && take_u64(&body) == FEATURE_COMPRESSION) return;
    if (!source->was_compressed || out->waiting + bytes.size > PIECE_SIZE) flush_piece(out);
    if (source->was_compressed && bytes.size <= PIECE_SIZE) {
        memcpy(out->piece + out->waiting, bytes.data, bytes.size);
        out->waiting += bytes.size;
    } else {
        put_raw(out, bytes.data, bytes.size);
        put_copy(out, source->file, (file_section){source->offset + bytes.size, record->payload});
    }
    stop_on_failure(out);
}

/* Next to a damaged section, only those that were parsed are trusted. An index into the records
 * holds only if none has moved. */
static bool is_kept(const rewriter *out, unsigned feature, uint64_t data_end) {
    const perf_layout *layout = out->layout;
    if (feature == FEATURE_COMPRESSION || feature == FEATURE_DIRECTORY)
        return layout->is_promised[feature];
    if (feature == FEATURE_AUXTRACE_INDEX &&
        (out->stream || out->data_start != layout->data_start || data_end != layout->data_end))
        return false;
    return layout->is_intact[feature] && (!layout->lost_features || feature <= FEATURE_EVENT_NAMES);
}

static uint64_t feature_size(const perf_layout *layout, unsigned feature) {
    if (feature == FEATURE_COMPRESSION) return COMPRESSION_SIZE;
    return feature == FEATURE_DIRECTORY ? DIRECTORY_SIZE : layout->features[feature].size;
}

static void put_features(rewriter *out, uint64_t map[FEATURE_BITS / 64]) {
    const perf_layout *layout = out->layout;
    unsigned kept[FEATURE_BITS], count = 0;
    for (unsigned feature = 0; feature < FEATURE_BITS; feature++)
        if (is_kept(out, feature, out->size))
            kept[count++] = feature;
        else if (layout->is_intact[feature])
            pass_omit(layout->pass, "feature sections that the damage may have touched", 1);
    uint64_t offset = out->size + count * SECTION_SIZE;
    for (unsigned i = 0; i < count; offset += feature_size(layout, kept[i++])) {
        put_section(out, offset, feature_size(layout, kept[i]));
        map[kept[i] / 64] |= UINT64_C(1) << kept[i] % 64;
    }
    for (unsigned i = 0; i < count; i++)
        if (kept[i] == FEATURE_COMPRESSION)
            put_compression(out);
        else if (kept[i] == FEATURE_DIRECTORY)
            put_number(out, DIRECTORY_VERSION, DIRECTORY_SIZE);
        else
            put_copy(out, layout->file, layout->features[kept[i]]);
}

static void put_events(rewriter *out) {
    const perf_layout *layout = out->layout;
    const perf_event *first = layout->events.items, *end = first + layout->events.count;
    uint64_t ids = out->size;
    for (const perf_event *event = first; event < end; event++)
        put_copy(out, layout->file, event->ids);
    for (const perf_event *event = first; event < end; ids += event++->ids.size) {
        /* perf refuses a file with a tracepoint whose format it lacks. */
        bool is_orphan =
            event->type == PERF_TYPE_TRACEPOINT && !layout->is_intact[FEATURE_TRACING_DATA];
        if (is_orphan) pass_omit(layout->pass, "tracepoint formats; those events are now raw", 1);
        put_number(out, is_orphan ? PERF_TYPE_RAW : event->type, 4);
        put_copy(out, layout->file,
                 (file_section){event->offset + 4, layout->attr_size - SECTION_SIZE - 4});
        put_section(out, ids, event->ids.size);
    }
}

static void put_frame(rewriter *out) {
    const perf_layout *layout = out->layout;
    uint64_t map[FEATURE_BITS / 64] = {0};
    /* A size of 0 would be that of a killed recording. */
    if (out->size == out->data_start) put_record_header(out, RECORD_FINISHED_ROUND, 0);
    uint64_t data_size = out->size - out->data_start;
    put_features(out, map);
    move_to(out, 0);
    put_magic(out, FILE_HEADER_SIZE);
    put_number(out, layout->attr_size, 8);
    put_section(out, FILE_HEADER_SIZE + id_bytes(layout), layout->events.count * layout->attr_size);
    put_section(out, out->data_start, data_size);
    put_section(out, 0, 0);
    /* Without the host's bit, a big-endian map is read as 32-bit words. */
    unsigned width = map[0] >> FEATURE_HOST & 1 ? 64 : 32;
    for (unsigned bit = 0; bit < FEATURE_BITS; bit += width)
        put_number(out, map[bit / 64] >> bit % 64, width / 8);
    put_events(out);
}

void rewrite_close(rewriter *out) {
    if (!out) return;
    flush_piece(out);
    if (out->is_main && !out->layout->is_pipe) put_frame(out);
    out->has_failed |= fclose(out->file) != 0;
    stop_on_failure(out);
    ZSTD_freeCCtx(out->stream);
    free(out);
}
