#include "formats/store.h"

enum { ITEM_OVERHEAD = ID_MAP_COST + 4 * sizeof(void *) };

void *store_add(store *items, uint64_t key, size_t size) {
    format_pass *pass = items->pass;
    if (size + ITEM_OVERHEAD > pass->memory) {
        pass_fail(pass, TB_MEMORY, "its %s do not fit in memory; raise --memory", items->contents);
        return NULL;
    }
    pass->memory -= size + ITEM_OVERHEAD;
    items->charged += size + ITEM_OVERHEAD;
    void *item = *ARRAY_PUSH(items->all) = tool_need(calloc(1, size));
    id_map_set(&items->by_key, key, (uintptr_t)item);
    return item;
}

void store_clear(store *items) {
    for (size_t i = 0; i < items->all.count; i++) free(items->all.items[i]);
    free(items->all.items);
    id_map_clear(&items->by_key);
    items->pass->memory += items->charged;
    *items = (store){.pass = items->pass, .contents = items->contents};
}
