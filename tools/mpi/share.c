#include "mpi/share.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "containers/id_map.h"

/* Opening a file costs about as much as reading this many bytes. */
enum { COST_OF_A_FILE = 16 << 10, HEAD_SIZE = 64 };

static int is_trace(const struct dirent *entry) {
    const char *name = entry->d_name;
    return *name != '.' && (ends_with(name, ".tb") || ends_with(name, ".tbj"));
}

/* A journal stands for its file, and follows it by name. */
static void add_file(file_list *files, size_t argument, const char *folder, const char *name) {
    char *path = text_of("%s%s%s", folder, *folder && !ends_with(folder, "/") ? "/" : "", name);
    if (ends_with(path, ".tbj")) path[strlen(path) - 1] = 0;
    if (files->count && !strcmp(ARRAY_LAST(*files)->path, path))
        free(path);
    else
        *ARRAY_PUSH(*files) = (shared_file){path, argument};
}

/* Whatever cannot be listed for another reason than its absence is kept, to be told of. */
static void list_path(file_list *files, size_t argument, const char *path) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_trace, alphasort);
    if (count < 0 && errno != ENOENT) add_file(files, argument, "", path);
    for (int i = 0; i < count; i++) {
        add_file(files, argument, path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

/* The first bytes of a file hold its id, so they tell apart files of one name on two hosts. */
static uint64_t fingerprint(const char *path) {
    char head[HEAD_SIZE] = "";
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "re") : NULL;
    size_t size = file ? fread(head, 1, sizeof head, file) : 0;
    if (file) fclose(file);
    return id_of_bytes(id_of_bytes(0, path, strlen(path)), head, size);
}

/* The ranks that see the same files as this one. */
static MPI_Comm ranks_with(const file_list *files) {
    uint64_t view = files->count ? fingerprint(files->items->path) : 0;
    for (size_t i = 0; i < files->count; i++)
        view = id_of_bytes(view, files->items[i].path, strlen(files->items[i].path));
    MPI_Comm similar, same;
    MPI_Comm_split(MPI_COMM_WORLD, (int)(view % INT_MAX), 0, &similar);
    MPI_Comm_split(similar, (int)(view >> 33), 0, &same);
    MPI_Comm_free(&similar);
    return same;
}

static int larger_first(const void *a, const void *b, void *sizes) {
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    const uint64_t *size = sizes;
    if (size[first] != size[second]) return size[first] > size[second] ? -1 : 1;
    return (first > second) - (first < second);
}

static void drop_file(shared_file *file) {
    free(file->path);
    file->path = NULL;
}

/* Each file, from the largest down, goes to the rank with the least work so far. */
static void drop_the_others_files(file_list *files, MPI_Comm group) {
    int me = 0, ranks = 1;
    MPI_Comm_rank(group, &me);
    MPI_Comm_size(group, &ranks);
    uint64_t *sizes = tool_need(calloc(files->count + (size_t)ranks, sizeof *sizes));
    uint64_t *loads = sizes + files->count;
    size_t *order = tool_need(calloc(files->count + 1, sizeof *order));
    for (size_t i = 0; i < files->count; i++) {
        struct stat facts;
        order[i] = i;
        if (i % (size_t)ranks == (size_t)me && stat(files->items[i].path, &facts) == 0)
            sizes[i] = (uint64_t)facts.st_size;
    }
    MPI_Allreduce(MPI_IN_PLACE, sizes, (int)files->count, MPI_UINT64_T, MPI_SUM, group);
    qsort_r(order, files->count, sizeof *order, larger_first, sizes);
    for (size_t i = 0; i < files->count; i++) {
        int idlest = 0;
        for (int rank = 1; rank < ranks; rank++)
            if (loads[rank] < loads[idlest]) idlest = rank;
        loads[idlest] += sizes[order[i]] + COST_OF_A_FILE;
        if (idlest != me) drop_file(&files->items[order[i]]);
    }
    free(order);
    free(sizes);
}

static void compact(file_list *files) {
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].path) files->items[kept++] = files->items[i];
    files->count = kept;
}

/* A file comes twice if hosts see lists that overlap in part. */
static void drop_repeats(file_list *files) {
    claim *claims = tool_need(calloc(files->count + 1, sizeof *claims));
    for (size_t i = 0; i < files->count; i++) {
        claims[i].id = fingerprint(files->items[i].path);
        key_file(&claims[i].order, &files->items[i]);
    }
    world_settle(claims, files->count);
    for (size_t i = 0; i < files->count; i++)
        if (!claims[i].won) drop_file(&files->items[i]);
    free(claims);
}

file_list share_files(const inputs *given) {
    file_list files = {0};
    uint64_t *found = tool_need(calloc(given->count, sizeof *found));
    for (size_t i = 0; i < given->count; i++) {
        size_t before = files.count;
        list_path(&files, i, given->paths[i]);
        found[i] = files.count - before;
    }
    world_sum(found, given->count);
    MPI_Comm group = ranks_with(&files);
    drop_the_others_files(&files, group);
    MPI_Comm_free(&group);
    compact(&files);
    drop_repeats(&files);
    compact(&files);
    for (size_t i = 0; i < given->count; i++)
        if (!found[i] && !world_rank())
            *ARRAY_PUSH(files) = (shared_file){tool_need(strdup(given->paths[i])), i};
    free(found);
    return files;
}

void file_list_free(file_list *files) {
    while (files->count) free(files->items[--files->count].path);
    free(files->items);
}

void key_file(key *k, const shared_file *file) {
    key_number(k, file->argument);
    key_text(k, file->path);
}

/* The library's order: more events, then a better verdict, then more bytes. */
void share_mark_copies(const file_list *files, tb_report *reports) {
    claim *claims = tool_need(calloc(files->count + 1, sizeof *claims));
    for (size_t i = 0; i < files->count; i++) {
        claims[i].id = reports[i].file_id;
        key_number(&claims[i].order, ~reports[i].events);
        key_number(&claims[i].order, reports[i].verdict);
        key_number(&claims[i].order, ~reports[i].bytes);
        key_file(&claims[i].order, &files->items[i]);
    }
    world_settle(claims, files->count);
    for (size_t i = 0; i < files->count; i++)
        reports[i].is_spare_copy = !claims[i].won && reports[i].file_id;
    free(claims);
}
