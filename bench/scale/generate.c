/* Writes a large result of nested calls, and prints how many events and calls it holds.
 *
 * generate RESULT FILES EVENTS [kill]
 *
 * Each file is a rank with EVENTS events. Its calls follow a fixed random pattern, and its times
 * are random throughout, so a file costs most of a byte an event. With `kill` the writer of the
 * last file dies instead of closing it. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracebook.h>

enum { FUNCTIONS = 200, PATTERN = 4096, DEEPEST = 24 };

static uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

/* A function to enter, or 0 to exit. It ends as deep as it starts. */
static void make_pattern(tb_writer *writer, tb_name *pattern) {
    uint64_t seed = 1;
    for (unsigned i = 0, depth = 0; i < PATTERN; i++) {
        bool enters =
            depth < PATTERN - i && (!depth || (depth < DEEPEST && next_random(&seed) % 2));
        char name[32];
        snprintf(name, sizeof name, "function_%" PRIu64, next_random(&seed) % FUNCTIONS);
        pattern[i] = enters ? tb_intern(writer, name) : 0;
        depth = enters ? depth + 1 : depth - 1;
    }
}

static void require(bool success, const char *message) {
    if (success) return;
    fprintf(stderr, "generate: %s\n", message);
    exit(1);
}

static tb_writer *write_rank(const char *result, uint64_t rank, uint64_t events, uint64_t *calls) {
    tb_error error;
    tb_writer_options options = {.size = sizeof options, .flags = TB_NEVER_DROP};
    tb_writer *writer = tb_writer_open(result, &options, &error);
    require(writer, error.message);
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, rank);
    tb_set_property(writer, "rank", text);
    tb_name pattern[PATTERN];
    make_pattern(writer, pattern);
    tb_stream *stream = tb_stream_open(writer, "main");
    for (uint64_t i = 0, time = 1000, seed = rank; i < events; i++) {
        tb_name name = pattern[i % PATTERN];
        time += 20 + next_random(&seed) % 16;
        require((name ? tb_enter(stream, time, name) : tb_exit(stream, time)) == TB_OK,
                "an event was refused; is the disk full?");
        *calls += name != 0;
    }
    return writer;
}

int main(int argc, char **argv) {
    require(argc == 4 || argc == 5, "usage: generate RESULT FILES EVENTS [kill]");
    uint64_t files = strtoull(argv[2], NULL, 10), events = strtoull(argv[3], NULL, 10), calls = 0;
    for (uint64_t rank = 0; rank < files; rank++) {
        tb_writer *writer = write_rank(argv[1], rank, events, &calls);
        if (rank + 1 == files) {
            printf("%" PRIu64 " %" PRIu64 "\n", files * events, calls);
            fflush(stdout);
            if (argc == 5) raise(SIGKILL);
        }
        tb_error error;
        require(tb_writer_close(writer, &error) == TB_OK, error.message);
    }
    return 0;
}
