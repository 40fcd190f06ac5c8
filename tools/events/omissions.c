#include "events/omissions.h"

#include <inttypes.h>
#include <string.h>

#include "containers/array.h"

typedef struct {
    const char *what;
    uint64_t count;
} omission;

static ARRAY_OF(omission) omissions;

void omit(const char *what, uint64_t count) {
    if (!count) return;
    size_t i = 0;
    while (i < omissions.count && strcmp(omissions.items[i].what, what) != 0) i++;
    if (i == omissions.count) *ARRAY_PUSH(omissions) = (omission){what, 0};
    omissions.items[i].count += count;
}

void omissions_tell(const char *output) {
    for (size_t i = 0; i < omissions.count; i++)
        tool_say("%s: %s: %" PRIu64, output, omissions.items[i].what, omissions.items[i].count);
}
