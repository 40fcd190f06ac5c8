#include "format/directory.h"

void run_encode(sink *out, const run_header *run, const run_header *before) {
    sink_delta(out, run->stream, before->stream);
    sink_varint(out, run->clock * 2 + run->ends_in_drop);
    if (run->ends_in_drop) sink_varint(out, run->dropped);
    sink_varint(out, run->first);
    sink_varint(out, run->count);
    sink_varint(out, run->depth);
    sink_varint(out, run->open_count);
    sink_delta(out, run->since, before->since);
    sink_delta(out, run->low, run->since);
    sink_varint(out, run->last - run->low);
    sink_varint(out, run->high - run->last);
}

bool directory_next(directory *head) {
    cursor *in = &head->runs;
    run_header *run = &head->run;
    if (!cursor_left(in)) return false;
    uint64_t stream = cursor_delta(in, run->stream);
    run->stream = (uint32_t)stream;
    uint32_t flags = cursor_u32(in, TB_MAX_CLOCKS * 2 - 1);
    run->clock = flags / 2;
    run->ends_in_drop = flags % 2;
    run->dropped = run->ends_in_drop ? cursor_at_most(in, UINT64_MAX >> 16) : 0;
    run->first = cursor_at_most(in, MAX_NUMBER - MAX_BLOCK_ITEMS);
    run->count = cursor_u32(in, MAX_BLOCK_ITEMS);
    run->depth = cursor_u32(in, UINT32_MAX);
    run->open_count = cursor_u32(in, (uint32_t)lesser(run->depth, MAX_BLOCK_ITEMS));
    run->since = cursor_delta(in, run->since);
    run->low = cursor_delta(in, run->since);
    run->last = run->low + cursor_at_most(in, UINT64_MAX - run->low);
    run->high = run->last + cursor_at_most(in, UINT64_MAX - run->last);
    cursor_require(in, stream && stream <= UINT32_MAX && run->count);
    return !in->failed;
}

void directory_encode(sink *out, const directory *head) {
    sink_varint(out, head->kinds);
    sink_varint(out, head->values);
    sink_varint(out, head->stack_frames);
    sink_sized(out, head->runs);
}

directory directory_open(cursor payload) {
    directory head = {.kinds = cursor_u32(&payload, UINT32_MAX)};
    head.values = cursor_u32(&payload, MAX_BLOCK_ITEMS);
    head.stack_frames = cursor_u32(&payload, MAX_BLOCK_ITEMS);
    head.runs = cursor_sized(&payload);
    head.parts = payload;
    cursor_require(&head.runs, cursor_left(&head.runs) > 0);
    return head;
}
