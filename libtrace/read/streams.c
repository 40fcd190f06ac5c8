#include "read/streams.h"

#include <stdio.h>
#include <xxhash.h>

#include "read/tables.h"

struct streams {
    map properties; /* from a hash of owner and key to the latest id */
    map states;
    ARRAY_OF(void *) owned;
    uint64_t seed;
};

static uint64_t property_hash(const trace *source, uint32_t process, uint32_t stream,
                              const char *key) {
    uint64_t owner = (uint64_t)process << 32 | stream;
    return XXH3_64bits_withSeed(key, strlen(key),
                                XXH3_64bits_withSeed(&owner, sizeof owner, source->streams->seed));
}

/* A property of a stream is found by the stream alone. */
static void add_property(void *context, const tb_definition *definition) {
    trace *source = context;
    if (!definition) return;
    const tb_property *own = &definition->property;
    map_put(source->memory, &source->streams->properties,
            property_hash(source, own->stream ? 0 : own->process, own->stream, own->key),
            definition->id);
}

static bool load(trace *source) {
    if (source->streams) return true;
    if (!(source->streams = budget_take(source->memory, sizeof *source->streams))) return false;
    source->streams->seed = os_random();
    section_each(source, TB_SECTION_PROPERTIES, add_property, source);
    return true;
}

const char *trace_property(trace *source, uint32_t process, uint32_t stream, const char *key) {
    if (!load(source)) return NULL;
    uint64_t id = map_get(&source->streams->properties,
                          property_hash(source, stream ? 0 : process, stream, key));
    tb_definition found;
    return trace_lookup(source, TB_SECTION_PROPERTIES, (uint32_t)id, &found) ? found.property.value
                                                                             : NULL;
}

static const char *inherited_property(trace *source, uint32_t process, const char *key) {
    const char *own = process ? trace_property(source, process, 0, key) : NULL;
    return own ? own : trace_property(source, 0, 0, key);
}

static int64_t parse_rank(const char *text) {
    enum { MOST_DIGITS = 18 };
    size_t digits = text ? strspn(text, "0123456789") : 0;
    return digits && digits <= MOST_DIGITS && !text[digits] ? strtoll(text, NULL, 10) : -1;
}

static const char *either(const char *first, const char *second) {
    return first ? first : second;
}

/* Its text is in the table cache, or in `placeholder`. */
static tb_stream_info describe(trace *source, uint32_t id, char *placeholder, size_t size) {
    tb_stream_info info = {source->file, source->file->index, id, .process_name = "", .host = ""};
    tb_definition found;
    if (trace_lookup_used(source, TB_SECTION_STREAMS, id, &found)) {
        info.name = found.stream.name;
        info.process = found.stream.process;
        info.thread = found.stream.thread;
        info.flags = found.stream.flags;
    } else {
        snprintf(placeholder, size, "<lost stream %u>", id);
        info.name = placeholder;
    }
    if (trace_lookup_used(source, TB_SECTION_PROCESSES, info.process, &found)) {
        info.pid = found.process.pid;
        info.process_name =
            either(trace_property(source, info.process, 0, "name"), found.process.name);
    }
    if (trace_lookup(source, TB_SECTION_HEADER, 1, &found)) info.host = found.header.host;
    info.name = either(trace_property(source, 0, id, "name"), info.name);
    info.host = either(inherited_property(source, info.process, "host"), info.host);
    info.rank = parse_rank(inherited_property(source, info.process, "rank"));
    return info;
}

stream_state *stream_state_of(trace *source, uint32_t id) {
    if (!id || !load(source)) return NULL;
    struct streams *all = source->streams;
    uint64_t known = map_get(&all->states, id);
    if (known) return all->owned.items[known - 1];
    char placeholder[32];
    tb_stream_info info = describe(source, id, placeholder, sizeof placeholder);
    const char **texts[] = {&info.name, &info.process_name, &info.host};
    size_t size = sizeof(stream_state);
    for (size_t i = 0; i < COUNT_OF(texts); i++) size += strlen(*texts[i]) + 1;
    stream_state *state = budget_take(source->memory, size);
    if (!state || !ARRAY_PUSH(source->memory, &all->owned, state))
        return budget_give(source->memory, state), NULL;
    char *room = (char *)(state + 1);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        size_t length = strlen(*texts[i]) + 1;
        *texts[i] = memcpy(room, *texts[i], length);
        room += length;
    }
    state->info = info;
    return map_put(source->memory, &all->states, id, all->owned.count) ? state : NULL;
}

void streams_free(trace *source) {
    struct streams *all = source->streams;
    if (!all) return;
    for (size_t i = 0; i < all->owned.count; i++) budget_give(source->memory, all->owned.items[i]);
    ARRAY_FREE(source->memory, &all->owned);
    map_free(source->memory, &all->states);
    map_free(source->memory, &all->properties);
    budget_give(source->memory, all);
}
