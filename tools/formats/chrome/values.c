#include "formats/chrome/values.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_NUMBER = 400, REPLACEMENT_CHARACTER = 0xfffd };

static const char *skip_value(const char *at, const char *end) {
    const char *plain = *at == '"' ? json_skip_plain(at + 1) : at;
    if (*plain == '"') return plain + 1;
    json_scan scan = json_scan_of((tb_bytes){at, (size_t)(end - at)}, NULL);
    return json_value(&scan) == JSON_OK ? scan.at : NULL;
}

bool json_next_member(tb_bytes *rest, json_member *member) {
    if (!rest->size) return false;
    const char *end = rest->data + rest->size, *at = json_skip_space(rest->data);
    if (*at != '{' && *at != ',') return false;
    const char *key = json_skip_space(at + 1);
    if (*key == '}') return false;
    if (!(at = *key == '"' ? skip_value(key++, end) : strchr(key, '"') + 1)) return false;
    member->key = (tb_bytes){key, (size_t)(at - 1 - key)};
    const char *value = json_skip_space(json_skip_space(at) + 1);
    if (!(at = skip_value(value, end)) || at >= end) return false;
    member->value = (tb_bytes){value, (size_t)(at - value)};
    *rest = (tb_bytes){at, (size_t)(end - at)};
    return true;
}

tb_bytes json_member_of(tb_bytes object, const char *key) {
    for (json_member member; json_next_member(&object, &member);)
        if (bytes_are(member.key, key)) return member.value;
    return (tb_bytes){"", 0};
}

static unsigned digit_value(char digit) {
    return (unsigned)(isdigit((unsigned char)digit) ? digit - '0' : (digit | 0x20) - 'a' + 10);
}

static uint32_t code_unit(const char *escape) {
    uint32_t unit = 0;
    for (int i = 2; i < 6; i++) unit = unit << 4 | digit_value(escape[i]);
    return unit;
}

static uint32_t take_code_point(const char **at, const char *end) {
    uint32_t high = code_unit(*at);
    *at += 6;
    if (high >> 11 != 0xd800 >> 11) return high;
    uint32_t low = end - *at >= 6 && !memcmp(*at, "\\u", 2) ? code_unit(*at) : 0;
    if (high >= 0xdc00 || low >> 10 != 0xdc00 >> 10) return REPLACEMENT_CHARACTER;
    *at += 6;
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

static char *put_code_point(char *to, uint32_t point) {
    int more = (point > 0x7f) + (point > 0x7ff) + (point > 0xffff);
    *to++ = (char)((more ? 0xff80U >> more : 0) | point >> 6 * more);
    while (more--) *to++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    return to;
}

tb_bytes json_unescape(tb_bytes escaped, char *room) {
    static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";
    if (!memchr(escaped.data, '\\', escaped.size)) return escaped;
    char *to = room;
    for (const char *at = escaped.data, *end = at + escaped.size; at < end;) {
        if (*at != '\\' || end - at < 2) {
            *to++ = *at++;
        } else if (at[1] == 'u' && end - at >= 6) {
            to = put_code_point(to, take_code_point(&at, end));
        } else {
            const char *letter = strchr(letters, at[1]);
            *to++ = *(letter ? &controls[letter - letters] : &at[1]);
            at += 2;
        }
    }
    return (tb_bytes){room, (size_t)(to - room)};
}

static const char *after_digits(const char *at, const char *end) {
    while (at < end && isdigit((unsigned char)*at)) at++;
    return at;
}

tb_bytes json_without_zero_fraction(tb_bytes text) {
    const char *end = text.data + text.size, *point = after_digits(text.data, end);
    while (end > point && end[-1] == '0') end--;
    if (point > text.data && end == point + 1 && *point == '.')
        text.size = (size_t)(point - text.data);
    return text;
}

static bool add_exponent(tb_bytes text, int *power) {
    uint64_t size;
    if (text.size < 2 || (*text.data | 0x20) != 'e') return !text.size;
    size_t first = text.data[1] == '-' || text.data[1] == '+' ? 2 : 1;
    if (!json_unsigned((tb_bytes){text.data + first, text.size - first}, false, &size))
        return false;
    *power += (text.data[1] == '-' ? -1 : 1) * (int)(size < LONGEST_NUMBER ? size : LONGEST_NUMBER);
    return true;
}

bool json_scaled(tb_bytes number, int power, int64_t *value) {
    const char *end = number.data + number.size;
    const char *first = number.data + (number.size && *number.data == '-');
    const char *point = after_digits(first, end);
    const char *last = point < end && *point == '.' ? after_digits(point + 1, end) : point;
    if (point == first || !add_exponent((tb_bytes){last, (size_t)(end - last)}, &power))
        return false;
    int64_t whole = 0;
    ptrdiff_t places = point - first + power;
    const char *at = first;
    for (; places > 0; places--) {
        at += at == point && at < last;
        int digit = at < last ? *at++ - '0' : 0;
        if (__builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, digit, &whole))
            return false;
    }
    at += at == point && at < last;
    if (places == 0 && at < last && *at >= '5' && whole < INT64_MAX) whole++;
    *value = first > number.data ? -whole : whole;
    return true;
}

bool json_unsigned(tb_bytes number, bool hex, uint64_t *value) {
    hex = hex && number.size > 2 && memcmp(number.data, "0x", 2) == 0;
    *value = 0;
    for (size_t i = hex ? 2 : 0; i < number.size; i++) {
        unsigned char digit = (unsigned char)number.data[i];
        if (!(hex ? isxdigit(digit) : isdigit(digit)) ||
            __builtin_mul_overflow(*value, hex ? 16U : 10U, value) ||
            __builtin_add_overflow(*value, digit_value((char)digit), value))
            return false;
    }
    return number.size > 0;
}

tb_field_type json_number(tb_bytes text, tb_value *value) {
    char copy[LONGEST_NUMBER], *end;
    if (!text.size || text.size >= sizeof copy || *text.data == '"') return 0;
    if (json_unsigned(text, false, &value->u)) return value->i < 0 ? TB_UNSIGNED : TB_SIGNED;
    const char *last = text.data + text.size;
    if (after_digits(text.data + 1, last) == last && json_scaled(text, 0, &value->i))
        return TB_SIGNED;
    *(char *)mempcpy(copy, text.data, text.size) = '\0';
    value->f = strtod(copy, &end);
    return *end ? 0 : TB_FLOAT;
}
