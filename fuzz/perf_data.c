/* The input is a perf.data file. */
#include "formats/perf/perf.h"
#include "salvage.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = scratch_path("perf.data");
    write_bytes(path, data, size);
    exercised found = exercise(&perf_format, "perf.data", size);
    if (!found.is_imported || found.checked.failure || found.imported.failure == TB_MEMORY)
        return 0;
    require(!found.imported.failure && found.imported.events == found.checked.events,
            "the import has the samples that the check counts");
    return 0;
}
