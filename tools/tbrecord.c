/* tbrecord: samples or traces a program into a result. */
#include <fcntl.h>
#include <unistd.h>

#include "record/recording.h"

/* Else the recorder's own files would take the numbers of streams that the caller has closed.
 * They are closed again for the command. */
static void hold_standard_descriptors(void) {
    int descriptor;
    do descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0) close(descriptor);
}

int main(int argc, char **argv) {
    static record_options options;
    int status;
    hold_standard_descriptors();
    if (console_run(argc, argv, &status)) return status;
    options_parse(&options, argc, argv);
    return record(&options);
}
