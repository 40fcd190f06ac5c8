#include "report/table.h"

struct table {
    const row_shape *shapes;
    sorter *rows;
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

row *first_row(table *t, unsigned section) {
    row *r = tool_need(malloc(sizeof *r));
    r->scan = sort_scan_open(t->rows, section);
    return next_row(r);
}

row *next_row(row *r) {
    const sort_record *record = sort_scan_next(r->scan);
    if (!record) return rows_stop(r), NULL;
    *r = (row){record_key(record), record_data(record), whole_words(record->data_size), r->scan};
    return r;
}

void rows_stop(row *r) {
    if (r) sort_scan_close(r->scan);
    free(r);
}

void table_absorb(table *t, table *other) {
    for (unsigned section = 0; section < SORT_SECTIONS; section++)
        for (row *r = first_row(other, section); r; r = next_row(r))
            table_add(t, r->key, r->values);
    table_free(other);
}
