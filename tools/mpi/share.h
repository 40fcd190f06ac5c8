/* Shares out the files of a result, whether all ranks see all of them or each host only its own. */
#ifndef TOOLS_MPI_SHARE_H
#define TOOLS_MPI_SHARE_H

#include "mpi/world.h"

typedef struct {
    char *path;
    size_t argument; /* the PATH that led to it */
} shared_file;

typedef ARRAY_OF(shared_file) file_list;

/* This rank's files. A PATH under which no host has any goes to rank 0 as it is, so that the
 * library explains it. */
file_list share_files(const inputs *given);
void file_list_free(file_list *files);

/* Sets `is_spare_copy` in each file's report if any rank has a fuller copy. */
void share_mark_copies(const file_list *files, tb_report *reports);

/* Appends fields that sort files as one machine would take them. */
void key_file(key *k, const shared_file *file);

#endif
