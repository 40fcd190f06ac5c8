/* Writes spans and a counter.  cc spans.c $(pkg-config --cflags --libs tracebook) */
#include <stdio.h>
#include <tracebook.h>

int main(void) {
    tb_error error;
    tb_writer *writer = tb_writer_open("result", NULL, &error);
    if (!writer) return fprintf(stderr, "%s\n", error.message), 1;
    tb_stream *stream = tb_stream_open(writer, "main"); /* one for each thread */
    tb_name parse = tb_intern(writer, "parse"), lines = tb_intern(writer, "lines");

    for (int i = 1; i <= 1000; i++) {
        tb_enter(stream, tb_now(), parse); /* from here on, a kill cannot take this event */
        tb_counter(stream, tb_now(), lines, i);
        tb_exit(stream, tb_now());
    }
    if (tb_writer_close(writer, &error) != TB_OK) return fprintf(stderr, "%s\n", error.message), 1;
    return 0;
}
