/* The bytes of a file or a journal in memory, to be damaged. Any failure aborts. */
#ifndef TESTS_DAMAGE_IMAGE_H
#define TESTS_DAMAGE_IMAGE_H

#include <limits.h>

#include "format/frame.h"

/* A zeroed one is empty. */
typedef struct {
    uint8_t *bytes;
    size_t size;
} image;

image image_of(const void *bytes, size_t size);
void image_free(image *own);
bool image_equals(image a, image b);

/* Empty if there is no such file. */
image image_load(const char *path);
void image_save(image own, const char *path);

/* Puts `size` bytes, or zeros for NULL, in the place of up to `removed` bytes at `at`. */
void image_splice(image *own, size_t at, size_t removed, const void *bytes, size_t size);
void image_append(image *own, const void *bytes, size_t size);

/* Finds the next frame from `*at` on by its header alone, and moves `*at` past it. */
bool image_next_frame(image own, size_t *at, frame *found);

/* The `nth` frame of a section, from 0. */
frame image_find_frame(image own, tb_section section, size_t nth);

/* Gives whatever starts with the magic the checksums that it needs to pass. */
void image_mend_checksums(image own);

void journal_change_boot(image journal);

/* The only file of a result, and its journal. */
typedef struct {
    char path[PATH_MAX];
    image file, journal;
} result_image;

result_image result_load(const char *directory);
void result_free(result_image *own);

/* An empty journal is none. */
void result_save(const char *path, image file, image journal);

#endif
