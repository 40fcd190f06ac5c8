/* Definitions, and the tables that hold them (spec/definitions.md). */
#ifndef FORMAT_DEFINITION_H
#define FORMAT_DEFINITION_H

#include "format/frame.h"
#include "format/part.h"

enum {
    MAX_DEFINITION = 63 << 10, /* bytes, encoded */
    MAX_TABLE = 128 << 10,     /* bytes, decoded */
    MAX_TABLE_ENTRIES = 8192,
    MAX_MEMBERS = 8
};

typedef enum {
    MEMBER_U32,
    MEMBER_U64,
    MEMBER_ADDRESS,
    MEMBER_TEXT,  /* const char * */
    MEMBER_BYTES, /* tb_bytes */
    MEMBER_FIELDS /* those of a tb_schema */
} member_type;

typedef struct {
    const char *name;
    member_type type;
    size_t offset;     /* in tb_definition */
    tb_section refers; /* whose id it is, or 0 */
} member;

/* The members of a definition section's entries, ending with a NULL name. */
const member *section_members(uint32_t section);
tb_value member_value(const member *which, const tb_definition *definition);

/* The sink fails if the definition breaks a rule of its section. */
void definition_encode(sink *out, const tb_definition *definition);

/* Text points into the cursor's bytes; a schema's fields go to `fields`. */
bool definition_decode(cursor in, uint32_t section, uint32_t id, tb_definition *definition,
                       tb_field fields[TB_MAX_FIELDS]);

/* Raises highest[section] to each id that the definition refers to. */
void definition_references(const tb_definition *definition, uint32_t highest[SECTION_SLOTS]);

typedef struct {
    uint32_t first_id, count;
    part entries;
} table_head;

/* `entries` is each encoded definition behind its length. */
void table_encode(packer *with, sink *out, uint32_t first_id, uint32_t count, cursor entries);
bool table_head_decode(cursor in, table_head *head);

/* Unpacks head.entries.size bytes to `bytes`, and notes where each of head.count entries starts. */
bool table_decode(unpacker *with, uint8_t codec, const table_head *head, uint8_t *bytes,
                  uint32_t *starts);

static inline cursor table_entry(const uint8_t *bytes, size_t size, uint32_t start) {
    cursor in = cursor_over(bytes + start, size - start);
    return cursor_sized(&in);
}

#endif
