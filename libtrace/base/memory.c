#include "base/memory.h"

#include <stddef.h>
#include <stdlib.h>

#include "base/os.h"

typedef union {
    size_t size;
    max_align_t alignment;
} prefix;

static void *resize(budget *from, void *memory, size_t size) {
    prefix *old = memory ? (prefix *)memory - 1 : NULL;
    size_t others = from->used - (old ? old->size : 0);
    size_t total = saturating_add(size, sizeof *old);
    prefix *moved = total <= from->limit - others ? os_reallocate(old, total) : NULL;
    if (!moved) {
        from->exhausted = true;
        return NULL;
    }
    moved->size = total;
    from->used = others + total;
    return moved + 1;
}

void *budget_take(budget *from, size_t size) {
    void *memory = resize(from, NULL, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void budget_give(budget *to, void *memory) {
    if (!memory) return;
    prefix *start = (prefix *)memory - 1;
    to->used -= start->size;
    free(start);
}

char *budget_copy_text(budget *from, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = resize(from, NULL, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

bool budget_grow(budget *from, void *items, size_t *capacity, size_t wanted, size_t item_size) {
    if (*capacity && wanted <= *capacity) return true;
    size_t count = greater(wanted, *capacity + *capacity / 2 + 4), size;
    if (__builtin_mul_overflow(count, item_size, &size)) size = SIZE_MAX;
    void *memory;
    memcpy(&memory, items, sizeof memory);
    if (!(memory = resize(from, memory, size))) return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = count;
    return true;
}

bool bytes_append(budget *from, byte_array *array, const void *data, size_t size) {
    if (!ARRAY_RESERVE(from, array, array->count + size)) return false;
    if (size) memcpy(array->items + array->count, data, size);
    array->count += size;
    return true;
}

struct map_slot {
    uint64_t key, value;
};

static struct map_slot *find_slot(const map *table, uint64_t key) {
    uint64_t mixed = key * table->multiplier;
    size_t mask = ((size_t)1 << table->bits) - 1, i = spread(mixed ^ mixed >> 32, table->bits);
    while (table->slots[i].value && table->slots[i].key != key) i = (i + 1) & mask;
    return &table->slots[i];
}

uint64_t map_get(const map *table, uint64_t key) {
    return table->slots ? find_slot(table, key)->value : 0;
}

static bool enlarge(budget *from, map *table) {
    /* Keys come from files; one that cannot guess the multiplier cannot make them collide. */
    map larger = {NULL, table->count, table->slots ? table->bits + 1 : 4, os_random() | 1};
    if (!(larger.slots = budget_take(from, sizeof *larger.slots << larger.bits))) return false;
    for (size_t i = 0; table->slots && i < (size_t)1 << table->bits; i++)
        if (table->slots[i].value) *find_slot(&larger, table->slots[i].key) = table->slots[i];
    budget_give(from, table->slots);
    *table = larger;
    return true;
}

bool map_put(budget *from, map *table, uint64_t key, uint64_t value) {
    bool crowded = !table->slots || table->count >= (size_t)3 << (table->bits - 2);
    if (crowded && !enlarge(from, table)) return false;
    struct map_slot *slot = find_slot(table, key);
    table->count += !slot->value;
    *slot = (struct map_slot){key, value};
    return true;
}

void map_free(budget *to, map *table) {
    budget_give(to, table->slots);
    *table = (map){0};
}
