#include "read/scanner.h"

#include "read/tables.h"

scanner scanner_start(trace *source, uint64_t from, bool decode) {
    return (scanner){.view = {source, .read_ahead_to = source->size}, .at = from, .decode = decode};
}

void scanner_free(scanner *scan) {
    block_free(&scan->decoded, scan->view.source->memory);
    window_free(&scan->view);
}

static uint64_t find_own_header(scanner *scan, uint64_t from, uint64_t until) {
    frame_header header;
    while ((from = window_find_header(&scan->view, from, until, &header)) < until &&
           header.file_id != scan->view.source->id)
        from++;
    return from;
}

static bool payload_decodes(scanner *scan, finding *next) {
    trace *source = scan->view.source;
    const frame *found = &next->found;
    footer end;
    if (!summary_of_frame(&next->contents, found)) return false;
    if (found->header.section == TB_SECTION_FOOTER) return footer_decode(found->payload, &end);
    if (!scan->decode) return true;
    if (found->header.section == TB_SECTION_EVENTS)
        return block_decode(&scan->decoded, &source->owner->unpacking, found);
    return !is_definition_section(found->header.section) || table_each(source, found, NULL, NULL);
}

static rule examine(scanner *scan, uint64_t position, finding *next) {
    trace *source = scan->view.source;
    frame_header *header = &next->found.header;
    next->found.position = position;
    header_state state = window_header(&scan->view, position, header);
    if (state == HEADER_ABSENT) return RULE_HEADER;
    if (header->file_id != source->id) return RULE_OWN_FRAME;
    if (state == HEADER_NEWER) trace_fail(source, TB_NEWER, RULE_VERSION, position);
    uint64_t end = position + frame_size(header);
    if (state != HEADER_VALID || end > source->size) return RULE_LENGTH;
    /* Hashing payloads that overlap would take quadratic time. */
    if (position < scan->claimed_to && find_own_header(scan, position + 1, end) < end)
        return RULE_CHECKSUM;
    bool is_intact = window_payload(&scan->view, &next->found) == RULE_READABLE;
    if (is_intact && payload_decodes(scan, next)) return RULE_READABLE;
    scan->claimed_to = greater(scan->claimed_to, end);
    return is_intact ? RULE_DECODES : RULE_CHECKSUM;
}

bool scanner_next(scanner *scan, finding *next) {
    trace *source = scan->view.source;
    uint64_t start = scan->at;
    if (start >= source->size) return false;
    rule first = examine(scan, start, next);
    if (first == RULE_READABLE)
        scan->at += frame_size(&next->found.header);
    else
        scan->at = find_own_header(scan, start + 1, source->size); /* its length is void */
    next->stretch = (fault){first, start, scan->at - start};
    return trace_is_readable(source);
}
