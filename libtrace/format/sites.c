#include "format/sites.h"

#include "format/directory.h"

static void encode_site(site_encoder *sites, sink *out, const record *event) {
    uint16_t *known = &sites->layout_of[event->type];
    const layout *fields = event->fields;
    sink_varint(out, (*known ? *known - 1U : sites->layout_count) * LABEL_KINDS + event->labelled);
    if (!*known) {
        sites->layouts[sites->layout_count] = *fields;
        *known = (uint16_t)++sites->layout_count;
        sites->kinds |= 1U << fields->kind;
        sink_varint(out, event->type);
        sink_varint(out, fields->kind);
        sink_sized(out, cursor_over(fields->types, fields->count));
    }
    label_encode(out, &sites->labels, event->labelled, event->label);
}

static bool layouts_agree(const layout *a, const layout *b) {
    return a->packed[0] == b->packed[0] && a->packed[1] == b->packed[1];
}

int site_token(site_encoder *sites, sink *out, const record *event) {
    uint16_t known = sites->layout_of[event->type];
    if (known && !layouts_agree(&sites->layouts[known - 1], event->fields)) return -1;
    size_t i = spread(event->label + ((uint64_t)event->type << 40), SITE_TABLE_BITS);
    for (; sites->table[i]; i = (i + 1) % COUNT_OF(sites->table)) {
        const site_key *key = &sites->keys[sites->table[i] - 1];
        if (key->label == event->label && key->type == event->type &&
            key->labelled == event->labelled)
            return sites->table[i] - 1;
    }
    encode_site(sites, out, event);
    sites->keys[sites->count] =
        (site_key){event->label, (uint16_t)event->type, (uint16_t)event->labelled,
                   (uint16_t)sites->value_count, (uint16_t)i};
    for (size_t field = 0; field < event->fields->count; field++)
        sites->last_values[sites->value_count++] = 0;
    sites->table[i] = (uint16_t)++sites->count;
    return sites->table[i] - 1;
}

void site_encoder_reset(site_encoder *sites) {
    for (size_t i = 0; i < sites->count; i++) {
        sites->table[sites->keys[i].position] = 0;
        sites->layout_of[sites->keys[i].type] = 0;
    }
    sites->count = sites->layout_count = sites->value_count = sites->kinds = 0;
    sites->labels = (label_history){0};
}

void label_decode(cursor *in, label_history *history, uint64_t kind, tb_name *name,
                  uint64_t *code) {
    uint64_t label = kind == LABEL_NONE ? 0 : cursor_delta(in, history->last[kind]);
    history->last[kind] = label;
    cursor_require(in, kind != LABEL_NAME || label <= UINT32_MAX);
    *name = kind == LABEL_NAME ? (tb_name)label : 0;
    *code = kind == LABEL_FRAME ? label : 0;
}

static tb_site decode_layout(cursor *in) {
    tb_site site = {.type = cursor_u32(in, TYPE_SLOTS - 1)};
    site.kind = cursor_u32(in, KIND_SLOTS - 1);
    cursor types = cursor_child(in, cursor_at_most(in, TB_MAX_FIELDS));
    site.field_types = types.at;
    site.field_count = (uint32_t)cursor_left(&types);
    layout fields = {.kind = (uint8_t)site.kind, .count = (uint8_t)site.field_count};
    memcpy(fields.types, types.at, site.field_count);
    bool built_in = site.type == site.kind &&
                    (site.kind > LAST_KIND || fields.count == kind_layouts[site.kind].count);
    cursor_require(in, layout_is_valid(&fields) && (built_in || site.type >= KIND_SLOTS));
    return site;
}

bool sites_decode(site_decoder *decoded, budget *memory, cursor *in) {
    label_history labels = {0};
    decoded->sites.count = decoded->layouts.count = decoded->kinds = 0;
    while (cursor_left(in) && decoded->sites.count < MAX_BLOCK_SITES) {
        uint64_t code = cursor_at_most(in, decoded->layouts.count * LABEL_KINDS + LABEL_FRAME);
        if (code / LABEL_KINDS == decoded->layouts.count &&
            !ARRAY_PUSH(memory, &decoded->layouts, decode_layout(in)))
            return false;
        tb_site site = decoded->layouts.items[code / LABEL_KINDS];
        label_decode(in, &labels, code % LABEL_KINDS, &site.name, &site.frame);
        decoded->kinds |= 1U << site.kind;
        if (!ARRAY_PUSH(memory, &decoded->sites, site)) return false;
    }
    return cursor_finished(in);
}
