#include "report/spellings.h"

#include "cli/output.h"
#include "containers/id_map.h"

enum { LONG_NAME = 64 }; /* bytes, at least; a path has so many of them */

uint64_t spellings_add(table *findings, key *scratch, tb_bytes name) {
    if (name.size < LONG_NAME) return 0;
    uint64_t hash = id_of_bytes(0, name.data, name.size);
    key_start(scratch, SPELLINGS);
    key_number(scratch, hash);
    key_bytes(scratch, name);
    key_text(scratch, "");
    table_add(findings, key_view(scratch), (uint64_t[]){0});
    return hash;
}

void key_path_name(key *k, tb_bytes name, uint64_t hash) {
    key_bytes(k, (tb_bytes){name.data, smaller(name.size, LONG_NAME)});
    key_text(k, "");
    if (name.size >= LONG_NAME) key_number(k, hash);
}

static _Noreturn void refuse(const char *message) {
    tool_say("%s", message);
    exit(STATUS_FAILED);
}

void spellings_load(spellings *all, table *findings, size_t memory) {
    *all = (spellings){0};
    for (row *r = first_row(findings, SPELLINGS); r; r = next_row(r)) {
        tb_bytes name = row_fields(r);
        uint64_t hash = take_number(&name);
        if (all->index.count && ARRAY_LAST(all->index)->hash == hash)
            refuse("two long names have the same hash, so their call paths cannot be told apart; "
                   "use --functions or --callers");
        if (all->index.count > memory / 2 / sizeof(spelling))
            refuse("the call paths have too many long names; raise --memory");
        *ARRAY_PUSH(all->index) = (spelling){hash, all->held.size + all->rest.size};
        if (all->rest.size || all->held.size + name.size > memory / 2)
            spill_append(&all->rest, name.data, name.size);
        else
            key_bytes(&all->held, name);
    }
    *ARRAY_PUSH(all->index) = (spelling){0, all->held.size + all->rest.size};
}

void spellings_free(spellings *all) {
    free(all->index.items);
    free(all->held.data);
    free(all->fetched.data);
    spill_close(&all->rest);
}

static int by_hash(const void *left, const void *right) {
    const spelling *a = left, *b = right;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static tb_bytes spelling_of(spellings *all, uint64_t hash) {
    const spelling *found = bsearch(&(spelling){hash, 0}, all->index.items, all->index.count - 1,
                                    sizeof(spelling), by_hash);
    size_t size = found[1].offset - found->offset;
    if (found->offset < all->held.size) return (tb_bytes){all->held.data + found->offset, size - 1};
    all->fetched.data = array_grown(all->fetched.data, &all->fetched.capacity, size, 1);
    spill_read(&all->rest, found->offset - all->held.size, all->fetched.data, size);
    return (tb_bytes){all->fetched.data, size - 1};
}

tb_bytes take_path_name(tb_bytes *rest, spellings *all) {
    tb_bytes name = text_bytes(take_text(rest));
    return name.size < LONG_NAME ? name : spelling_of(all, take_number(rest));
}
