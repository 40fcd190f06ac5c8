/* Definition files, and the global definitions in memory. */
#ifndef TOOLS_FORMATS_OTF2_DEFINITIONS_H
#define TOOLS_FORMATS_OTF2_DEFINITIONS_H

#include "formats/otf2/archive.h"

typedef struct {
    uint8_t type;
    byte_cursor body;
    tb_bytes bytes; /* with type and length */
} otf2_record;

typedef struct {
    file_state state;
    uint64_t records, size, first_damage;
} definition_walk;

/* Visits each intact record of a location's definitions or, without one, of the global ones. */
typedef void definition_visitor(void *context, const otf2_record *record);
definition_walk otf2_walk_definitions(otf2_archive *archive, const otf2_location *location,
                                      definition_visitor *visit, void *context);

typedef struct {
    uint8_t type;
    byte_cursor body;
    uint32_t imported; /* its id in the result, once it has one */
} otf2_definition;

/* Takes locations and the clock from them; for a repair or an import, keeps all that has an id. */
void otf2_read_global_definitions(otf2_archive *archive);

static inline uint64_t otf2_key(otf2_kind kind, uint64_t id) {
    return kind == KIND_LOCATION || id > UINT32_MAX ? id_of_pair(kind, id)
                                                    : (uint64_t)kind << 32 | id;
}

/* NULL if it is lost or was never defined. */
static inline otf2_definition *otf2_lookup(const otf2_archive *archive, otf2_kind kind,
                                           uint64_t id) {
    return store_find(&archive->definitions, otf2_key(kind, id));
}

/* Its fields from number `first` on; none if `definition` is NULL. */
otf2_fields otf2_fields_from(const otf2_definition *definition, size_t first);
uint64_t otf2_number_at(const otf2_definition *definition, size_t index);

/* The text of a string, or the name of another definition; `data` is NULL if there is none. */
tb_bytes otf2_name_of(const otf2_archive *archive, const otf2_definition *definition);

#endif
