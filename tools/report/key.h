/* Keys made of numbers and texts, which sort as bytes in the order of their fields. */
#ifndef TOOLS_REPORT_KEY_H
#define TOOLS_REPORT_KEY_H

#include <string.h>

#include "containers/array.h"
#include "containers/numbers.h"

/* Zeroed at first; free `data` at the end. */
typedef struct {
    char *data;
    size_t size, capacity;
} key;

void key_start(key *k, unsigned section);
void key_bytes(key *k, tb_bytes bytes);
void key_text(key *k, const char *text);
void key_number(key *k, uint64_t number);

static inline tb_bytes key_view(const key *k) {
    return (tb_bytes){k->data, k->size};
}

/* These take a field from the front of `rest`. Past its end they give "" and 0. */
const char *take_text(tb_bytes *rest);
uint64_t take_number(tb_bytes *rest);
tb_bytes take_bytes(tb_bytes *rest, uint64_t most);

/* What was taken from `whole` to leave `rest`. */
static inline tb_bytes taken(tb_bytes whole, tb_bytes rest) {
    return (tb_bytes){whole.data, whole.size - rest.size};
}

static inline int bytes_compare(tb_bytes a, tb_bytes b) {
    size_t shorter = a.size < b.size ? a.size : b.size;
    int order = shorter ? memcmp(a.data, b.data, shorter) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Makes `k` a copy of `bytes`, and tells whether that changed it. */
bool key_replace(key *k, tb_bytes bytes);

#endif
