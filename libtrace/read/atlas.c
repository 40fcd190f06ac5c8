#include "read/atlas.h"

#include <stdlib.h>

/* A node lists the mappings that cover all of it, by time. */
struct cover {
    uint32_t mapping;
    uint32_t winner; /* the one with the highest id, up to here in the list */
};

static uint128 position(uint32_t process, uint64_t address) {
    return (uint128)process << 64 | address;
}

static uint128 edge_position(const atlas *own, uint32_t edge) {
    const mapping *of = &own->mappings.items[edge / 2];
    return position(of->process, edge % 2 ? of->end : of->start);
}

static int by_time(const void *a, const void *b) {
    return compare_numbers(((const mapping *)a)->time, ((const mapping *)b)->time);
}

static int by_position(const void *left, const void *right, void *own) {
    uint128 a = edge_position(own, *(const uint32_t *)left),
            b = edge_position(own, *(const uint32_t *)right);
    return (a > b) - (a < b);
}

static void sort_edges(atlas *own) {
    uint32_t *edges = own->edges.items;
    size_t count = 2 * own->mappings.count;
    for (size_t i = 0; i < count; i++) edges[i] = (uint32_t)i;
    qsort_r(edges, count, sizeof *edges, by_position, own);
    for (size_t i = 0; i < count; i++)
        if (!i || by_position(&edges[own->edges.count - 1], &edges[i], own))
            edges[own->edges.count++] = edges[i];
}

/* The leaf of the stretch that holds a position; below the first edge, not a leaf. */
static size_t leaf_at(const atlas *own, uint128 wanted) {
    size_t low = 0;
    for (size_t high = own->edges.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (edge_position(own, own->edges.items[middle]) <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return own->edges.count + low - 1;
}

static void cover_node(atlas *own, size_t node, uint32_t index) {
    if (own->covers.items)
        own->covers.items[--own->starts.items[node]] = (struct cover){index, index};
    else
        own->starts.items[node]++, own->covers.count++;
}

/* Counts the covers of each node; once there is room for them, fills each list from its end. */
static void cover_all(atlas *own) {
    for (uint32_t i = (uint32_t)own->mappings.count; i--;) {
        size_t low = leaf_at(own, edge_position(own, 2 * i)),
               high = leaf_at(own, edge_position(own, 2 * i + 1));
        for (; low < high; low /= 2, high /= 2) {
            if (low % 2) cover_node(own, low++, i);
            if (high % 2) cover_node(own, --high, i);
        }
    }
}

static void find_winners(atlas *own, size_t node) {
    const mapping *mappings = own->mappings.items;
    for (size_t i = own->starts.items[node] + 1; i < own->starts.items[node + 1]; i++) {
        struct cover *next = &own->covers.items[i];
        if (mappings[next[-1].winner].id > mappings[next->winner].id)
            next->winner = next[-1].winner;
    }
}

static bool build(atlas *own, budget *memory) {
    /* Below this count, the numbers of edges and of covers fit in 32 bits. */
    memory->exhausted |= own->mappings.count > UINT32_MAX / 64;
    if (memory->exhausted || !ARRAY_RESERVE(memory, &own->edges, 2 * own->mappings.count))
        return false;
    ARRAY_SORT(&own->mappings, by_time);
    sort_edges(own);
    size_t nodes = 2 * own->edges.count;
    if (!ARRAY_RESERVE(memory, &own->starts, nodes + 1)) return false;
    memset(own->starts.items, 0, (nodes + 1) * sizeof *own->starts.items);
    cover_all(own);
    for (size_t node = 0; node < nodes; node++)
        own->starts.items[node + 1] += own->starts.items[node];
    if (!ARRAY_RESERVE(memory, &own->covers, own->covers.count)) return false;
    cover_all(own);
    for (size_t node = 0; node < nodes; node++) find_winners(own, node);
    return true;
}

void atlas_build(atlas *own, budget *memory) {
    if (!build(own, memory)) atlas_free(own, memory);
}

static const mapping *find_in_node(const atlas *own, size_t node, uint64_t time, tb_place *place) {
    const mapping *mappings = own->mappings.items, *best = NULL;
    for (size_t low = own->starts.items[node], high = own->starts.items[node + 1]; low < high;) {
        size_t middle = (low + high) / 2;
        const struct cover *tried = &own->covers.items[middle];
        uint64_t since = mappings[tried->mapping].time;
        if (since > time) {
            place->until = lesser(place->until, since);
            high = middle;
        } else {
            place->from = greater(place->from, since);
            best = &mappings[tried->winner];
            low = middle + 1;
        }
    }
    return best;
}

const mapping *atlas_find(const atlas *own, uint32_t process, uint64_t time, uint64_t address,
                          tb_place *place) {
    size_t leaf = leaf_at(own, position(process, address));
    if (!own->edges.count || leaf < own->edges.count) return NULL;
    const mapping *best = NULL;
    for (size_t node = leaf; node; node /= 2) {
        const mapping *found = find_in_node(own, node, time, place);
        if (found && (!best || found->id > best->id)) best = found;
    }
    return best;
}

void atlas_free(atlas *own, budget *memory) {
    ARRAY_FREE(memory, &own->mappings);
    ARRAY_FREE(memory, &own->edges);
    ARRAY_FREE(memory, &own->starts);
    ARRAY_FREE(memory, &own->covers);
}
