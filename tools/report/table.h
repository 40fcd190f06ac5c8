/* Rows of numbers under byte keys, in bounded memory. Rows with equal keys are combined, and what
 * does not fit goes to a temporary file. The first byte of a key is its section. */
#ifndef TOOLS_REPORT_TABLE_H
#define TOOLS_REPORT_TABLE_H

#include "containers/sorter.h"
#include "report/key.h"

enum { ROW_VALUES = 11 /* at most */ };

/* Of the rows in one section: so many values that add up, then so many of which the largest wins.
 */
typedef struct {
    uint8_t sums, maxima;
} row_shape;

typedef struct {
    tb_bytes key;
    const uint64_t *values;
    size_t width;
    sort_scan *scan;
} row;

static inline void row_combine(row_shape shape, uint64_t *into, const uint64_t *values) {
    for (unsigned i = 0; i < shape.sums; i++) *into++ += *values++;
    for (unsigned i = 0; i < shape.maxima; i++) into[i] = larger(into[i], values[i]);
}

/* The fields of a row's key, after the section. */
static inline tb_bytes row_fields(const row *r) {
    return (tb_bytes){r->key.data + 1, r->key.size - 1};
}

typedef struct table table;

table *table_new(const row_shape *shapes, size_t memory);
void table_free(table *t);
void table_add(table *t, tb_bytes row_key, const uint64_t *values);

/* Adds all rows of `other`, and frees it. */
void table_absorb(table *t, table *other);

/* The rows of a section in the order of their keys, then NULL. Each replaces the one before. To
 * end sooner, call rows_stop. Add no row meanwhile. */
row *first_row(table *t, unsigned section);
row *next_row(row *r);
void rows_stop(row *r); /* takes NULL */

#endif
