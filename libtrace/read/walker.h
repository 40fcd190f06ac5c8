/* Gives a file's intact frames in sequence, then those replayed from its journal. It descends the
 * index, skipping what is not wanted. */
#ifndef READ_WALKER_H
#define READ_WALKER_H

#include "read/window.h"

/* Zeroed but for its first members, it is ready. */
typedef struct {
    window view;
    bool (*wanted)(void *context, const index_entry *entry); /* NULL: all */
    void *context;
    uint64_t next_sequence;

    unsigned generation;
    uint64_t floor; /* no later entry may start below this */
    cursor roots;
    size_t depth;
    struct {
        index_entry entry;
        byte_array payload;
        cursor left;
    } path[INDEX_LEVELS];
    index_entry leaf; /* what is left of it */
    uint64_t passed;  /* bytes of frames that leaves began with; bounded to keep time linear */
    size_t replayed;
} walker;

/* The frame is valid until the next call. It may hold things that are not wanted too. */
bool walker_next(walker *walk, frame *found);
void walker_free(walker *walk);

#endif
