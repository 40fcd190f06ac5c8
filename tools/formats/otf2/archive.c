#include "formats/otf2/archive.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MOST_ANCHOR = 1 << 20, TRACE_FORMAT = 2, SUBSTRATE_SION = 2, COMPRESSION_ZLIB = 2 };

static const char *suffix_of(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && !strchr(dot, '/') ? dot : name + strlen(name);
}

static bool is_location_file(const char *name, uint64_t *id) {
    char *suffix;
    errno = 0;
    *id = strtoull(name, &suffix, 10);
    bool plain_number = *name >= '0' && *name <= '9' && (*name != '0' || suffix == name + 1);
    return plain_number && !errno && (!strcmp(suffix, ".evt") || !strcmp(suffix, ".def"));
}

static bool holds_locations(const char *path) {
    DIR *directory = opendir(path);
    if (!directory) return false;
    const struct dirent *entry;
    for (uint64_t id; (entry = readdir(directory)) && !is_location_file(entry->d_name, &id);)
        continue;
    closedir(directory);
    return entry != NULL;
}

static bool set_base(char base[MOST_BASE], const char *path, const char *end) {
    return snprintf(base, MOST_BASE, "%.*s", (int)(end - path), path) < MOST_BASE;
}

static size_t find_inside(const char *path, char base[MOST_BASE]) {
    DIR *directory = opendir(path);
    size_t count = 0;
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        char inner[PATH_MAX], found[MOST_BASE];
        if (*entry->d_name == '.' ||
            snprintf(inner, sizeof inner, "%s/%s", path, entry->d_name) >= MOST_BASE)
            continue;
        bool anchor = strcmp(suffix_of(inner), ".otf2") == 0 && entry->d_type != DT_DIR;
        if (!anchor && (entry->d_type == DT_REG || !holds_locations(inner))) continue;
        set_base(found, inner, anchor ? suffix_of(inner) : inner + strlen(inner));
        if (!count || strcmp(found, base) != 0) count++;
        memcpy(base, found, MOST_BASE);
    }
    if (directory) closedir(directory);
    return count;
}

size_t otf2_find(const char *path, char base[MOST_BASE]) {
    char real[PATH_MAX];
    struct stat status;
    uint64_t id;
    if (stat(path, &status) != 0 || !realpath(path, real)) return 0;
    if (S_ISDIR(status.st_mode))
        return holds_locations(path) ? set_base(base, real, real + strlen(real))
                                     : find_inside(path, base);
    const char *slash = strrchr(real, '/');
    if (is_location_file(slash + 1, &id)) return set_base(base, real, slash);
    return set_base(base, path, suffix_of(path));
}

const char *otf2_path(char path[PATH_MAX], const char *base, const otf2_location *location,
                      const char *suffix) {
    if (location)
        snprintf(path, PATH_MAX, "%.*s/%" PRIu64 "%s", MOST_BASE, base, location->id, suffix);
    else
        snprintf(path, PATH_MAX, "%.*s%s", MOST_BASE, base, suffix);
    return path;
}

bool otf2_open(otf2_archive *archive, window *in, const char *path) {
    if (window_open(in, path, MOST_CHUNK + CHUNK_HEADER + TIMESTAMP_SIZE, 0)) return true;
    if (errno != ENOENT && errno != ENOTDIR)
        pass_fail(archive->pass, TB_SYSTEM, "cannot read %s", path);
    return false;
}

void otf2_close(otf2_archive *archive, window *in, const char *path) {
    if ((errno = in->error)) pass_fail(archive->pass, TB_SYSTEM, "cannot read %s", path);
    window_close(in);
}

static void take_properties(byte_cursor *in, otf2_anchor *anchor) {
    const uint8_t *start = in->at;
    for (uint64_t count = 2 * (uint64_t)take_u32(in); count && !in->failed; count--)
        take_string(in);
    anchor->properties = (tb_bytes){(const char *)start, (size_t)(in->at - start)};
    anchor->trace_id = take_u64(in);
}

static bool is_chunk_size(uint64_t size) {
    return size >= LEAST_CHUNK && size <= MOST_CHUNK;
}

static bool decode_anchor(otf2_archive *archive, byte_cursor in) {
    otf2_anchor *anchor = &archive->anchor;
    if (!take_chunk_start(&in) || strcmp(take_string(&in).data, "OTF2") != 0) return false;
    anchor->big_endian = in.big_endian;
    uint8_t anchor_format = take_u8(&in), record_format = take_u8(&in);
    take_into(&in, anchor->version, sizeof anchor->version);
    anchor->newer = (anchor->version[0] << 8 | anchor->version[1]) > 0x300;
    anchor->event_chunk = take_u64(&in);
    anchor->definition_chunk = take_u64(&in);
    uint8_t substrate = take_u8(&in), compression = take_u8(&in);
    anchor->packed = substrate == SUBSTRATE_SION || compression == COMPRESSION_ZLIB;
    take_u64(&in); /* how many locations the definitions hold */
    anchor->definitions = take_u64(&in);
    anchor->machine = take_string(&in);
    anchor->creator = take_string(&in);
    anchor->description = take_string(&in);
    if (anchor_format > 1) take_properties(&in, anchor);
    if (anchor_format > 2) anchor->extras = take_u32(&in), anchor->extras += take_u32(&in);
    if (in.failed || (anchor_format == 3 && take_u8(&in) != MARK_END_OF_FILE)) return false;
    if (record_format > TRACE_FORMAT && anchor->newer)
        pass_fail(archive->pass, TB_NEWER,
                  "it has OTF2 trace format %d, and this release reads up to 2", record_format);
    return anchor_format && record_format <= TRACE_FORMAT && substrate && substrate <= 3 &&
           compression && compression <= COMPRESSION_ZLIB && is_chunk_size(anchor->event_chunk) &&
           is_chunk_size(anchor->definition_chunk);
}

void otf2_read_anchor(otf2_archive *archive) {
    char path[PATH_MAX];
    window in;
    if (!otf2_open(archive, &in, otf2_path(path, archive->base, NULL, ".otf2"))) return;
    tb_bytes bytes = window_peek(&in, MOST_ANCHOR);
    char *copy = memcpy(tool_need(malloc(bytes.size + 1)), bytes.data, bytes.size);
    bool whole = decode_anchor(archive, cursor_over((tb_bytes){copy, bytes.size}, false));
    if (!whole) archive->anchor = (otf2_anchor){0};
    archive->anchor.state = whole ? FILE_WHOLE : FILE_DAMAGED;
    archive->anchor.bytes = copy;
    archive->pass->report.bytes += in.file_size;
    otf2_close(archive, &in, path);
}

otf2_location *otf2_location_of(otf2_archive *archive, uint64_t id) {
    otf2_location *location = store_find(&archive->locations, id);
    if (location) return location;
    location = store_add(&archive->locations, id, sizeof *location);
    if (location) *location = (otf2_location){.id = id};
    return location;
}

static int by_id(const void *a, const void *b) {
    return (*(otf2_location *const *)a)->id < (*(otf2_location *const *)b)->id ? -1 : 1;
}

void otf2_list_locations(otf2_archive *archive) {
    format_pass *pass = archive->pass;
    DIR *directory = opendir(archive->base);
    if (!directory && errno != ENOENT && errno != ENOTDIR)
        pass_fail(pass, TB_SYSTEM, "cannot read %s", archive->base);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        char path[PATH_MAX];
        struct stat status;
        uint64_t id;
        if (!is_location_file(entry->d_name, &id)) continue;
        const otf2_location *location = otf2_location_of(archive, id);
        if (location &&
            stat(otf2_path(path, archive->base, location, suffix_of(entry->d_name)), &status) == 0)
            archive->total_bytes += (uint64_t)status.st_size;
        if (location && !archive->anchor.state) pass->live |= is_being_written(path);
    }
    if (directory) closedir(directory);
    if (archive->locations.all.count)
        qsort(archive->locations.all.items, archive->locations.all.count, sizeof(void *), by_id);
}
