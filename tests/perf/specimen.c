#include "perf/specimen.h"

#include <stdio.h>
#include <zstd.h>

#include "formats/perf/perf.h"
#include "formats/perf/walk.h"
#include "support/harness.h"

enum { ATTR_SIZE = 112, FIRST_ID = 41, CHAIN_LENGTH = 3 };

typedef struct {
    char *bytes;
    size_t size, capacity;
} buffer;

static specimen made;
static buffer file, round_buffer;

static void put_bytes(buffer *out, const void *data, size_t size) {
    if (out->size + size > out->capacity)
        out->bytes = realloc(out->bytes, out->capacity = 2 * (out->size + size));
    memcpy(out->bytes + out->size, data, size);
    out->size += size;
}

static void put(buffer *out, uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; i++) {
        unsigned shift = 8 * (made.form & BIG_ENDIAN_FORM ? size - 1 - i : i);
        put_bytes(out, &(char){(char)(shift < 64 ? value >> shift : 0)}, 1);
    }
}

static void put_at(buffer *out, size_t offset, uint64_t value, unsigned size) {
    size_t end = out->size;
    out->size = offset;
    put(out, value, size);
    out->size = end;
}

static void put_text(buffer *out, const char *text, unsigned padded) {
    put_bytes(out, text, strlen(text));
    put(out, 0, padded - (unsigned)strlen(text));
}

static size_t begin_record(buffer *out, uint32_t type, unsigned misc) {
    put(out, type, 4);
    put(out, misc, 2);
    put(out, 0, 2);
    return out->size - RECORD_HEADER;
}

static void end_record(buffer *out, size_t start) {
    put_at(out, start + 6, out->size - start, 2);
}

static void put_attr(unsigned event) {
    uint64_t type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                    PERF_SAMPLE_PERIOD | (event ? 0 : PERF_SAMPLE_CALLCHAIN);
    put(&file, PERF_TYPE_SOFTWARE, 4);
    put(&file, ATTR_SIZE, 4);
    put(&file, event ? PERF_COUNT_SW_PAGE_FAULTS : PERF_COUNT_SW_CPU_CLOCK, 8);
    put(&file, 1000, 8);
    put(&file, type, 8);
    put(&file, 0, 8);
    /* exclude_kernel and sample_id_all */
    put_bytes(&file, made.form & BIG_ENDIAN_FORM ? "\x04\0\x20" : "\x20\0\x04", 3);
    put(&file, 0, ATTR_SIZE - 43);
}

static void put_header(unsigned events) {
    put(&file, UINT64_C(0x32454c4946524550), 8);
    put(&file, made.form & PIPE_FORM ? PIPE_HEADER_SIZE : FILE_HEADER_SIZE, 8);
    if (made.form & PIPE_FORM) {
        for (unsigned event = 0; event < events; event++) {
            size_t start = begin_record(&file, RECORD_ATTR, 0);
            put_attr(event);
            put(&file, FIRST_ID + event, 8);
            end_record(&file, start);
        }
        return;
    }
    uint64_t attr_size = ATTR_SIZE + SECTION_SIZE, attrs = FILE_HEADER_SIZE + 8 * events;
    uint64_t features = 1 << FEATURE_HOST | (made.form & COMPRESSED_FORM ? 1 << 27 : 0);
    const uint64_t words[] = {
        attr_size, attrs, events * attr_size, attrs + events * attr_size, 0, 0, 0, features, 0,
        0,         0};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) put(&file, words[i], 8);
    for (unsigned event = 0; event < events; event++) put(&file, FIRST_ID + event, 8);
    for (unsigned event = 0; event < events; event++) {
        put_attr(event);
        put(&file, FILE_HEADER_SIZE + 8 * event, 8);
        put(&file, 8, 8);
    }
}

static void put_thread(buffer *out, unsigned thread) {
    put(out, SPECIMEN_PID, 4);
    put(out, SPECIMEN_PID + thread, 4);
}

static void end_side_record(size_t start, uint64_t time) {
    put_thread(&file, 0);
    put(&file, time, 8);
    put(&file, FIRST_ID, 8);
    end_record(&file, start);
}

static void put_process(void) {
    size_t start = begin_record(&file, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC);
    put_thread(&file, 0);
    put_text(&file, "demo", 8);
    end_side_record(start, specimen_time(0) - 1);
    start = begin_record(&file, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER);
    put_thread(&file, 0);
    put(&file, CODE_START, 8);
    put(&file, 0x100000, 8);
    put(&file, 0x1000, 8);
    put_text(&file, "/no/such/demo", 16);
    end_side_record(start, specimen_time(0) - 1);
}

static void put_sample(buffer *out, uint64_t number) {
    unsigned event = (made.form & TWO_EVENTS) && number % 3 == 0;
    uint64_t ip = CODE_START + 0x101 + number % 7 * 16;
    size_t start = begin_record(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
    put(out, FIRST_ID + event, 8);
    put(out, ip, 8);
    put_thread(out, number % 2);
    put(out, specimen_time(number), 8);
    put(out, 1000 + number, 8);
    const uint64_t chain[] = {CHAIN_LENGTH, PERF_CONTEXT_USER, ip, CODE_START + 0x1211};
    for (size_t i = 0; !event && i <= CHAIN_LENGTH; i++) put(out, chain[i], 8);
    end_record(out, start);
}

static void put_piece(ZSTD_CCtx *stream) {
    char packed[4096];
    ZSTD_inBuffer from = {round_buffer.bytes, round_buffer.size, 0};
    ZSTD_outBuffer to = {packed, sizeof packed, 0};
    cr_assert_eq(ZSTD_compressStream2(stream, &to, &from, ZSTD_e_flush), 0);
    size_t start = begin_record(&file, RECORD_COMPRESSED, 0);
    put_bytes(&file, packed, to.pos);
    end_record(&file, start);
    round_buffer.size = 0;
}

static void put_round(size_t first, ZSTD_CCtx *stream) {
    size_t start = file.size;
    for (size_t i = 0, half = SAMPLES_PER_ROUND / 2; i < SAMPLES_PER_ROUND; i++) {
        made.starts[first + i] = file.size;
        put_sample(stream ? &round_buffer : &file, first + i % half * 2 + i / half);
        made.ends[first + i] = file.size;
    }
    if (stream) put_piece(stream);
    for (size_t i = 0; stream && i < SAMPLES_PER_ROUND; i++) {
        made.starts[first + i] = start;
        made.ends[first + i] = file.size;
    }
    end_record(&file, begin_record(&file, RECORD_FINISHED_ROUND, 0));
}

static void put_features(void) {
    unsigned count = made.form & COMPRESSED_FORM ? 2 : 1;
    const uint64_t start = file.size + count * SECTION_SIZE, table[] = {start, 68, start + 68, 20};
    const uint32_t compression[] = {0, 1, 1, 1, 1 << 19};
    put_at(&file, 48, made.data_end - made.data_start, 8);
    for (unsigned i = 0; i < 2 * count; i++) put(&file, table[i], 8);
    put(&file, 64, 4);
    put_text(&file, "elsewhere", 64);
    for (unsigned i = 0; count == 2 && i < 5; i++) put(&file, compression[i], 4);
}

const specimen *make_specimen(unsigned form, size_t samples) {
    made.form = form;
    made.sample_count = samples;
    made.starts = reallocarray(made.starts, samples, sizeof(size_t));
    made.ends = reallocarray(made.ends, samples, sizeof(size_t));
    file.size = 0;
    put_header(form & TWO_EVENTS ? 2 : 1);
    made.data_start = file.size;
    put_process();
    ZSTD_CCtx *stream = form & COMPRESSED_FORM ? ZSTD_createCCtx() : NULL;
    for (size_t first = 0; first < samples; first += SAMPLES_PER_ROUND) put_round(first, stream);
    ZSTD_freeCCtx(stream);
    made.data_end = file.size;
    if (!(form & (PIPE_FORM | KILLED))) put_features();
    made.bytes = file.bytes;
    made.size = file.size;
    return &made;
}

void append_loss(uint32_t type, unsigned misc, uint64_t time, uint64_t count) {
    size_t start = begin_record(&file, type, misc);
    if (type == PERF_RECORD_LOST) put(&file, FIRST_ID, 8);
    put(&file, count, 8);
    end_side_record(start, time);
    made.bytes = file.bytes;
    made.size = file.size;
}

tb_report scan_perf(const char *path, const char *output) {
    format_pass pass = pass_begin(path, NULL);
    pass.output = output;
    if (output) remove(output);
    perf_format.scan(&pass);
    return pass.report;
}

static void compare_sample(void *context, const perf_record *record, const record_source *source) {
    if (record->header.type != PERF_RECORD_SAMPLE) return;
    round_buffer.size = 0;
    put_sample(&round_buffer, record->sample.period - 1000);
    if (record->bytes.size != round_buffer.size ||
        memcmp(record->bytes.data, round_buffer.bytes, round_buffer.size) != 0)
        cr_assert_fail("form %u: a changed sample at byte %zu", made.form, (size_t)source->offset);
    round_buffer.size = 0;
    ++*(size_t *)context;
}

size_t assert_only_true_samples(const char *path) {
    size_t count = 0;
    format_pass pass = pass_begin(path, NULL);
    perf_layout layout;
    perf_walk walk = {.layout = &layout, .sink = &(record_sink){&count, compare_sample, NULL}};
    if (layout_open(&layout, &pass, path)) walk_main_file(&walk, path);
    id_map_clear(&walk.threads);
    layout_close(&layout);
    return count;
}
