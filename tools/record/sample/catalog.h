/* The events that the kernel offers on any processor, by perf's names for them. */
#ifndef TOOLS_RECORD_SAMPLE_CATALOG_H
#define TOOLS_RECORD_SAMPLE_CATALOG_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name;
    uint32_t type;
    uint64_t config;
} sampled_event;

bool event_named(const char *name, sampled_event *event);

/* NULL if it is not in the catalog. */
const char *name_in_catalog(uint32_t type, uint64_t config);

void events_list(void);

#endif
