/* Stacks as profile formats want them: numbered source positions, inlined functions included. */
#ifndef TOOLS_EXPORT_FRAMES_H
#define TOOLS_EXPORT_FRAMES_H

#include "events/trace_event.h"
#include "export/dictionary.h"

typedef struct {
    tb_bytes function, file;
    uint32_t line;
} source_position;

typedef ARRAY_OF(uint32_t) number_list;

typedef struct {
    void *context;
    /* Writes the definition of a position, whose text is valid during the call. */
    void (*define)(void *context, uint32_t number, const source_position *position);
    dictionary positions;
    number_list stack;  /* the last answer, outermost first */
    number_list chains; /* where labels point: a count, then positions, innermost first */
} frame_table;

/* Numbers a position that has only a name. */
uint32_t frames_number(frame_table *table, tb_bytes function);

/* Fills `table->stack` for a sample, with at least one position. It uses the second id of labels.
 */
void frames_expand(frame_table *table, source_file *source, const trace_event *sample);

void frames_free(frame_table *table);

#endif
