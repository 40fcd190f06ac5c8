/* barectf with 64 KiB packets, each written out as it fills. */
#ifndef BENCH_SUPPORT_BARECTF_FILE_H
#define BENCH_SUPPORT_BARECTF_FILE_H

#include <barectf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/measure.h"

typedef struct {
    struct barectf_default_ctx context;
    uint64_t now; /* the time of the next event */
    int descriptor;
    uint8_t packet[64 << 10];
} ctf_file;

static inline uint64_t ctf_clock(void *file) {
    return ((ctf_file *)file)->now;
}

static inline int ctf_is_full(void *file) {
    (void)file;
    return 0;
}

static inline void ctf_open_packet(void *file) {
    barectf_default_open_packet(&((ctf_file *)file)->context);
}

static inline void ctf_close_packet(void *context) {
    ctf_file *file = context;
    barectf_default_close_packet(&file->context);
    require(write(file->descriptor, file->packet, sizeof file->packet) == sizeof file->packet,
            "writing a packet");
}

static inline void ctf_open(ctf_file *file, const char *directory, size_t number) {
    char path[4096];
    snprintf(path, sizeof path, "%s/stream-%zu", directory, number);
    mkdir(directory, 0700);
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    barectf_init(&file->context, file->packet, sizeof file->packet,
                 (struct barectf_platform_callbacks){ctf_clock, ctf_is_full, ctf_open_packet,
                                                     ctf_close_packet},
                 file);
    ctf_open_packet(file);
}

static inline void ctf_close(ctf_file *file) {
    if (barectf_packet_is_open(&file->context)) ctf_close_packet(file);
    close(file->descriptor);
}

#endif
