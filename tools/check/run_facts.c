#include "check/run_facts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/tool.h"

static bool copy_property(char *text, tb_file *file, uint32_t stream, const char *key) {
    const char *value = tb_lookup_property(file, 0, stream, key);
    snprintf(text, FACT_SIZE, "%s", value ? value : "");
    return value;
}

static uint64_t number_property(tb_file *file, uint32_t stream, const char *key) {
    const char *value = tb_lookup_property(file, 0, stream, key);
    return value ? strtoull(value, NULL, 10) : 0;
}

static bool is_fuller_stack(uint64_t high_water, const file_facts *than) {
    return high_water > than->stack_high_water;
}

static void name_thread(char *text, size_t size, tb_file *file, uint32_t stream) {
    const tb_stream_info *info = tb_lookup_stream(file, stream);
    snprintf(text, size, "thread %" PRIu64 " (%.64s)", info ? info->thread : 0,
             info ? info->name : "");
}

static void read_stream_facts(file_facts *facts, tb_file *file, uint32_t stream) {
    char fault[FACT_SIZE], thread[FACT_SIZE / 2];
    if (!*facts->fault && copy_property(fault, file, stream, "fault")) {
        name_thread(thread, sizeof thread, file, stream);
        snprintf(facts->fault, FACT_SIZE, "%.120s in %s", fault, thread);
    }
    uint64_t high_water = number_property(file, stream, "stack.high_water");
    if (!is_fuller_stack(high_water, facts)) return;
    facts->stack_high_water = high_water;
    facts->stack_size = number_property(file, stream, "stack.size");
    name_thread(facts->stack_thread, FACT_SIZE, file, stream);
}

void file_facts_read(file_facts *facts, tb_file *file) {
    *facts = (file_facts){.rank = -1};
    if (!file) return;
    if (tb_lookup_property(file, 0, 0, "rank"))
        facts->rank = (int64_t)number_property(file, 0, "rank");
    facts->world_size = number_property(file, 0, "world_size");
    if (!copy_property(facts->end, file, 0, "end") && tb_lookup_property(file, 0, 0, "command") &&
        tb_file_report(file)->verdict != TB_LIVE)
        snprintf(facts->end, FACT_SIZE, "unknown, because the recorder died too");
    copy_property(facts->seen_by, file, 0, "end.seen_by");
    for (tb_definition found = {0};
         tb_lookup_next(file, TB_SECTION_PROPERTIES, found.id, &found);) {
        const tb_property *own = &found.property;
        if (own->stream &&
            (strcmp(own->key, "fault") == 0 || strcmp(own->key, "stack.high_water") == 0))
            read_stream_facts(facts, file, own->stream);
        else if (own->process && strcmp(own->key, "rank") == 0)
            facts->world_size = 0; /* one file holds the ranks, so no file of them is missing */
    }
}

static void add_rank(word_array *list, int64_t rank) {
    if (rank >= 0) *ARRAY_PUSH(*list) = (uint64_t)rank;
}

static void add_ending(run_facts *run, struct ending *list, size_t *count, const file_facts *facts,
                       bool is_fault) {
    size_t i = 0;
    while (i < *count && (is_fault ? strcmp(list[i].facts.fault, facts->fault)
                                   : strcmp(list[i].facts.end, facts->end)) != 0)
        i++;
    if (i == MOST_ENDINGS) {
        run->untold++;
        return;
    }
    if (i == *count) list[(*count)++].facts = *facts;
    add_rank(&list[i].ranks, facts->rank);
}

void run_facts_add(run_facts *run, const file_facts *facts) {
    add_rank(&run->ranks, facts->rank);
    if (facts->world_size > run->world_size) run->world_size = facts->world_size;
    if (*facts->end) add_ending(run, run->endings, &run->ending_count, facts, false);
    if (*facts->fault) add_ending(run, run->faults, &run->fault_count, facts, true);
    if (is_fuller_stack(facts->stack_high_water, &run->fullest_stack)) run->fullest_stack = *facts;
}

static int ascending(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void put_range(output *out, uint64_t first, uint64_t last, uint64_t *told) {
    if (out) put_format(out, "%s%" PRIu64, *told ? "," : "", first);
    if (out && first != last) put_format(out, "-%" PRIu64, last);
    *told += last - first + 1;
}

/* Like 0,4-7: the ranks of the list or, with a `world_size`, those that it lacks. Gives their
 * count; `out` may be NULL. */
static uint64_t put_ranks(output *out, word_array *list, uint64_t world_size) {
    if (list->count) qsort(list->items, list->count, sizeof *list->items, ascending);
    uint64_t told = 0, next = 0;
    for (size_t i = 0; i < list->count; i++) {
        uint64_t first = list->items[i];
        while (i + 1 < list->count && list->items[i + 1] <= list->items[i] + 1) i++;
        if (!world_size)
            put_range(out, first, list->items[i], &told);
        else if (next < first && next < world_size)
            put_range(out, next, (first < world_size ? first : world_size) - 1, &told);
        next = list->items[i] + 1;
    }
    if (next < world_size) put_range(out, next, world_size - 1, &told);
    return told;
}

void put_missing_ranks(output *out, word_array *ranks, uint64_t world_size) {
    if (world_size) put_ranks(out, ranks, world_size);
}

static void print_endings_json(output *out, const char *key, struct ending *list, size_t count,
                               bool are_faults) {
    put_format(out, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        put(out, i ? ",{\"reason\":" : "{\"reason\":");
        put_json(out, text_bytes(are_faults ? list[i].facts.fault : list[i].facts.end));
        put(out, ",\"seen_by\":");
        put_json(out, text_bytes(list[i].facts.seen_by));
        put(out, ",\"ranks\":\"");
        put_ranks(out, &list[i].ranks, 0);
        put(out, "\"}");
    }
    put_char(out, ']');
}

static void print_ending(output *out, struct ending *own, const char *verb, const char *reason) {
    const word_array *ranks = &own->ranks;
    bool several = false;
    for (size_t i = 1; i < ranks->count; i++) several |= ranks->items[i] != ranks->items[0];
    put(out, !ranks->count ? "  The run" : several ? "  Ranks " : "  Rank ");
    put_ranks(out, &own->ranks, 0);
    put_format(out, " %s: ", verb);
    put_text(out, text_bytes(reason));
}

static void print_text(run_facts *run, output *out) {
    for (size_t i = 0; i < run->ending_count; i++) {
        const file_facts *facts = &run->endings[i].facts;
        print_ending(out, &run->endings[i], "ended", facts->end);
        if (*facts->seen_by)
            put(out, " (seen by "), put_text(out, text_bytes(facts->seen_by)), put(out, ")");
        put_char(out, '\n');
    }
    for (size_t i = 0; i < run->fault_count; i++) {
        print_ending(out, &run->faults[i], "had a fatal fault", run->faults[i].facts.fault);
        put_char(out, '\n');
    }
    if (run->untold) put_format(out, "  And %" PRIu64 " more ended in other ways.\n", run->untold);
    const file_facts *stack = &run->fullest_stack;
    if (stack->stack_high_water) {
        put(out, "  Deepest stack: ");
        put_size(out, stack->stack_high_water);
        if (stack->stack_size) put(out, " of "), put_size(out, stack->stack_size);
        put(out, ", in ");
        put_text(out, text_bytes(stack->stack_thread));
        put_char(out, '\n');
    }
    if (!run->world_size || !put_ranks(NULL, &run->ranks, run->world_size)) return;
    put(out, "  Missing ranks: ");
    put_ranks(out, &run->ranks, run->world_size);
    put_format(out, " (of %" PRIu64 "); copy their files into the result\n", run->world_size);
}

void run_facts_print(run_facts *run, output *out, bool json) {
    if (!json) {
        print_text(run, out);
        return;
    }
    print_endings_json(out, "endings", run->endings, run->ending_count, false);
    print_endings_json(out, "faults", run->faults, run->fault_count, true);
    put(out, ",\"missing_ranks\":\"");
    put_missing_ranks(out, &run->ranks, run->world_size);
    put_char(out, '"');
}

void run_facts_free(run_facts *run) {
    for (size_t i = 0; i < MOST_ENDINGS; i++) {
        free(run->endings[i].ranks.items);
        free(run->faults[i].ranks.items);
    }
    free(run->ranks.items);
}
