/* What one location's ids and times mean: its mapping tables and clock offsets. Where a table may
 * be lost, its ids resolve to placeholders, never to whatever global definition has that number. */
#ifndef TOOLS_FORMATS_OTF2_SCOPE_H
#define TOOLS_FORMATS_OTF2_SCOPE_H

#include "formats/otf2/definitions.h"

enum { LONGEST_PLACEHOLDER = 96 };

typedef struct {
    otf2_kind kind;
    uint64_t local, global;
    bool unmapped;               /* the table is lost, and `global` is just `local` */
    otf2_definition *definition; /* NULL if it takes a placeholder */
    /* For the repair or import to keep what it made of this; zero at first. */
    uint32_t output;
    bool known, other_side;
} otf2_reference;

typedef struct {
    uint64_t time;
    int64_t offset;
    double slope; /* up to the next one */
} clock_offset;

typedef struct {
    otf2_archive *archive;
    const otf2_location *location;
    uint32_t lost_kinds; /* bits 1 << otf2_kind */
    store tables, references;
    ARRAY_OF(clock_offset) offsets;
    size_t interval;
    struct {
        bool done, any_file, any_table;
    } survey; /* of all locations */
} otf2_scope;

otf2_scope otf2_scope_of(otf2_archive *archive);
void otf2_scope_free(otf2_scope *scope);

/* Reads the location's definitions, and tells what is wrong with them. */
void otf2_scope_enter(otf2_scope *scope, const otf2_location *location);

/* The same for the same id, until the next location. NULL after a failure. */
otf2_reference *otf2_refer(otf2_scope *scope, otf2_kind kind, uint64_t id);

/* "<region 3>", or "<region 3 of location 2>" if it is unmapped. */
tb_bytes otf2_placeholder(const otf2_scope *scope, const otf2_reference *reference,
                          char text[LONGEST_PLACEHOLDER]);

/* On the global clock. Times must come in order. */
uint64_t otf2_corrected(otf2_scope *scope, uint64_t time);

#endif
