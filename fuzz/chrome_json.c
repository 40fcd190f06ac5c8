/* The input is a Chrome JSON file, plain or gzip. */
#include "formats/chrome/chrome.h"
#include "salvage.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    write_bytes(scratch_path("trace.json"), data, size);
    exercise(&chrome_format, "trace.json", size);
    return 0;
}
