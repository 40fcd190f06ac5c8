/* Finds tables through an appender's own index: a forked child has no other record of them. */
#include <errno.h>

#include "write/registry.h"

typedef struct {
    os_file *file;
    uint32_t sections;
    int (*visit)(void *context, const frame *table);
    void *context;
    budget memory;
} search;

static int search_entry(search *job, const index_entry *entry) {
    if (!(entry->contents.present & job->sections)) return 0;
    byte_array buffer = {0};
    frame found;
    int code = 0;
    for (uint64_t at = entry->position; !code && at < entry->position + entry->size;) {
        if ((code = frame_read_back(job->file, at, &job->memory, &buffer, &found))) break;
        at += frame_size(&found.header);
        uint8_t section = found.header.section;
        if (section < SECTION_SLOTS && job->sections >> section & 1 &&
            !(found.header.flags & FRAME_REPEAT))
            code = job->visit(job->context, &found);
        for (index_entry below; !code && entry->level && cursor_left(&found.payload);)
            code = index_entry_decode(&found.payload, &below) && below.level < entry->level
                       ? search_entry(job, &below)
                       : EBADMSG;
    }
    ARRAY_FREE(&job->memory, &buffer);
    return code;
}

int each_written_table(const appender *from, uint32_t sections,
                       int (*visit)(void *context, const frame *table), void *context) {
    search job = {from->file, sections, visit, context, {.limit = SIZE_MAX}};
    int code = 0;
    for (size_t i = 0; !code && i < from->entries.count; i++)
        code = search_entry(&job, &from->entries.items[i]);
    return code ? code : search_entry(&job, &from->latest);
}
