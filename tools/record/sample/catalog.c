#include "record/sample/catalog.h"

#include <linux/perf_event.h>
#include <stdlib.h>

#include "cli/output.h"

static const sampled_event catalog[] = {
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"alignment-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS},
    {"emulation-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
    {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES}};

enum { CATALOG_SIZE = sizeof catalog / sizeof *catalog };

bool event_named(const char *name, sampled_event *event) {
    for (size_t i = 0; i < CATALOG_SIZE; i++) {
        if (strcmp(name, catalog[i].name) != 0) continue;
        *event = catalog[i];
        return true;
    }
    size_t digits = *name == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
    if (!digits || digits > 16 || name[1 + digits]) return false;
    *event = (sampled_event){name, PERF_TYPE_RAW, strtoull(name + 1, NULL, 16)};
    return true;
}

const char *name_in_catalog(uint32_t type, uint64_t config) {
    for (size_t i = 0; i < CATALOG_SIZE; i++)
        if (catalog[i].type == type && catalog[i].config == config) return catalog[i].name;
    return NULL;
}

void events_list(void) {
    for (size_t i = 0; i < CATALOG_SIZE; i++)
        put_format(standard_output(), "%-25s%s\n", catalog[i].name,
                   catalog[i].type == PERF_TYPE_SOFTWARE ? "software" : "hardware");
    put_format(standard_output(), "%-25s%s\n", "rHEX", "hardware, by its code, like r00c0");
}
