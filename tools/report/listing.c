#include "report/listing.h"

#include <inttypes.h>

#include "report/key.h"

uint64_t percent_of(double part, double whole) {
    double hundredths = part > 0 && whole > 0 ? part / whole * 10000 + 0.5 : 0;
    return hundredths < 1e18 ? (uint64_t)hundredths : UINT64_MAX;
}

static void put_plain_number(output *out, const cell *c) {
    if (c->type == CELL_PERCENT)
        put_format(out, "%" PRIu64 ".%02" PRIu64, c->value / 100, c->value % 100);
    else
        put_unsigned(out, c->value);
}

static void put_json_row(listing *l) {
    put(l->out, l->rows ? ",\n{" : "\n{");
    const char *separator = "\"";
    for (const cell *c = l->cells; c < l->cells + l->count; c++) {
        if (!c->name || c->absent) continue;
        put(l->out, separator);
        put(l->out, c->name);
        put(l->out, "\":");
        separator = ",\"";
        if (c->unknown) {
            put(l->out, "null");
        } else if (c->type == CELL_TEXT) {
            put_json(l->out, text_bytes(c->text));
        } else {
            const char *quote = c->type == CELL_TIME || c->type == CELL_WEIGHT ? "\"" : "";
            put(l->out, quote);
            put_plain_number(l->out, c);
            put(l->out, quote);
        }
    }
    put_char(l->out, '}');
}

/* A spreadsheet takes text after a ' as text, not as a formula. */
static void put_csv_text(output *out, const char *text) {
    char first = text[strspn(text, " ")];
    put(out, first && strchr("=+-@", first) ? "\"'" : "\"");
    while (*text) {
        size_t size = strcspn(text, "\"");
        put_text(out, (tb_bytes){text, size});
        text += size;
        if (*text) put(out, "\"\""), text++;
    }
    put_char(out, '"');
}

static void put_csv_row(listing *l, bool header) {
    const char *separator = "";
    for (const cell *c = l->cells; c < l->cells + l->count; c++) {
        if (!c->name) continue;
        put(l->out, separator);
        separator = ",";
        if (header) put(l->out, c->name);
        if (header || c->absent || c->unknown) continue;
        if (c->type == CELL_TEXT)
            put_csv_text(l->out, c->text);
        else
            put_plain_number(l->out, c);
    }
    put_char(l->out, '\n');
}

static size_t column_width(const cell *c) {
    size_t digits = 1;
    for (uint64_t rest = c->widest; rest >= 10; rest /= 10) digits++;
    const size_t widths[] = {[CELL_ID] = 5,
                             [CELL_COUNT] = digits + (digits - 1) / 3,
                             [CELL_WEIGHT] = digits + (digits - 1) / 3,
                             [CELL_BYTES] = sizeof "1023.9 MiB" - 1,
                             [CELL_TIME] = sizeof "999.99 ms" - 1,
                             [CELL_PERCENT] = sizeof "100.00%" - 1};
    return larger(widths[c->type], strlen(c->title));
}

static void put_table_number(output *out, const cell *c, bool header) {
    char *start = output_room(out, 128); /* so that it stays in the buffer, to be moved right */
    if (header || c->unknown) {
        put(out, header ? c->title : "-");
    } else if (c->type == CELL_ID || c->type == CELL_PERCENT) {
        put_plain_number(out, c);
        if (c->type == CELL_PERCENT) put_char(out, '%');
    } else {
        (c->type == CELL_TIME    ? put_duration
         : c->type == CELL_BYTES ? put_size
                                 : put_count)(out, c->value);
    }
    size_t size = (size_t)(out->buffer + out->used - start);
    size_t padding = larger(column_width(c), size) - size + 2;
    memmove(start + padding, start, size);
    memset(start, ' ', padding);
    out->used += padding;
}

/* Texts come last, where their length does no harm. */
static void put_table_row(listing *l, bool header) {
    for (int texts = 0; texts < 2; texts++)
        for (const cell *c = l->cells; c < l->cells + l->count; c++) {
            if (!c->title || c->absent || (c->type == CELL_TEXT) != texts) continue;
            if (!texts) {
                put_table_number(l->out, c, header);
            } else if (header || *c->text) {
                put(l->out, "  ");
                put_text(l->out, text_bytes(header ? c->title : c->text));
            }
        }
    put_char(l->out, '\n');
}

void listing_open(listing *l, const char *name) {
    if (l->format == FORMAT_JSON) put_format(l->out, ",\n\"%s\":[", name);
    if (l->format == FORMAT_CSV) put_csv_row(l, true);
    l->count = 0;
}

void listing_row(listing *l, const char *heading) {
    if (l->format == FORMAT_JSON) put_json_row(l);
    if (l->format == FORMAT_CSV) put_csv_row(l, false);
    if (l->format == FORMAT_TEXT && heading) {
        if (l->rows) put_char(l->out, '\n');
        put_text(l->out, text_bytes(heading));
        put_char(l->out, '\n');
        put_table_row(l, true);
    }
    if (l->format == FORMAT_TEXT) put_table_row(l, false);
    l->count = 0;
    l->rows++;
}

void listing_close(listing *l) {
    if (l->format == FORMAT_JSON) put_char(l->out, ']');
}
