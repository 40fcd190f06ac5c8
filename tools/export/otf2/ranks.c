/* The MPI side of an archive: which location is each rank, and the communicators. Both are written
 * last, when every rank is known. */
#include "cli/output.h"
#include "export/otf2/archive.h"

enum { WORLD_LOCATIONS = 0 /* the group; that of communicator N is N + 1 */ };

void archive_note_rank(otf2_archive *archive, int64_t rank, OTF2_LocationRef location) {
    if (rank < 0 || rank >= OTF2_MOST_RANKS) return;
    while (archive->ranks.count <= (size_t)rank)
        *ARRAY_PUSH(archive->ranks) = OTF2_UNDEFINED_LOCATION;
    if (archive->ranks.items[rank] == OTF2_UNDEFINED_LOCATION)
        archive->ranks.items[rank] = location;
}

OTF2_CommRef archive_communicator(otf2_archive *archive, tb_file *file, tb_bytes name) {
    uint32_t number;
    if (!dictionary_add(&archive->groups, id_of_text(name), &number)) return number - 1;
    char key[256];
    snprintf(key, sizeof key, "group.%s", name.data);
    const char *members = tb_lookup_property(file, 0, 0, key);
    char *kept = members ? tool_need(strdup(members)) : NULL;
    *ARRAY_PUSH(archive->message_groups) =
        (struct message_group){archive_string(archive, name), kept};
    return number - 1;
}

/* From a list like "0-3,8"; all ranks if there is none. */
static void list_members(otf2_archive *archive, const char *list, word_array *members) {
    members->count = 0;
    while (!list && members->count < archive->ranks.count) {
        uint64_t rank = members->count;
        *ARRAY_PUSH(*members) = rank;
    }
    for (char *end; list && *list; list = *end == ',' ? end + 1 : NULL) {
        uint64_t rank = strtoull(list, &end, 10);
        uint64_t last = *end == '-' ? strtoull(end + 1, &end, 10) : rank;
        for (; rank <= last && last < OTF2_MOST_RANKS && members->count < OTF2_MOST_RANKS; rank++) {
            archive_note_rank(archive, (int64_t)rank, OTF2_UNDEFINED_LOCATION);
            *ARRAY_PUSH(*members) = rank;
        }
    }
}

static void write_communicator(otf2_archive *archive, OTF2_CommRef number,
                               const word_array *members) {
    OTF2_StringRef name = archive->message_groups.items[number].name;
    /* The flag says that events name their peers by rank in the world. */
    archive_require(archive, OTF2_GlobalDefWriter_WriteGroup(
                                 archive->definitions, number + 1, name, OTF2_GROUP_TYPE_COMM_GROUP,
                                 OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
                                 (uint32_t)members->count, members->items));
    archive_require(archive,
                    OTF2_GlobalDefWriter_WriteComm(archive->definitions, number, name, number + 1,
                                                   OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
}

void archive_write_ranks(otf2_archive *archive) {
    word_array members = {0};
    for (size_t i = 0; i < archive->message_groups.count; i++)
        list_members(archive, archive->message_groups.items[i].members, &members);
    if (archive->ranks.count)
        archive_require(archive,
                        OTF2_GlobalDefWriter_WriteGroup(
                            archive->definitions, WORLD_LOCATIONS,
                            archive_string(archive, text_bytes("MPI ranks")),
                            OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
                            (uint32_t)archive->ranks.count, archive->ranks.items));
    for (OTF2_CommRef i = 0; i < archive->message_groups.count; i++) {
        list_members(archive, archive->message_groups.items[i].members, &members);
        write_communicator(archive, i, &members);
        free(archive->message_groups.items[i].members);
    }
    free(members.items);
    free(archive->message_groups.items);
    free(archive->ranks.items);
}
