/* Rows of cells, as an aligned table, a JSON array of objects, or CSV. */
#ifndef TOOLS_REPORT_LISTING_H
#define TOOLS_REPORT_LISTING_H

#include "cli/output.h"
#include "report/request.h"

typedef enum {
    CELL_TEXT,
    CELL_ID,
    CELL_COUNT,
    CELL_BYTES,
    CELL_TIME,   /* a string in JSON, which cannot hold 64 bits in a number */
    CELL_WEIGHT, /* likewise */
    CELL_PERCENT /* in hundredths */
} cell_type;

typedef struct {
    const char *name;  /* in JSON and CSV; NULL for a cell that is only in tables */
    const char *title; /* in tables; NULL for one that is not */
    cell_type type;
    uint64_t value;
    uint64_t widest; /* of the column's values in this table */
    const char *text;
    bool absent;  /* from this kind of row. Only CSV keeps its column. */
    bool unknown; /* null */
} cell;

enum { MOST_CELLS = 32 };

typedef struct {
    output *out;
    report_format format;
    cell cells[MOST_CELLS];
    size_t count;
    uint64_t rows;
} listing;

static inline void listing_add(listing *l, cell added) {
    l->cells[l->count++] = added;
}

/* Starts the list called `name`. The cells added so far give the CSV header, and are dropped. */
void listing_open(listing *l, const char *name);

/* Prints the cells as a row. A `heading` starts a new table under it. */
void listing_row(listing *l, const char *heading);
void listing_close(listing *l);

/* `part` as CELL_PERCENT of `whole`. */
uint64_t percent_of(double part, double whole);

#endif
