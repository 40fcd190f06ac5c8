#include "formats/otf2/placeholders.h"

enum { ASSUMED_TICKS = 1000000000 };

typedef struct {
    otf2_kind kind;
    uint64_t id;
    uint8_t detail;
    char name[];
} placeholder;

/* What follows a definition's id: N its name, D the detail, G an empty group, U undefined, a digit
 * that byte. */
static const struct {
    uint8_t type;
    const char *fields;
} recipes[KIND_COUNT] = {
    [KIND_ATTRIBUTE] = {11, "NDN"},       [KIND_REGION] = {15, "NN0U00N000"},
    [KIND_GROUP] = {18, "N00D00"},        [KIND_COMM] = {22, "NGU0"},
    [KIND_PARAMETER] = {23, "ND"},        [KIND_RMA_WINDOW] = {24, "NU0"},
    [KIND_SOURCE] = {33, "N0"},           [KIND_INTERRUPT] = {36, "N0100"},
    [KIND_IO_FILE] = {38, "NU"},          [KIND_IO_HANDLE] = {40, "NUU0UU"},
    [KIND_LOCATION_GROUP] = {13, "N1UU"}, [KIND_METRIC_MEMBER] = {19, "NN00410N"}};

static void note_ids(void *context, const otf2_record *record) {
    otf2_globals *globals = context;
    otf2_fields fields = otf2_fields_of(record->body, otf2_definition_types[record->type].layout);
    for (otf2_field field; otf2_next_field(&fields, &field);)
        if (field.type == TB_NAME && field.value.u < UINT32_MAX / 4 * 3 &&
            field.value.u >= globals->next_id[field.kind])
            globals->next_id[field.kind] = field.value.u + 1;
}

void otf2_globals_begin(otf2_globals *globals, otf2_scope *scope) {
    globals->scope = scope;
    globals->made_up = globals->redefined =
        (store){.pass = scope->archive->pass, .contents = "placeholders"};
    globals->first_time = UINT64_MAX;
    otf2_walk_definitions(scope->archive, NULL, note_ids, globals);
}

static uint64_t fresh_id(otf2_globals *globals, otf2_kind kind) {
    while (otf2_lookup(globals->scope->archive, kind, globals->next_id[kind]))
        globals->next_id[kind]++;
    return globals->next_id[kind]++;
}

uint64_t otf2_stand_in(otf2_globals *globals, const otf2_reference *reference, uint8_t detail) {
    char text[LONGEST_PLACEHOLDER];
    tb_bytes name = otf2_placeholder(globals->scope, reference, text);
    uint64_t key = id_of_bytes(detail, name.data, name.size);
    placeholder *made = store_find(&globals->made_up, key);
    if (made) return made->id;
    if (!(made = store_add(&globals->made_up, key, sizeof *made + name.size + 1))) return 0;
    *made = (placeholder){reference->kind, fresh_id(globals, reference->kind), detail};
    memcpy(made->name, name.data, name.size);
    return made->id;
}

static uint64_t put_string(otf2_globals *globals, uint64_t id, const char *text) {
    body_compressed(&globals->body, id);
    body_text(&globals->body, text_bytes(text));
    otf2_put_body(&globals->file, DEFINE_STRING, &globals->body);
    return id;
}

static uint64_t put_by_recipe(otf2_globals *globals, otf2_kind kind, uint64_t id, uint64_t name,
                              uint8_t detail) {
    otf2_body *body = &globals->body;
    if (kind == KIND_COMM && !globals->empty_group) {
        put_by_recipe(globals, KIND_GROUP, fresh_id(globals, KIND_GROUP), name, GROUP_OF_LOCATIONS);
        globals->empty_group =
            put_by_recipe(globals, KIND_GROUP, fresh_id(globals, KIND_GROUP), name, GROUP_OF_RANKS);
    }
    body_compressed(body, id);
    for (const char *code = recipes[kind].fields; *code; code++)
        if (strchr("NGU", *code))
            body_compressed(body, *code == 'N'   ? name
                                  : *code == 'G' ? globals->empty_group
                                                 : OTF2_UNDEFINED);
        else
            body_plain(body, *code == 'D' ? detail : (uint8_t)(*code - '0'), 1);
    otf2_put_body(&globals->file, recipes[kind].type, body);
    return id;
}

static void put_metric(otf2_globals *globals, const placeholder *made, uint64_t name) {
    uint64_t member =
        put_by_recipe(globals, KIND_METRIC_MEMBER, fresh_id(globals, KIND_METRIC_MEMBER), name, 0);
    body_compressed(&globals->body, made->id);
    body_plain(&globals->body, made->detail, 1);
    for (size_t i = 0; i < made->detail; i++) body_compressed(&globals->body, member);
    body_plain(&globals->body, 0, 2);
    otf2_put_body(&globals->file, DEFINE_METRIC_CLASS, &globals->body);
}

static void put_context(otf2_globals *globals, const placeholder *made, uint64_t name) {
    uint64_t region = put_by_recipe(globals, KIND_REGION, fresh_id(globals, KIND_REGION), name, 0);
    const uint64_t fields[] = {made->id, region, OTF2_UNDEFINED, OTF2_UNDEFINED};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        body_compressed(&globals->body, fields[i]);
    otf2_put_body(&globals->file, DEFINE_CONTEXT, &globals->body);
}

/* Kind by kind, so that the ids of each come in order. */
static void put_placeholders(otf2_globals *globals, otf2_kind kind) {
    for (size_t i = 0; i < globals->made_up.all.count; i++) {
        const placeholder *made = globals->made_up.all.items[i];
        if (made->kind != kind) continue;
        uint64_t name = put_string(
            globals, kind == KIND_STRING ? made->id : fresh_id(globals, KIND_STRING), made->name);
        if (kind == KIND_METRIC) put_metric(globals, made, name);
        if (kind == KIND_CONTEXT) put_context(globals, made, name);
        if (recipes[kind].fields) put_by_recipe(globals, kind, made->id, name, made->detail);
    }
}

/* A definition that survived may refer to some that did not. */
static void define_what_is_lost(otf2_globals *globals, const otf2_record *record) {
    otf2_fields fields = otf2_fields_of(record->body, otf2_definition_types[record->type].layout);
    for (otf2_field field; otf2_next_field(&fields, &field);) {
        if (field.type != TB_NAME || field.value.u == OTF2_UNDEFINED ||
            (field.kind != KIND_STRING && !recipes[field.kind].fields))
            continue;
        uint64_t id = field.value.u, key = otf2_key(field.kind, id);
        if (otf2_lookup(globals->scope->archive, field.kind, id) ||
            store_find(&globals->redefined, key) || !store_add(&globals->redefined, key, 1))
            continue;
        char text[LONGEST_PLACEHOLDER];
        otf2_placeholder(globals->scope, &(otf2_reference){.kind = field.kind, .global = id}, text);
        uint64_t name = put_string(
            globals, field.kind == KIND_STRING ? id : fresh_id(globals, KIND_STRING), text);
        if (field.kind != KIND_STRING) put_by_recipe(globals, field.kind, id, name, 0);
    }
}

static void put_location(otf2_globals *globals, const otf2_location *location, uint64_t name,
                         uint64_t type, uint64_t group) {
    body_compressed(&globals->body, location->id);
    body_compressed(&globals->body, name);
    body_plain(&globals->body, type, 1);
    body_compressed(&globals->body, location->found);
    body_compressed(&globals->body, group);
    otf2_put_body(&globals->file, DEFINE_LOCATION, &globals->body);
}

static void copy_definition(void *context, const otf2_record *record) {
    otf2_globals *globals = context;
    otf2_archive *archive = globals->scope->archive;
    const otf2_definition old = {record->type, record->body, 0};
    globals->body.big_endian = record->body.big_endian;
    if (archive->global != FILE_WHOLE) define_what_is_lost(globals, record);
    const otf2_location *location = record->type == DEFINE_LOCATION
                                        ? store_find(&archive->locations, otf2_number_at(&old, 0))
                                        : NULL;
    if (location)
        put_location(globals, location, otf2_number_at(&old, 1), otf2_number_at(&old, 2),
                     otf2_number_at(&old, 4));
    else if (record->type != DEFINE_CLOCK || archive->ticks_per_second)
        otf2_put_record(&globals->file, record->bytes, record->body.big_endian);
}

static void put_clock(otf2_globals *globals) {
    uint64_t start = globals->first_time <= globals->last_time ? globals->first_time : 0;
    const uint64_t fields[] = {ASSUMED_TICKS, start, globals->last_time - start, OTF2_UNDEFINED};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        body_compressed(&globals->body, fields[i]);
    otf2_put_body(&globals->file, DEFINE_CLOCK, &globals->body);
}

static void put_lost_locations(otf2_globals *globals) {
    const store *locations = &globals->scope->archive->locations;
    for (size_t i = 0; i < locations->all.count; i++) {
        const otf2_location *location = locations->all.items[i];
        char text[LONGEST_PLACEHOLDER];
        if (location->defined) continue;
        otf2_placeholder(globals->scope,
                         &(otf2_reference){.kind = KIND_LOCATION, .global = location->id}, text);
        uint64_t name = put_string(globals, fresh_id(globals, KIND_STRING), text);
        uint64_t group = put_by_recipe(globals, KIND_LOCATION_GROUP,
                                       fresh_id(globals, KIND_LOCATION_GROUP), name, 0);
        put_location(globals, location, name, LOCATION_CPU_THREAD, group);
    }
}

uint64_t otf2_globals_end(otf2_globals *globals, const char *path) {
    otf2_archive *archive = globals->scope->archive;
    otf2_create(&globals->file, archive->pass, path, MOST_CHUNK);
    otf2_walk_definitions(archive, NULL, copy_definition, globals);
    if (!archive->ticks_per_second) put_clock(globals);
    for (otf2_kind kind = 0; kind < KIND_COUNT; kind++) put_placeholders(globals, kind);
    put_lost_locations(globals);
    otf2_finish(&globals->file);
    store_clear(&globals->made_up);
    store_clear(&globals->redefined);
    free(globals->body.bytes.items);
    return globals->file.records;
}
