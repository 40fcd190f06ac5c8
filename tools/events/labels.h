/* The names in one file as text, looked up once and kept in bounded memory. */
#ifndef TOOLS_EVENTS_LABELS_H
#define TOOLS_EVENTS_LABELS_H

#include <tracebook.h>

/* A span without a name, as when a drop or damage hid its enter. */
#define UNKNOWN_SPAN "<unknown>"

/* Valid until the next label is asked for. */
typedef struct {
    tb_bytes text;        /* a NUL follows it */
    uint64_t subject;     /* the name, frame or type */
    uint64_t from, until; /* the times for which it holds */
    uint32_t location;    /* of a frame that is bound */
    bool wanted;          /* it passes --name */
    uint32_t ids[2];      /* the sink's own numbers for it; 0 at first */
} label;

/* Valid as long as its `labels`. */
typedef struct {
    char *name;
    bool wanted; /* it passes --type */
    uint32_t id; /* the sink's */
    uint32_t field_count;
    char *fields[TB_MAX_FIELDS];
} type_label;

typedef struct labels labels;

/* `filters` gives the patterns for `wanted`. */
labels *labels_open(tb_file *file, const tb_reader_options *filters, size_t memory);
void labels_close(labels *known);

/* Discards every label, with the ids that the sink gave it. */
void labels_forget(labels *known);

label *label_of_name(labels *known, tb_name name);
label *label_of_frame(labels *known, uint32_t process, uint64_t time, uint64_t frame);
label *label_of_unnamed(labels *known, const tb_site *site, const tb_value *values);
type_label *label_of_type(labels *known, const tb_site *site);

#endif
