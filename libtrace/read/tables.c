#include "read/tables.h"

#include "read/problems.h"
#include "read/walker.h"

enum {
    MISSES_BEFORE_LISTING_ALL = 32,
    USES_KEPT = 64, /* callers may hold text from so many lookups back */
    CACHE_SHARE = 4 /* of the budget; it takes more only while half of that is free */
};

typedef struct cached_table {
    uint64_t serial, position, last_use;
    uint32_t *starts; /* then the bytes */
    uint32_t first_id, count, size;
} cached_table;

static size_t footprint(const cached_table *table) {
    return table->count * sizeof *table->starts + table->size;
}

static bool unpack(trace *source, const frame *found, cached_table *table) {
    table_head head;
    if (!table_head_decode(found->payload, &head)) return false;
    *table = (cached_table){source->serial,
                            found->position,
                            0,
                            NULL,
                            head.first_id,
                            head.count,
                            (uint32_t)head.entries.size};
    if (!(table->starts = budget_take(source->memory, footprint(table)))) return false;
    if (table_decode(&source->owner->unpacking, found->header.codec, &head,
                     (uint8_t *)(table->starts + head.count), table->starts))
        return true;
    budget_give(source->memory, table->starts);
    return false;
}

static bool decode_entry(const cached_table *table, uint32_t section, uint32_t id,
                         tb_definition *definition, tb_field *fields) {
    cursor entry = table_entry((const uint8_t *)(table->starts + table->count), table->size,
                               table->starts[id - table->first_id]);
    return definition_decode(entry, section, id, definition, fields);
}

bool table_each(trace *source, const frame *found, definition_visitor *visit, void *context) {
    cached_table table;
    if (!unpack(source, found, &table)) return false;
    for (uint32_t i = 0; visit && i < table.count; i++) {
        tb_definition definition;
        tb_field fields[TB_MAX_FIELDS];
        bool valid =
            decode_entry(&table, found->header.section, table.first_id + i, &definition, fields);
        visit(context, valid ? &definition : NULL);
    }
    budget_give(source->memory, table.starts);
    return true;
}

table_ref table_ref_of(const frame *table) {
    table_head head;
    table_head_decode(table->payload, &head);
    return (table_ref){head.first_id, head.count, table->position, 0, table->header.section, 1, 0};
}

static int by_section_and_id(const void *left, const void *right) {
    const table_ref *a = left, *b = right;
    int order = compare_numbers((uint64_t)a->section << 32 | a->first_id,
                                (uint64_t)b->section << 32 | b->first_id);
    return order ? order : compare_numbers(a->position, b->position);
}

/* Tables overlap only as whole copies; of others, the first stands. */
void table_refs_sort(table_refs *refs) {
    ARRAY_SORT(refs, by_section_and_id);
    size_t kept = 0;
    for (size_t i = 0; i < refs->count; i++) {
        table_ref *own = &refs->items[i], *last = kept ? &refs->items[kept - 1] : NULL;
        if (last && last->section == own->section && own->first_id - last->first_id < last->count)
            last->copies = 2,
            last->cached_at |= last->position == own->position ? own->cached_at : 0;
        else
            refs->items[kept++] = *own;
    }
    refs->count = kept;
}

void each_lost_definition(const trace *source,
                          void (*visit)(void *context, uint32_t section, tb_range ids,
                                        uint64_t position),
                          void *context) {
    const table_refs *refs = &source->audited_tables;
    size_t i = 0;
    for (uint32_t section = 1; section <= LAST_DEFINITION_SECTION; section++) {
        uint64_t next = 1, highest = source->account.highest[section];
        for (; i < refs->count && refs->items[i].section == section; i++) {
            const table_ref *own = &refs->items[i];
            if (own->first_id > next)
                visit(context, section, (tb_range){next, own->first_id - 1}, TB_UNKNOWN);
            if (own->bad_entries)
                visit(context, section, (tb_range){1, own->bad_entries}, own->position);
            next = (uint64_t)own->first_id + own->count;
        }
        if (highest >= next) visit(context, section, (tb_range){next, highest}, TB_UNKNOWN);
    }
}

typedef struct {
    uint32_t section, id; /* 0 for all */
} table_query;

static bool may_hold(void *context, const index_entry *entry) {
    const table_query *query = context;
    const tb_range *ids = &entry->contents.ranges[query->section];
    return summary_has(&entry->contents, query->section) &&
           (!query->id || (query->id >= ids->first && query->id <= ids->last));
}

static void forget_if_stale(trace *source, uint32_t section) {
    if (source->sections[section].generation == source->generation) return;
    source->sections[section].generation = source->generation;
    source->sections[section].refs.count = 0;
    source->sections[section].complete = false;
}

/* Lists the tables that hold `id`, or all for 0. */
static void list_tables(trace *source, uint32_t section, uint32_t id) {
    table_refs *refs = &source->sections[section].refs;
    do {
        forget_if_stale(source, section);
        if (source->sections[section].complete) return;
        walker walk = {
            .view.source = source, .wanted = may_hold, .context = &(table_query){section, id}};
        for (frame found; walker_next(&walk, &found);) {
            if (found.header.section != section) continue;
            table_ref own = table_ref_of(&found);
            if (!ARRAY_PUSH(source->memory, refs, own) || id - own.first_id < own.count) break;
        }
        walker_free(&walk);
    } while (source->sections[section].generation != source->generation);
    table_refs_sort(refs);
    source->sections[section].complete = !id;
}

/* The first table that holds `id` or a higher one, among those listed. */
static table_ref *table_from(trace *source, uint32_t section, uint32_t id) {
    forget_if_stale(source, section);
    const table_refs *refs = &source->sections[section].refs;
    size_t low = 0;
    for (size_t high = refs->count; low < high;) {
        const table_ref *middle = &refs->items[(low + high) / 2];
        if (middle->first_id + (middle->count - 1) < id)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return low < refs->count ? &refs->items[low] : NULL;
}

static void evict(shelf *owner, cached_table *table) {
    if (table->starts) owner->table_bytes -= footprint(table);
    budget_give(&owner->memory, table->starts);
    *table = (cached_table){0};
}

/* A free place in the cache, after making room in it. */
static cached_table *cache_place(shelf *owner) {
    cached_table *place = NULL;
    for (size_t tries = lesser(owner->tables.count, 2 * USES_KEPT); tries--;) {
        bool crowded = owner->table_bytes > owner->memory.limit / CACHE_SHARE &&
                       owner->memory.used > owner->memory.limit / 2;
        if (place && !crowded) break;
        cached_table *table = &owner->tables.items[owner->table_hand++ % owner->tables.count];
        if (crowded && table->last_use + USES_KEPT < owner->table_uses) evict(owner, table);
        if (!table->starts) place = table;
    }
    if (place || !ARRAY_PUSH(&owner->memory, &owner->tables, (cached_table){0})) return place;
    return &owner->tables.items[owner->tables.count - 1];
}

static cached_table *cached(const trace *source, const table_ref *ref) {
    const shelf *owner = source->owner;
    if (ref->cached_at >= owner->tables.count) return NULL;
    cached_table *table = &owner->tables.items[ref->cached_at];
    return table->serial == source->serial && table->position == ref->position ? table : NULL;
}

static bool is_listed_table(const frame *found, const table_ref *ref) {
    table_head head;
    return found->header.section == ref->section && table_head_decode(found->payload, &head) &&
           head.first_id == ref->first_id && head.count == ref->count;
}

static cached_table *page_in(trace *source, table_ref *ref) {
    shelf *owner = source->owner;
    cached_table *table = cached(source, ref), unpacked;
    if (!table && (table = cache_place(owner))) {
        window view = {.source = source};
        frame found;
        bool decoded = window_frame(&view, ref->position, &found) && is_listed_table(&found, ref) &&
                       unpack(source, &found, &unpacked);
        window_free(&view);
        if (!decoded) return NULL;
        *table = unpacked;
        owner->table_bytes += footprint(table);
        ref->cached_at = (uint32_t)(table - owner->tables.items);
    }
    if (table) table->last_use = ++owner->table_uses;
    return table;
}

bool trace_lookup(trace *source, uint32_t section, uint32_t id, tb_definition *definition) {
    if (!id || !is_definition_section(section)) return false;
    table_ref *ref = table_from(source, section, id);
    if (!ref || ref->first_id > id) {
        bool often = source->sections[section].misses++ >= MISSES_BEFORE_LISTING_ALL;
        list_tables(source, section, often ? 0 : id);
        if (!(ref = table_from(source, section, id)) || ref->first_id > id) return false;
    }
    const cached_table *table = page_in(source, ref);
    if (!table) /* a scan leaves this copy out, and finds the other */
        return trace_distrust(source, SURVEY_DECODED, ref->position) &&
               trace_lookup(source, section, id, definition);
    tb_field *fields = section == TB_SECTION_SCHEMAS ? shelf_scratch(source->owner)->fields : NULL;
    return decode_entry(table, section, id, definition, fields);
}

bool trace_lookup_used(trace *source, uint32_t section, uint32_t id, tb_definition *definition) {
    if (trace_lookup(source, section, id, definition)) return true;
    if (id) tell_lookup_failed(source, section, id);
    return false;
}

bool trace_lookup_next(trace *source, uint32_t section, uint32_t id, tb_definition *definition) {
    while (is_definition_section(section) && id < UINT32_MAX && trace_is_readable(source)) {
        list_tables(source, section, 0);
        const table_ref *ref = table_from(source, section, ++id);
        uint32_t next = ref ? (uint32_t)greater(id, ref->first_id) : 0;
        if (next ? next > id : id <= source->account.highest[section])
            tell_lookup_failed(source, section, id);
        if (!next) break;
        if (trace_lookup_used(source, section, id = next, definition)) return true;
    }
    return false;
}

void section_each(trace *source, uint32_t section, definition_visitor *visit, void *context) {
    window view = {.source = source};
    for (uint64_t id = 1; id <= UINT32_MAX && trace_is_readable(source);) {
        list_tables(source, section, 0);
        const table_ref *listed = table_from(source, section, (uint32_t)id);
        if (listed ? listed->first_id > id : id <= source->account.highest[section])
            tell_lookup_failed(source, section, (uint32_t)id);
        if (!listed) break;
        table_ref ref = *listed;
        frame found;
        if ((window_frame(&view, ref.position, &found) && is_listed_table(&found, &ref) &&
             table_each(source, &found, visit, context)) ||
            !trace_distrust(source, SURVEY_DECODED, ref.position))
            id = (uint64_t)ref.first_id + ref.count;
    }
    window_free(&view);
}

void tables_free(trace *source) {
    for (size_t section = 0; section < SECTION_SLOTS; section++) {
        table_refs *refs = &source->sections[section].refs;
        for (size_t i = 0; i < refs->count; i++) {
            cached_table *table = cached(source, &refs->items[i]);
            if (table) evict(source->owner, table);
        }
        ARRAY_FREE(source->memory, refs);
    }
}

void table_cache_free(shelf *owner) {
    for (size_t i = 0; i < owner->tables.count; i++) evict(owner, &owner->tables.items[i]);
    ARRAY_FREE(&owner->memory, &owner->tables);
}
