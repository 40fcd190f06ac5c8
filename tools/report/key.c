#include "report/key.h"

static inline char *extend(key *k, size_t size) {
    k->size += size;
    if (k->size > k->capacity) k->data = array_grown(k->data, &k->capacity, k->size, 1);
    return k->data + k->size - size;
}

void key_start(key *k, unsigned section) {
    k->size = 0;
    *extend(k, 1) = (char)section;
}

void key_bytes(key *k, tb_bytes bytes) {
    if (bytes.size) memcpy(extend(k, bytes.size), bytes.data, bytes.size);
}

void key_text(key *k, const char *text) {
    key_bytes(k, (tb_bytes){text, strlen(text) + 1});
}

/* The count of significant bytes, then those bytes from the highest down. */
void key_number(key *k, uint64_t number) {
    size_t size = number ? 8 - (size_t)__builtin_clzll(number) / 8 : 0;
    char *bytes = extend(k, size + 1);
    bytes[0] = (char)size;
    for (; size; size--, number >>= 8) bytes[size] = (char)number;
}

bool key_replace(key *k, tb_bytes bytes) {
    if (!bytes_compare(key_view(k), bytes)) return false;
    k->size = 0;
    key_bytes(k, bytes);
    return true;
}

tb_bytes take_bytes(tb_bytes *rest, uint64_t most) {
    tb_bytes front = {rest->data, smaller(most, rest->size)};
    if (front.size) *rest = (tb_bytes){rest->data + front.size, rest->size - front.size};
    return front;
}

const char *take_text(tb_bytes *rest) {
    const char *text = rest->data, *end = rest->size ? memchr(text, 0, rest->size) : NULL;
    return end ? take_bytes(rest, (size_t)(end + 1 - text)).data : "";
}

uint64_t take_number(tb_bytes *rest) {
    if (!rest->size) return 0;
    tb_bytes bytes = take_bytes(rest, (unsigned char)rest->data[0] + 1U);
    uint64_t number = 0;
    for (size_t i = 1; i < bytes.size; i++) number = number << 8 | (unsigned char)bytes.data[i];
    return number;
}
