#include "damage/image.h"

#include <fcntl.h>
#include <glob.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/journal.h"

enum { PAYLOAD_SIZE_AT = 20, PAYLOAD_HASH_AT = 72, HEADER_HASH_AT = 80 };

image image_of(const void *bytes, size_t size) {
    image own = {0};
    image_append(&own, bytes, size);
    return own;
}

void image_free(image *own) {
    free(own->bytes);
    *own = (image){0};
}

bool image_equals(image a, image b) {
    return a.size == b.size && (!a.size || memcmp(a.bytes, b.bytes, a.size) == 0);
}

image image_load(const char *path) {
    struct stat facts;
    int file = open(path, O_RDONLY);
    if (file < 0) return (image){0};
    if (fstat(file, &facts) != 0) abort();
    image own = image_of(NULL, (size_t)facts.st_size);
    if (read(file, own.bytes, own.size) != facts.st_size || close(file) != 0) abort();
    return own;
}

void image_save(image own, const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    if (file < 0 || write(file, own.bytes, own.size) != (ssize_t)own.size || close(file) != 0)
        perror(path), abort();
}

void image_splice(image *own, size_t at, size_t removed, const void *bytes, size_t size) {
    at = lesser(at, own->size);
    size_t kept = own->size - at - lesser(removed, own->size - at);
    uint8_t *joined = calloc(1, at + size + kept + 1);
    if (!joined) abort();
    if (at) memcpy(joined, own->bytes, at);
    if (bytes) memcpy(joined + at, bytes, size);
    if (kept) memcpy(joined + at + size, own->bytes + own->size - kept, kept);
    free(own->bytes);
    *own = (image){joined, at + size + kept};
}

void image_append(image *own, const void *bytes, size_t size) {
    size_t needed = own->size + size + 1;
    if ((!own->bytes || malloc_usable_size(own->bytes) < needed) &&
        !(own->bytes = realloc(own->bytes, needed + own->size)))
        abort();
    if (bytes)
        memcpy(own->bytes + own->size, bytes, size);
    else
        memset(own->bytes + own->size, 0, size);
    own->size += size;
}

bool image_next_frame(image own, size_t *at, frame *found) {
    for (; *at + FRAME_HEADER_SIZE <= own.size; ++*at) {
        cursor in = cursor_over(own.bytes + *at, own.size - *at);
        if (*in.at != (uint8_t)*FRAME_MAGIC ||
            frame_header_decode(in, &found->header) != HEADER_VALID)
            continue;
        cursor_child(&in, FRAME_HEADER_SIZE);
        found->payload = cursor_child(&in, found->header.payload_size);
        if (in.failed) continue;
        found->position = *at;
        *at += frame_size(&found->header);
        return true;
    }
    return false;
}

frame image_find_frame(image own, tb_section section, size_t nth) {
    frame found;
    for (size_t at = 0; image_next_frame(own, &at, &found);)
        if (found.header.section == section && !nth--) return found;
    abort();
}

static void store_checksum(uint8_t *place, cursor covered) {
    sink out = sink_over(place, sizeof(uint64_t));
    sink_fixed(&out, checksum(covered), sizeof(uint64_t));
}

/* From the end, because one frame's payload may hold the header of another. */
void image_mend_checksums(image own) {
    for (size_t at = own.size - lesser(own.size, FRAME_HEADER_SIZE - 1); at--;) {
        uint8_t *start = own.bytes + at;
        if (*start != (uint8_t)*FRAME_MAGIC || memcmp(start, FRAME_MAGIC, FRAME_MAGIC_SIZE) != 0)
            continue;
        cursor size = cursor_over(start + PAYLOAD_SIZE_AT, sizeof(uint32_t));
        cursor rest = cursor_over(start + FRAME_HEADER_SIZE, own.size - at - FRAME_HEADER_SIZE);
        store_checksum(start + PAYLOAD_HASH_AT,
                       cursor_child(&rest, cursor_fixed(&size, sizeof(uint32_t))));
        store_checksum(start + HEADER_HASH_AT, cursor_over(start, HEADER_HASH_AT));
    }
}

void journal_change_boot(image journal) {
    store_checksum(journal.bytes + JOURNAL_BOOT * WORD, cursor_over("another boot", 12));
    store_checksum(journal.bytes + JOURNAL_HASH * WORD,
                   cursor_over(journal.bytes, JOURNAL_HASH * WORD));
}

result_image result_load(const char *directory) {
    result_image own = {0};
    char name[PATH_MAX + 1];
    glob_t found;
    snprintf(name, sizeof name, "%s/*.tb", directory);
    if (glob(name, 0, NULL, &found) != 0 || found.gl_pathc != 1) abort();
    snprintf(own.path, sizeof own.path, "%s", found.gl_pathv[0]);
    globfree(&found);
    snprintf(name, sizeof name, "%sj", own.path);
    own.file = image_load(own.path);
    own.journal = image_load(name);
    return own;
}

void result_free(result_image *own) {
    image_free(&own->file);
    image_free(&own->journal);
}

void result_save(const char *path, image file, image journal) {
    char name[PATH_MAX + 1];
    snprintf(name, sizeof name, "%sj", path);
    image_save(file, path);
    if (journal.size)
        image_save(journal, name);
    else
        unlink(name);
}
