/* The input is the files of an OTF2 archive, in the order below, with "<cut>" between them. An
 * empty or absent part is a missing file. */
#include "formats/otf2/otf2.h"

#include <string.h>
#include <sys/stat.h>

#include "salvage.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"t/0.evt", "t/0.def", "t.def",
                                        "t.otf2",  "t/1.evt", "t/1.def"};
    static const char cut[] = "<cut>";
    const uint8_t *end = data + size;
    mkdir(scratch_path("t"), 0700);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const uint8_t *next = memmem(data, (size_t)(end - data), cut, strlen(cut));
        size_t part = (size_t)((next ? next : end) - data);
        if (part)
            write_bytes(scratch_path(names[i]), data, part);
        else
            unlink(scratch_path(names[i]));
        data = next ? next + strlen(cut) : end;
    }
    exercise(&otf2_format, "t", size);
    return 0;
}
