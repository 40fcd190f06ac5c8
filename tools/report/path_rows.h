/* Call paths as rows of the findings. C++ names take kilobytes, and each is in many paths, so a
 * key spells out only its last name. A long one before it is a prefix and a hash; the path that
 * ends there has a row too, and sorts first. */
#ifndef TOOLS_REPORT_PATH_ROWS_H
#define TOOLS_REPORT_PATH_ROWS_H

#include "report/profile.h"

/* A row for each path of the profile that has a cost, or that ends in a long name. */
void path_rows_add(profile *p, table *findings);

/* A zeroed one is before the first path. All is valid until the next. */
typedef struct {
    const char *event;
    owner who;
    ARRAY_OF(tb_bytes) names; /* from the root; a NUL follows each */
    uint64_t self, cut;

    row *row;
    key spellings; /* of the long names on the path */
    ARRAY_OF(size_t) spelling_ends;
} path_scan;

/* Walks the call trees depth first, and gives the paths that have a cost. False at the end. */
bool path_scan_next(path_scan *path, table *findings);
void path_scan_free(path_scan *path);

#endif
