#include "write/registry.h"

#include <errno.h>
#include <xxhash.h>

#include "base/error.h"

enum {
    PENDING_WORDS = LARGE_SLOT / WORD - SLOT_HEADER_WORDS,
    RECENT_BITS = 13,
    RECENT_WAYS = 4,
    MANY_DEFINITIONS = 32, /* their faults have cost as much as preparing all the sets */
    REPEAT_DISTANCE = 1 << 20,
    SHARED_SECTIONS = 1 << TB_SECTION_STRINGS | 1 << TB_SECTION_SCHEMAS | 1 << TB_SECTION_LOCATIONS,
    INHERITED_SECTIONS = SHARED_SECTIONS | 1 << TB_SECTION_PROCESSES | 1 << TB_SECTION_CLOCKS |
                         1 << TB_SECTION_MODULES
};

/* A definition is known by 96 bits of seeded hash, and 13 more that pick the set. */
typedef struct {
    uint64_t low;
    uint32_t high, id;
} recent;

struct registry_pages {
    uint64_t pending[PENDING_WORDS]; /* as in the journal, where the host could scribble on it */
    uint8_t encoded[MAX_DEFINITION];
    uint8_t entries[LARGE_SLOT + VARINT_MAX_SIZE];
    uint8_t table[FRAME_HEADER_SIZE + LARGE_SLOT + 8 * VARINT_MAX_SIZE];
    recent sets[1 << RECENT_BITS][RECENT_WAYS];
};

bool definition_is_open_to_callers(const tb_definition *definition, tb_error *error) {
    uint32_t section = definition ? definition->section : 0;
    if (!is_definition_section(section) || section == TB_SECTION_HEADER ||
        section == TB_SECTION_STREAMS || section == TB_SECTION_ENDS)
        return !fail(error, TB_INVALID, "section %u takes no definitions; see tb_define", section);
    return !definition->extensions ||
           !fail(error, TB_NEWER, "a definition is newer than libtracebook %s; upgrade it",
                 TB_VERSION);
}

tb_status registry_tell_failure(const registry *names, uint32_t section, tb_error *error) {
    const char *path = names->out->file->path, *name = tb_section_name(section);
    switch (names->failure) {
    case EINVAL:
        return fail(error, TB_INVALID,
                    "%s: an entry of %s has a wrong value, an id that does not exist, or over 60 "
                    "KiB of text; see tb_definition",
                    path, name);
    case ERANGE:
        return fail(error, TB_INVALID, "%s: section %s is full; start another file", path, name);
    case ECANCELED:
        return fail(error, TB_DROPPED,
                    "%s: it has reached its data limit, and takes no more %s; raise the limit",
                    path, name);
    default: return fail_system(error, names->failure, path, "add a definition");
    }
}

static int clear_pending(registry *names) {
    names->pending_words = names->pending_sections = 0;
    if (!names->journal) return 0;
    bool begun = slot_begin(names->journal, &names->journal->definitions, &(slot_start){0});
    names->commit = commit_empty(names->journal->definitions.seed);
    return begun ? 0 : ENOSPC;
}

int registry_start(registry *names) {
    names->hash_seed = os_random();
    names->memory.limit = SIZE_MAX;
    names->pages = os_pages(sizeof *names->pages);
    return names->pages ? clear_pending(names) : ENOMEM;
}

void registry_free(registry *names) {
    os_free_pages(names->pages, sizeof *names->pages);
    packer_free(&names->packing);
    ARRAY_FREE(&names->memory, &names->read_back);
}

static int append(registry *names, const frame *table, uint8_t flags) {
    uint64_t position = 0;
    if (!names->out->resumed) pthread_mutex_lock(&names->out->lock);
    int code = appender_copy(names->out, table, flags, &position);
    if (!names->out->resumed) pthread_mutex_unlock(&names->out->lock);
    if (!code && !(flags & FRAME_REPEAT) && table->header.section != TB_SECTION_ATTACHMENTS)
        names->unrepeated[names->tables_written++ % MOST_UNREPEATED] = position;
    return code;
}

/* Repeats each table that lies at least `distance` back, and as many more as make room. */
static int repeat_tables(registry *names, uint64_t distance) {
    int code = 0;
    while (!code && names->tables_repeated < names->tables_written) {
        uint64_t position = names->unrepeated[names->tables_repeated % MOST_UNREPEATED];
        bool crowded = names->tables_written - names->tables_repeated == MOST_UNREPEATED;
        if (!crowded && names->out->end - position < distance) break;
        frame table;
        code =
            frame_read_back(names->out->file, position, &names->memory, &names->read_back, &table);
        if (!code) code = append(names, &table, FRAME_REPEAT);
        if (code == EBADMSG) code = 0; /* damaged already; a check will tell */
        names->tables_repeated += !code;
    }
    return code;
}

static int append_first_copy(void *context, const frame *table) {
    int code = repeat_tables(context, REPEAT_DISTANCE);
    return code ? code : append(context, table, 0);
}

static cursor pending_of(const registry *names) {
    return cursor_over(names->pages->pending, names->pending_words * WORD);
}

static int write_table(registry *names, uint8_t section) {
    sink entries = sink_over(names->pages->entries, sizeof names->pages->entries);
    uint32_t count = 0, last_id = 0;
    cursor pending = pending_of(names);
    for (journaled_definition entry; journaled_definition_next(&pending, &entry);) {
        if (entry.section != section || entry.id <= names->tabled[section]) continue;
        sink_sized(&entries, entry.bytes);
        last_id = entry.id;
        count++;
    }
    sink payload = sink_over(names->pages->table, sizeof names->pages->table);
    table_encode(&names->packing, &payload, last_id - count + 1, count, sink_contents(&entries));
    frame table = {.header = {.section = section, .codec = (uint8_t)names->packing.codec},
                   .payload = sink_contents(&payload)};
    int code = append_first_copy(names, &table);
    if (!code) names->tabled[section] = last_id;
    return code;
}

int registry_flush(registry *names) {
    for (uint8_t section = 1; names->pending_sections >> section; section++) {
        if (!(names->pending_sections >> section & 1)) continue;
        int code = write_table(names, section);
        if (code) return code;
        names->pending_sections &= ~(1U << section);
    }
    int code = names->pending_words ? clear_pending(names) : 0;
    return code ? code : repeat_tables(names, REPEAT_DISTANCE);
}

int registry_finish(registry *names) {
    int code = registry_flush(names);
    return code ? code : repeat_tables(names, 0);
}

/* Only once the entry itself is safe, or a kill would look like its loss. */
static void note_in_journal(registry *names, uint32_t section, uint32_t id) {
    if (names->journal && (section == TB_SECTION_CLOCKS || section == TB_SECTION_MODULES))
        journal_store(names->journal, names->journal->header,
                      section == TB_SECTION_CLOCKS ? JOURNAL_CLOCK_PAIRS : JOURNAL_MODULES,
                      guard(id));
}

static int add_pending(registry *names, uint32_t section, uint32_t id, cursor bytes) {
    size_t size = cursor_left(&bytes), count = 1 + words_for(size);
    int code = names->pending_words + count > PENDING_WORDS ? registry_flush(names) : 0;
    if (code) return code;
    size_t at = names->pending_words;
    uint64_t *words = names->pages->pending + at;
    memmove(words + 1, bytes.at, size); /* after a fork, the bytes lie further on in `pending` */
    memset((uint8_t *)(words + 1) + size, 0, (count - 1) * WORD - size);
    *words = htole64(definition_word(section, size, id));
    if (names->journal) {
        const slot *own = &names->journal->definitions;
        uint64_t commit =
            commit_extend(names->commit, own->seed, names->pages->pending, at + count);
        memcpy(slot_records(own) + at, words, count * WORD);
        if (!journal_mirror(names->journal, own->area, SLOT_HEADER_WORDS + at, count) ||
            !journal_store(names->journal, own->area, SLOT_COMMIT, commit))
            return ENOSPC;
        names->commit = commit;
    }
    names->pending_words += count;
    names->pending_sections |= 1U << section;
    return 0;
}

/* Brings the entry for these bytes to the front of its set; its id is 0 if they are new. */
static recent *recall(registry *names, uint32_t section, cursor bytes) {
    XXH128_hash_t hash =
        XXH3_128bits_withSeed(bytes.at, cursor_left(&bytes), names->hash_seed + section);
    recent *set = names->pages->sets[hash.high64 >> (64 - RECENT_BITS)];
    recent wanted = {hash.low64, (uint32_t)hash.high64, 0};
    size_t way = 0;
    while (way < RECENT_WAYS && (set[way].low != wanted.low || set[way].high != wanted.high)) way++;
    if (way < RECENT_WAYS) wanted = set[way];
    memmove(set + 1, set, lesser(way, RECENT_WAYS - 1) * sizeof *set);
    *set = wanted;
    return set;
}

static bool references_exist(registry *names, const tb_definition *definition) {
    uint32_t wanted[SECTION_SLOTS] = {0};
    definition_references(definition, wanted);
    for (size_t i = 0; i < SECTION_SLOTS; i++)
        if (wanted[i] && wanted[i] > names->highest[i]) return false;
    return true;
}

uint32_t registry_define(registry *names, const tb_definition *definition) {
    tb_definition numbered = *definition;
    uint32_t section = numbered.section, id = numbered.id = names->highest[section] + 1;
    sink encoded = sink_over(names->pages->encoded, MAX_DEFINITION);
    definition_encode(&encoded, &numbered);
    names->failure = EINVAL;
    if (encoded.failed || !references_exist(names, &numbered)) return 0;
    recent *known =
        SHARED_SECTIONS >> section & 1 ? recall(names, section, sink_contents(&encoded)) : NULL;
    if (known && known->id) return names->failure = 0, known->id;
    if (!id || (section == TB_SECTION_SCHEMAS && id > TB_MAX_TYPES))
        return names->failure = ERANGE, 0;
    if (names->stopped_sections >> section & 1) return names->failure = ECANCELED, 0;
    if ((names->failure = add_pending(names, section, id, sink_contents(&encoded)))) return 0;
    if (known) known->id = id;
    if (known && id == MANY_DEFINITIONS)
        os_prepare_pages(names->pages->sets, sizeof names->pages->sets);
    note_in_journal(names, section, id);
    atomic_store_explicit(&names->highest[section], id, memory_order_release);
    return id;
}

int registry_inherit(registry *names, appender *out, journal_file *journal) {
    const appender *parent = names->out;
    cursor pending = pending_of(names);
    names->out = out;
    names->journal = journal;
    names->tables_written = names->tables_repeated = 0;
    for (size_t i = 0; i < SECTION_SLOTS; i++)
        if (!(INHERITED_SECTIONS >> i & 1)) names->highest[i] = names->tabled[i] = 0;
    /* The older ids first, so that a kill in between leaves no gap. */
    int code = clear_pending(names);
    if (!code) code = each_written_table(parent, INHERITED_SECTIONS, append_first_copy, names);
    for (journaled_definition entry; !code && journaled_definition_next(&pending, &entry);)
        if (INHERITED_SECTIONS >> entry.section & 1 && entry.id > names->tabled[entry.section])
            code = add_pending(names, entry.section, entry.id, entry.bytes);
    for (uint32_t i = 0; !code && i < SECTION_SLOTS; i++)
        note_in_journal(names, i, names->highest[i]);
    return code;
}
