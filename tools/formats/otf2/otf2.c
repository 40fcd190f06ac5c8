/* OTF2 is read and written here without libotf2, which trusts lengths, and on a cut file repeats
 * events without end. */
#include "formats/otf2/otf2.h"

#include <unistd.h>

#include "formats/otf2/jobs.h"

static bool recognise(const format_candidate *candidate) {
    char base[MOST_BASE], path[PATH_MAX];
    const char *suffix = strrchr(candidate->path, '.');
    if (candidate->directory) return otf2_find(candidate->path, base) > 0;
    if (candidate->gzip || !otf2_find(candidate->path, base)) return false;
    byte_cursor head = cursor_over(candidate->head, false);
    bool chunked = take_chunk_start(&head);
    if (chunked && strcmp(take_string(&head).data, "OTF2") == 0) return true;
    /* Any other part, or an anchor with nothing left of it, is known by the company it keeps. */
    return (chunked || (suffix && strcmp(suffix, ".otf2") == 0)) &&
           access(otf2_path(path, base, NULL, "/"), F_OK) == 0;
}

static void tell_missing(otf2_archive *archive) {
    format_pass *pass = archive->pass;
    char path[PATH_MAX];
    flaw found = {FLAW_HARMLESS, otf2_path(path, archive->base, NULL, ".otf2"),
                  .offset = TB_UNKNOWN};
    if (pass->live) {
        found.kind = FLAW_NO_END;
        pass_flaw(pass, found, "the anchor and the definitions are not written yet");
        return;
    }
    if (archive->anchor.state != FILE_WHOLE)
        pass_flaw(pass, found, "the anchor is %s", archive->anchor.state ? "damaged" : "missing");
    found =
        (flaw){FLAW_NAMES_LOST, otf2_path(path, archive->base, NULL, ".def"), .offset = TB_UNKNOWN};
    if (archive->global == FILE_MISSING)
        pass_flaw(pass, found,
                  "the definitions are missing, as after a kill: names are "
                  "placeholders, and the unit of time is unknown");
}

static void read_locations(otf2_archive *archive) {
    format_pass *pass = archive->pass;
    otf2_scope scope = otf2_scope_of(archive);
    otf2_repair *repair = pass->output ? otf2_repair_begin(&scope) : NULL;
    otf2_import *import = pass->writer ? otf2_import_begin(&scope) : NULL;
    for (size_t i = 0; i < archive->locations.all.count && !pass_failed(pass); i++) {
        otf2_location *location = archive->locations.all.items[i];
        otf2_scope_enter(&scope, location);
        if (repair)
            otf2_repair_location(repair, location);
        else if (import)
            otf2_import_location(import, location);
        else
            otf2_read_events(archive, location, NULL);
    }
    if (!pass_failed(pass)) otf2_tell_endings(archive);
    if (repair) otf2_repair_end(repair);
    if (import) otf2_import_end(import);
    otf2_scope_free(&scope);
}

static void read_archive(otf2_archive *archive) {
    format_pass *pass = archive->pass;
    char path[PATH_MAX];
    otf2_read_anchor(archive);
    otf2_read_global_definitions(archive);
    otf2_list_locations(archive);
    if (archive->anchor.packed && !archive->total_bytes)
        pass_fail(pass, TB_FOREIGN,
                  "OTF2 in SIONlib containers or with zlib is unsupported; "
                  "write it with the POSIX substrate and no compression");
    if (!archive->locations.all.count) otf2_location_of(archive, 0); /* readers insist on one */
    if (pass_failed(pass)) return;
    tell_missing(archive);
    read_locations(archive);
    pass->report.streams = archive->locations.all.count;
    if (!pass->report.events && pass->report.unrepaired_loss)
        pass_flaw(pass, (flaw){FLAW_NO_END, .offset = TB_UNKNOWN},
                  "there is nothing to salvage: no event is on disk, where OTF2 puts them only "
                  "when a buffer fills");
    pass_omit(pass, "snapshots and thumbnails", archive->anchor.extras);
    pass_omit(pass, "marker files",
              access(otf2_path(path, archive->base, NULL, ".marker"), F_OK) == 0);
}

static void scan(format_pass *pass) {
    otf2_archive archive = {.pass = pass,
                            .locations = {.pass = pass, .contents = "locations"},
                            .definitions = {.pass = pass, .contents = "definitions"}};
    pass->report.bytes = 0;
    pass->memory -= pass->memory > 4 * MOST_CHUNK
                        ? 2 * MOST_CHUNK
                        : pass->memory / 2; /* a chunk, and its stretches */
    size_t found = otf2_find(pass->path, archive.base);
    if (found == 1)
        read_archive(&archive);
    else
        pass_fail(pass, TB_FOREIGN, "it holds %s OTF2 archive; name one anchor (NAME.otf2)",
                  found ? "more than one" : "no");
    store_clear(&archive.locations);
    store_clear(&archive.definitions);
    free(archive.anchor.bytes);
}

const trace_format otf2_format = {.name = "OTF2",
                                  .clean_means = "clean means that records, time order and event "
                                                 "counts are sound; a changed value cannot be seen",
                                  .recognise = recognise,
                                  .scan = scan};
