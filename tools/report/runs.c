#include "report/runs.h"

#include <fcntl.h>
#include <stdlib.h>

#include "events/spill.h"

/* A row is a list of numbers as in keys: how many bytes its key shares with the one before, how
 * many follow, and its values; then those bytes. FAN_IN runs of a level merge into one of the
 * next, so a row is rewritten a logarithmic number of times. */
enum { FAN_IN = 32, BUFFER = 16 << 10, MOST_NUMBER_BYTES = 9 * (2 + ROW_VALUES) };

typedef struct {
    uint64_t starts[TABLE_SECTIONS + 1];
    unsigned level;
} run;

struct run_set {
    const row_shape *shapes;
    spill file;
    key pending, previous;
    run current, *runs;
    unsigned sections_started;
    size_t run_count, run_capacity;
};

typedef struct {
    uint64_t offset, end;
    tb_bytes unread;
    key key;
    uint64_t values[ROW_VALUES];
    char buffer[BUFFER];
} run_reader;

struct run_merge {
    run_set *spilled;
    run_reader **readers; /* those with a row left, the smallest key last */
    size_t count;
    key key;
    row row;
};

run_set *runs_new(const row_shape *shapes) {
    run_set *s = tool_need(calloc(1, sizeof *s));
    s->shapes = shapes;
    return s;
}

void runs_free(run_set *s) {
    if (!s) return;
    spill_close(&s->file);
    free(s->pending.data);
    free(s->previous.data);
    free(s->runs);
    free(s);
}

static void write_pending(run_set *s) {
    spill_append(&s->file, s->pending.data, s->pending.size);
    s->pending.size = 0;
}

static void start_sections(run_set *s, unsigned last) {
    while (s->sections_started <= last)
        s->current.starts[s->sections_started++] = s->file.size + s->pending.size;
}

void runs_write(run_set *s, const row *r) {
    start_sections(s, (unsigned char)*r->key.data);
    size_t shared = 0, most = smaller(s->previous.size, r->key.size);
    while (shared < most && s->previous.data[shared] == r->key.data[shared]) shared++;
    tb_bytes rest = {r->key.data + shared, r->key.size - shared};
    key_number(&s->pending, shared);
    key_number(&s->pending, rest.size);
    for (size_t i = 0; i < row_width(s->shapes, r->key); i++) key_number(&s->pending, r->values[i]);
    key_bytes(&s->pending, rest);
    s->previous.size = shared;
    key_bytes(&s->previous, rest);
    if (s->pending.size >= BUFFER) write_pending(s);
}

static void refill(run_set *s, run_reader *in) {
    memmove(in->buffer, in->unread.data, in->unread.size);
    in->unread.data = in->buffer;
    size_t size = smaller(BUFFER - in->unread.size, in->end - in->offset);
    spill_read(&s->file, in->offset, in->buffer + in->unread.size, size);
    in->offset += size;
    in->unread.size += size;
}

static bool read_row(run_set *s, run_reader *in, row_shape shape) {
    if (in->unread.size < MOST_NUMBER_BYTES && in->offset < in->end) refill(s, in);
    if (!in->unread.size) return false;
    uint64_t shared = take_number(&in->unread), left = take_number(&in->unread);
    in->key.size = smaller(shared, in->key.size);
    for (int i = 0; i < shape.sums + shape.maxima; i++) in->values[i] = take_number(&in->unread);
    while (left && (in->unread.size || in->offset < in->end)) {
        if (!in->unread.size) refill(s, in);
        tb_bytes piece = take_bytes(&in->unread, left);
        key_bytes(&in->key, piece);
        left -= piece.size;
    }
    return true;
}

static void free_reader(run_reader *in) {
    free(in->key.data);
    free(in);
}

/* Moves a reader to its next row, and puts it in its place among the others. */
static void advance(run_merge *merge, run_reader *in, row_shape shape) {
    if (!read_row(merge->spilled, in, shape)) {
        free_reader(in);
        return;
    }
    /* The first probe is the smallest: runs of nearly sorted rows hardly overlap. */
    size_t low = 0, high = merge->count++, end = high;
    for (size_t probe = high - 1; low < high; probe = (low + high) / 2)
        if (bytes_compare(key_view(&merge->readers[probe]->key), key_view(&in->key)) < 0)
            high = probe;
        else
            low = probe + 1;
    memmove(merge->readers + low + 1, merge->readers + low, (end - low) * sizeof(run_reader *));
    merge->readers[low] = in;
}

static run_merge *merge_from(run_set *s, size_t first_run, unsigned section) {
    run_merge *merge = tool_need(calloc(1, sizeof *merge));
    merge->spilled = s;
    merge->readers = tool_need(calloc(s->run_count + 1, sizeof(run_reader *)));
    for (size_t i = first_run; i < s->run_count; i++) {
        run_reader *in = tool_need(calloc(1, sizeof *in));
        in->offset = s->runs[i].starts[section];
        in->end = s->runs[i].starts[section + 1];
        in->unread.data = in->buffer;
        advance(merge, in, s->shapes[section]);
    }
    return merge;
}

run_merge *runs_merge_open(run_set *s, unsigned section) {
    return merge_from(s, 0, section);
}

const row *runs_merge_next(run_merge *merge) {
    if (!merge->count) return NULL;
    key_replace(&merge->key, key_view(&merge->readers[merge->count - 1]->key));
    merge->row = (row){.key = key_view(&merge->key)};
    row_shape shape = merge->spilled->shapes[(unsigned char)*merge->key.data];
    do {
        run_reader *in = merge->readers[--merge->count];
        row_combine(shape, merge->row.values, in->values);
        advance(merge, in, shape);
    } while (merge->count &&
             !bytes_compare(key_view(&merge->readers[merge->count - 1]->key), merge->row.key));
    return &merge->row;
}

void runs_merge_close(run_merge *merge) {
    while (merge->count) free_reader(merge->readers[--merge->count]);
    free(merge->readers);
    free(merge->key.data);
    free(merge);
}

static void add_run(run_set *s, unsigned level) {
    start_sections(s, TABLE_SECTIONS);
    write_pending(s);
    s->current.level = level;
    s->runs = array_grown(s->runs, &s->run_capacity, s->run_count + 1, sizeof *s->runs);
    s->runs[s->run_count++] = s->current;
    s->sections_started = 0;
    s->previous.size = 0;
}

static void merge_last_runs(run_set *s) {
    size_t first = s->run_count - FAN_IN;
    uint64_t from = s->runs[first].starts[0], to = s->file.size;
    for (unsigned section = 0; section < TABLE_SECTIONS; section++) {
        run_merge *merge = merge_from(s, first, section);
        for (const row *r; (r = runs_merge_next(merge));) runs_write(s, r);
        runs_merge_close(merge);
    }
    s->run_count = first;
    add_run(s, s->runs[first].level + 1);
    /* Where the file system cannot do this, the space comes back at the end. */
    fallocate(s->file.descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)from,
              (off_t)(to - from));
}

void runs_end_run(run_set *s) {
    add_run(s, 0);
    while (s->run_count >= FAN_IN &&
           s->runs[s->run_count - FAN_IN].level == s->runs[s->run_count - 1].level)
        merge_last_runs(s);
}
