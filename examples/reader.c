/* Prints each span of a result with its length. The result may be live, killed or damaged. */
#include <inttypes.h>
#include <stdio.h>
#include <tracebook.h>

int main(int argc, char **argv) {
    tb_error error;
    tb_reader_options options = {.size = sizeof options, .kinds = 1 << TB_EXIT};
    tb_reader *reader = tb_reader_open(argc > 1 ? argv[1] : "result", &options, &error);
    if (!reader) return fprintf(stderr, "%s\n", error.message), 1;

    for (const tb_event *event; (event = tb_reader_next(reader));)
        printf("%s: %s took %" PRIu64 " ns\n", event->stream->name, tb_event_name(event),
               event->time - event->entered);

    /* Not TB_OK if anything was missing from what came above. */
    if (tb_reader_close(reader, &error) != TB_OK) return fprintf(stderr, "%s\n", error.message), 1;
    return 0;
}
