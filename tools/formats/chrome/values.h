/* Takes apart values that a scan has accepted. A value is its text; an absent one is empty. */
#ifndef TOOLS_FORMATS_CHROME_VALUES_H
#define TOOLS_FORMATS_CHROME_VALUES_H

#include "formats/chrome/syntax.h"

typedef struct {
    tb_bytes key; /* without its quotes */
    tb_bytes value;
} json_member;

/* Takes the first member off `rest`, which starts as an object. False if there is none. */
bool json_next_member(tb_bytes *rest, json_member *member);
tb_bytes json_member_of(tb_bytes object, const char *key);

static inline bool bytes_are(tb_bytes bytes, const char *text) {
    return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

/* A string without its quotes; any other value as it is. */
static inline tb_bytes json_unquoted(tb_bytes value) {
    return value.size && *value.data == '"' ? (tb_bytes){value.data + 1, value.size - 2} : value;
}

/* What the inside of a standard string stands for. `room` must hold `escaped.size` bytes. */
tb_bytes json_unescape(tb_bytes escaped, char *room);

/* A decimal number times 10^`power`, exact but for rounding to the nearest. False if it is no
 * number or does not fit. */
bool json_scaled(tb_bytes number, int power, int64_t *value);

/* "7.0" as "7"; any other text as it is. */
tb_bytes json_without_zero_fraction(tb_bytes text);

/* A number written in digits alone; `hex` also allows 0x. */
bool json_unsigned(tb_bytes number, bool hex, uint64_t *value);

/* The type that holds the value exactly: TB_SIGNED, TB_UNSIGNED, TB_FLOAT; 0 if no number. */
tb_field_type json_number(tb_bytes text, tb_value *value);

#endif
