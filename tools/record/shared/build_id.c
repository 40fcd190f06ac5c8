#include "record/shared/build_id.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static uint64_t aligned(uint64_t offset, size_t alignment) {
    uint64_t mask = alignment == 8 ? 7 : 3;
    return (offset + mask) & ~mask;
}

static tb_bytes build_id_in_notes(const void *notes, size_t size, size_t alignment) {
    const char *bytes = notes;
    ElfW(Nhdr) note;
    for (uint64_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, bytes + at, sizeof note);
        uint64_t name = at + sizeof note, body = aligned(name + note.n_namesz, alignment);
        if (body + note.n_descsz > size) break;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && !memcmp(bytes + name, "GNU", 4))
            return (tb_bytes){bytes + body, note.n_descsz};
        at = aligned(body + note.n_descsz, alignment);
    }
    return (tb_bytes){0};
}

tb_bytes build_id_in_memory(uintptr_t bias, const ElfW(Phdr) * segments, size_t count) {
    tb_bytes id = {0};
    for (const ElfW(Phdr) *at = segments; at < segments + count && !id.size; at++)
        if (at->p_type == PT_NOTE)
            id = build_id_in_notes((const void *)(bias + at->p_vaddr), at->p_filesz, at->p_align);
    return id;
}

tb_bytes build_id_in_file(int file) {
    static char notes[MOST_NOTES];
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    tb_bytes id = {0};
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof segment)
        return id;
    for (size_t i = 0; i < header.e_phnum && !id.size; i++) {
        off_t at = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, at) != sizeof segment) break;
        if (segment.p_type != PT_NOTE) continue;
        size_t wanted = segment.p_filesz < sizeof notes ? segment.p_filesz : sizeof notes;
        ssize_t size = pread(file, notes, wanted, (off_t)segment.p_offset);
        if (size > 0) id = build_id_in_notes(notes, (size_t)size, segment.p_align);
    }
    return id;
}

tb_bytes build_id_of_kernel(char notes[MOST_NOTES]) {
    int file = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
    if (file < 0) return (tb_bytes){0};
    ssize_t size = read(file, notes, MOST_NOTES);
    close(file);
    return build_id_in_notes(notes, size > 0 ? (size_t)size : 0, 4);
}
