/* barectf with 64 KiB packets, each written out as it fills. */
#include <barectf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "calls/calls.h"
#include "support/measure.h"

static struct barectf_default_ctx context;
static uint8_t packet[64 << 10];
static uint64_t now;
static int file;

static uint64_t read_clock(void *unused) {
    (void)unused;
    return now;
}

static int is_full(void *unused) {
    (void)unused;
    return 0;
}

static void open_packet(void *unused) {
    (void)unused;
    barectf_default_open_packet(&context);
}

static void close_packet(void *unused) {
    (void)unused;
    barectf_default_close_packet(&context);
    require(write(file, packet, sizeof packet) == sizeof packet, "writing a packet");
}

void write_barectf(const call_trace *trace, const char *directory) {
    char path[4096];
    snprintf(path, sizeof path, "%s/stream", directory);
    mkdir(directory, 0700);
    file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    now = FIRST_TIME;
    barectf_init(
        &context, packet, sizeof packet,
        (struct barectf_platform_callbacks){read_clock, is_full, open_packet, close_packet}, NULL);
    open_packet(NULL);
    for (const call *own = trace->calls, *end = own + trace->count; own < end; own++) {
        now += own->delta;
        if (own->is_exit)
            barectf_default_trace_leave(&context, own->function);
        else
            barectf_default_trace_enter(&context, own->function);
    }
    if (barectf_packet_is_open(&context)) close_packet(NULL);
    close(file);
}
