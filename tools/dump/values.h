/* Named values, as text or as members of a JSON object. */
#ifndef TOOLS_DUMP_VALUES_H
#define TOOLS_DUMP_VALUES_H

#include "cli/output.h"

typedef struct {
    output *out;
    bool json;
    tb_file *file;
    uint32_t process; /* with `time`, what addresses in stacks are resolved by */
    uint64_t time;
} value_printer;

/* " name=value", or "name":value without a comma. */
void put_field(const value_printer *to, tb_field field, const tb_value *value);

/* The text of a name or a frame, escaped; in JSON, quoted. */
void put_label(const value_printer *to, tb_name name, uint64_t frame);

void put_address(output *out, uint64_t address);

#endif
