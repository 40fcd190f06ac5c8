/* What the properties of a result say about its run: why it ended, and which ranks are missing. */
#ifndef TOOLS_CHECK_RUN_FACTS_H
#define TOOLS_CHECK_RUN_FACTS_H

#include "cli/output.h"
#include "containers/array.h"

enum { FACT_SIZE = 256 };

/* Of one file. It holds no pointers, so it can travel between processes. */
typedef struct {
    int64_t rank; /* -1 if it has none */
    uint64_t world_size;
    char end[FACT_SIZE], seen_by[FACT_SIZE]; /* "" if the file does not speak for a run */
    char fault[FACT_SIZE];
    char stack_thread[FACT_SIZE]; /* the one that used the most of its stack */
    uint64_t stack_size, stack_high_water;
} file_facts;

/* `file` may be NULL. */
void file_facts_read(file_facts *facts, tb_file *file);

/* Like 0,4-7: the ranks below `world_size` that the list lacks. It sorts the list. */
void put_missing_ranks(output *out, word_array *ranks, uint64_t world_size);

enum { MOST_ENDINGS = 16 };

/* Zeroed at first. */
typedef struct {
    struct ending {
        file_facts facts;
        word_array ranks;
    } endings[MOST_ENDINGS], faults[MOST_ENDINGS];
    size_t ending_count, fault_count;
    uint64_t untold; /* endings and faults past those */
    word_array ranks;
    uint64_t world_size;
    file_facts fullest_stack;
} run_facts;

void run_facts_add(run_facts *run, const file_facts *facts);

/* Lines of text, or members of a JSON object, each after a comma. */
void run_facts_print(run_facts *run, output *out, bool json);
void run_facts_free(run_facts *run);

#endif
