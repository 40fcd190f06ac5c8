/* For importers whose events bring their own fields: an event is put together value by value, and
 * each distinct list of fields becomes a type. */
#ifndef TOOLS_FORMATS_DRAFT_H
#define TOOLS_FORMATS_DRAFT_H

#include "containers/id_map.h"
#include "formats/pass.h"

enum { MOST_FIELD_NAME = 255 };

typedef struct {
    format_pass *pass;
    id_map types;
    tb_kind kind;
    uint32_t kind_fields, count;
    size_t text_size;
    uint64_t shape; /* a hash of all that makes the type */
    tb_value values[TB_MAX_FIELDS];
    tb_field fields[TB_MAX_FIELDS];
    char names[TB_MAX_FIELDS][MOST_FIELD_NAME + 1];
    const char *type_name;
} event_draft;

/* `values` are the `count` that the kind starts with. A NULL `type_name` is the kind's name. */
void draft_begin(event_draft *draft, tb_kind kind, const char *type_name, const tb_value *values,
                 uint32_t count);

/* False, and nothing added, if the event has no room for it. Text must outlive the draft. */
bool draft_add(event_draft *draft, tb_bytes name, tb_field_type type, tb_value value);

/* To take back the fields that are added after a mark. */
typedef struct {
    uint32_t count;
    size_t text_size;
    uint64_t shape;
} draft_mark;

static inline draft_mark draft_mark_of(const event_draft *draft) {
    return (draft_mark){draft->count, draft->text_size, draft->shape};
}

static inline void draft_rewind(event_draft *draft, draft_mark mark) {
    draft->count = mark.count;
    draft->text_size = mark.text_size;
    draft->shape = mark.shape;
}

/* 0 if the type is new and there are `most` types already. */
tb_type draft_type(event_draft *draft, uint32_t most);

/* As draft_type with the file's limit; past that, the plain kind, and the fields are omitted. */
tb_type draft_type_or_kind(event_draft *draft);

void draft_free(event_draft *draft);

/* Says where the result comes from, and that it did not run on this host. */
void import_origin(format_pass *pass, const char *format_name);

/* 0 after a failure. */
uint32_t import_define(format_pass *pass, const tb_definition *definition);
uint32_t import_process(format_pass *pass, tb_process process);

/* Interns any bytes, cut to the longest string that a result holds. */
tb_name import_name(format_pass *pass, tb_bytes text);
void import_property(format_pass *pass, uint32_t process, uint32_t stream, const char *key,
                     tb_bytes value);

/* NULL after a failure, such as that of its process. */
tb_stream *import_stream(format_pass *pass, uint32_t process, uint64_t thread, const char *name);

/* Marks `lost` events (0: uncounted) between two times. The open spans end there, because nobody
 * knows which of them the later exits belong to. */
bool import_gap(format_pass *pass, tb_stream *stream, uint64_t from, uint64_t to, uint64_t lost);

#endif
