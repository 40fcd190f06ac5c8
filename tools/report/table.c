#include "report/table.h"

struct table {
    const row_shape *shapes;
    sorter *rows;
};

struct table_scan {
    sort_scan *records;
    row row;
};

static void combine(const void *shapes, const sort_record *into, const uint64_t *values) {
    row_combine(((const row_shape *)shapes)[*(const uint8_t *)into->words], record_data(into),
                values);
}

table *table_new(const row_shape *shapes, size_t memory) {
    table *t = tool_need(malloc(sizeof *t));
    *t = (table){shapes, sorter_new_combining(memory, combine, shapes)};
    return t;
}

void table_free(table *t) {
    if (t) sorter_free(t->rows);
    free(t);
}

void table_add(table *t, tb_bytes row_key, const uint64_t *values) {
    row_shape shape = t->shapes[(uint8_t)*row_key.data];
    sorter_combine(t->rows, row_key, values, ((size_t)shape.sums + shape.maxima) * sizeof *values);
}

table_scan *table_scan_open(table *t, unsigned section) {
    table_scan *scan = tool_need(malloc(sizeof *scan));
    scan->records = sort_scan_open(t->rows, section);
    return scan;
}

const row *table_scan_next(table_scan *scan) {
    const sort_record *record = sort_scan_next(scan->records);
    if (!record) return NULL;
    scan->row = (row){record_key(record), record_data(record), whole_words(record->data_size)};
    return &scan->row;
}

void table_scan_close(table_scan *scan) {
    sort_scan_close(scan->records);
    free(scan);
}

void table_absorb(table *t, table *other) {
    for (unsigned section = 0; section < SORT_SECTIONS; section++) {
        table_scan *scan = table_scan_open(other, section);
        for (const row *r; (r = table_scan_next(scan));) table_add(t, r->key, r->values);
        table_scan_close(scan);
    }
    table_free(other);
}
