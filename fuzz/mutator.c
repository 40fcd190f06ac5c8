/* Changes a result the way a hostile writer would, and mends its checksums. */
#include <stdlib.h>

#include "damage/forge.h"
#include "damage/packed_journal.h"
#include "format/journal.h"
#include "support/specimen.h"
#include "workplace.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

enum { MOST_GROWTH = 64 };

static size_t draw(unsigned *seed, size_t below) {
    return below ? ((size_t)rand_r(seed) >> 4) % below : 0;
}

static void plant_specimen(image *file, image *journal, unsigned *seed, bool killed) {
    const char *directory = workplace_path("specimen");
    specimen_plan plan = {draw(seed, 1000), 1 + (uint32_t)draw(seed, 3),
                          2 + (uint32_t)draw(seed, 24), .killed = killed,
                          .options.codec =
                              draw(seed, 4) ? TB_UNCOMPRESSED : (tb_codec)draw(seed, 2)};
    specimen_free(specimen_make(plan, directory));
    result_image made = result_load(directory);
    workplace_clear(directory);
    image_free(file);
    image_free(journal);
    *file = image_of(made.file.bytes, made.file.size);
    if (killed) *journal = journal_pack(made.journal);
    result_free(&made);
}

static void mutate_stretch(image *own, size_t at, size_t size, size_t growth) {
    image changed = image_of(own->bytes + at, size);
    image_append(&changed, NULL, growth);
    size_t length = changed.size ? LLVMFuzzerMutate(changed.bytes, size, changed.size) : 0;
    image_splice(own, at, size, changed.bytes, growth ? length : size);
    image_free(&changed);
}

static void mutate_journal(image *journal, unsigned *seed) {
    size_t at = WORD * (1 + draw(seed, journal->size / WORD));
    if (at + WORD > journal->size) return;
    uint64_t word =
        htole64(extremes[draw(seed, extreme_count)] << 8 * draw(seed, 2) * draw(seed, 8));
    size_t rest = journal->size - at;
    if (draw(seed, 4))
        mutate_stretch(journal, at, lesser(rest, WORD << draw(seed, 8)), 0);
    else
        image_splice(journal, at, draw(seed, 4) ? WORD : 0, &word, draw(seed, 8) ? WORD : 0);
}

static void replace_payload(image *file, frame chosen, image payload) {
    uint8_t header[FRAME_HEADER_SIZE];
    size_t size = frame_size(&chosen.header);
    chosen.header.payload_size = (uint32_t)payload.size;
    frame_header_encode(&chosen.header, header);
    image_splice(&payload, 0, 0, header, sizeof header);
    image_splice(file, chosen.position, size, payload.bytes, payload.size);
    image_free(&payload);
}

/* Events frames get half of the attention. */
static bool choose_frame(image file, unsigned *seed, frame *chosen) {
    size_t count = 0;
    bool wants_events = draw(seed, 2);
    frame found;
    for (size_t at = 0; image_next_frame(file, &at, &found);) {
        size_t weight = wants_events && found.header.section >= TB_SECTION_EVENTS ? 16 : 1;
        if (draw(seed, count += weight) < weight) *chosen = found;
    }
    return count;
}

static void mutate_frame(image *file, frame chosen, unsigned *seed) {
    size_t at = chosen.position, size = frame_size(&chosen.header),
           payload = chosen.header.payload_size;
    frame other = chosen;
    switch (draw(seed, 10)) {
    case 0: mutate_stretch(file, at, FRAME_HEADER_SIZE, 0); break;
    case 1: image_splice(file, at, draw(seed, 2) ? size : SIZE_MAX, NULL, 0); break;
    case 2:
        choose_frame(*file, seed, &other);
        image_splice(file, other.position, 0, file->bytes + at, size);
        break;
    case 3: {
        image changed = image_of(chosen.payload.at, payload);
        mutate_stretch(&changed, 0, payload, MOST_GROWTH);
        replace_payload(file, chosen, changed);
        break;
    }
    case 4:
    case 5:
        replace_payload(file, chosen,
                        payload_with_lie(chosen.header.section, chosen.payload, draw(seed, payload),
                                         extremes[draw(seed, extreme_count)]));
        break;
    default: mutate_stretch(file, at + FRAME_HEADER_SIZE, payload, 0);
    }
}

static void put_frames_in_place(image file) {
    frame found;
    for (size_t at = 0; image_next_frame(file, &at, &found);) {
        found.header.offset = found.position;
        found.header.synced = lesser(found.header.synced, found.position);
        frame_header_encode(&found.header, file.bytes + found.position);
    }
}

static void mutate_file(image *file, unsigned *seed) {
    frame chosen;
    size_t size = file->size;
    if (draw(seed, 16) && choose_frame(*file, seed, &chosen))
        mutate_frame(file, chosen, seed);
    else
        mutate_stretch(file, 0, size, MOST_GROWTH);
    if (!draw(seed, 16)) return;
    image_mend_checksums(*file);
    if (file->size != size && draw(seed, 4)) put_frames_in_place(*file);
    if (draw(seed, file->size == size ? 8 : 3)) return;
    image indexed = forge_file(*file, (lie){0});
    image_free(file);
    *file = indexed;
}

size_t mutate_result(uint8_t *data, size_t size, size_t capacity, unsigned seed,
                     unsigned journal_share) {
    size_t start = packed_journal_start((image){data, size});
    image file = image_of(data, start), journal = image_of(data + start, size - start);
    bool for_journal = draw(&seed, 8) < journal_share;
    if (!draw(&seed, for_journal && !journal.size ? 20 : 1000))
        plant_specimen(&file, &journal, &seed, for_journal);
    else if (for_journal && journal.size)
        mutate_journal(&journal, &seed);
    else
        mutate_file(&file, &seed);
    image_append(&file, journal.bytes, journal.size);
    size = lesser(file.size, capacity);
    memcpy(data, file.bytes, size);
    image_free(&file);
    image_free(&journal);
    return size;
}
