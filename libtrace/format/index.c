#include "format/index.h"

#include "format/definition.h"
#include "format/directory.h"

#define EACH_RANGE(i, sum)                                                                         \
    for (uint32_t left = (sum)->present, i; left && ((i) = (uint32_t)__builtin_ctz(left), 1);      \
         left &= left - 1)

static void widen(summary *sum, unsigned which, uint64_t first, uint64_t last) {
    tb_range *range = &sum->ranges[which];
    if (summary_has(sum, which))
        *range = (tb_range){lesser(first, range->first), greater(last, range->last)};
    else
        *range = (tb_range){first, last};
    sum->present |= 1U << which;
}

bool summary_of_frame(summary *sum, const frame *source) {
    summary_clear(sum);
    if (source->header.section && source->header.section < SECTION_SLOTS) {
        table_head table;
        if (!table_head_decode(source->payload, &table))
            return !is_definition_section(source->header.section);
        widen(sum, source->header.section, table.first_id, table.first_id + (table.count - 1));
    } else if (source->header.section == TB_SECTION_EVENTS) {
        directory head = directory_open(source->payload);
        sum->kinds = head.kinds;
        while (directory_next(&head)) {
            sum->streams |= UINT64_C(1) << head.run.stream % 64;
            widen(sum, CLOCK_RANGES + head.run.clock, run_reach(&head.run), head.run.high);
        }
        return cursor_finished(&head.runs);
    }
    return true;
}

void summary_merge(summary *into, const summary *more) {
    into->streams |= more->streams;
    into->kinds |= more->kinds;
    EACH_RANGE(i, more) widen(into, i, more->ranges[i].first, more->ranges[i].last);
}

bool summary_covers(const summary *outer, const summary *inner) {
    if (inner->streams & ~outer->streams || inner->kinds & ~outer->kinds ||
        inner->present & ~outer->present)
        return false;
    EACH_RANGE(i, inner) {
        if (inner->ranges[i].first < outer->ranges[i].first ||
            inner->ranges[i].last > outer->ranges[i].last)
            return false;
    }
    return true;
}

void index_entry_encode(sink *out, const index_entry *entry) {
    const summary *sum = &entry->contents;
    sink_varint(out, entry->level);
    sink_varint(out, entry->position);
    sink_varint(out, entry->size);
    sink_varint(out, entry->first);
    sink_varint(out, entry->last - entry->first);
    sink_varint(out, sum->streams);
    sink_varint(out, sum->kinds);
    sink_varint(out, sum->present);
    EACH_RANGE(i, sum) {
        sink_varint(out, sum->ranges[i].first);
        sink_varint(out, sum->ranges[i].last - sum->ranges[i].first);
    }
}

bool index_entry_decode(cursor *in, index_entry *entry) {
    summary *sum = &entry->contents;
    entry->level = cursor_u32(in, INDEX_LEVELS - 1);
    entry->position = cursor_at_most(in, MAX_NUMBER);
    entry->size = cursor_at_most(in, MAX_NUMBER);
    entry->first = cursor_at_most(in, MAX_NUMBER);
    entry->last = entry->first + cursor_at_most(in, MAX_NUMBER - entry->first);
    sum->streams = cursor_varint(in);
    sum->kinds = cursor_u32(in, UINT32_MAX);
    sum->present = cursor_u32(in, UINT32_MAX);
    EACH_RANGE(i, sum) {
        uint64_t most = i < CLOCK_RANGES ? UINT32_MAX : UINT64_MAX,
                 first = cursor_at_most(in, most);
        sum->ranges[i] = (tb_range){first, first + cursor_at_most(in, most - first)};
    }
    cursor_require(in, entry->size >= FRAME_HEADER_SIZE);
    return !in->failed;
}

void index_entry_extend(index_entry *entry, const frame *next, const summary *contents) {
    if (!entry->size) {
        entry->level = 0;
        entry->position = next->position;
        entry->first = next->header.sequence;
        summary_clear(&entry->contents);
    }
    entry->size += frame_size(&next->header);
    entry->last = next->header.sequence;
    summary_merge(&entry->contents, contents);
}
