/* One file of a writer, from its creation to its footer. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "write/writer.h"

/* How the memory budget is shared out; what is left goes to large slots. */
enum {
    MEMORY_FOR_DEFINITIONS = 1280 << 10,
    MEMORY_FOR_A_LANE = 2400 << 10,
    BUDGET_FOR_A_LANE = 4 << 20,
    MOST_LARGE_SLOTS = 4096
};

static char *name_file(const char *directory, const char *prefix, uint64_t id, const char *suffix) {
    char *path;
    return asprintf(&path, "%s/%s-%016" PRIx64 "%s", directory, prefix, id, suffix) < 0 ? NULL
                                                                                        : path;
}

static void note_length(void *journal, uint64_t end) {
    journal_store(journal, ((journal_file *)journal)->header, JOURNAL_WRITTEN, guard(end));
}

static tb_status create_files(session *open, uint64_t id, tb_error *error) {
    const tb_writer *writer = open->writer;
    const tb_writer_options *options = &writer->options;
    char host[OS_NAME_SIZE], own_prefix[2 * OS_NAME_SIZE];
    os_host_name(host);
    snprintf(own_prefix, sizeof own_prefix, "%.*s-%d", (int)strcspn(host, "./"), host, getpid());
    const char *prefix = options->file_prefix ? options->file_prefix : own_prefix;
    if (!(open->path = name_file(writer->directory, prefix, id, ".tb")))
        return fail_system(error, ENOMEM, writer->directory, "start a file");
    int code = os_open(&open->file, open->path, O_RDWR | O_CREAT | O_EXCL, options->mode);
    if (!code) code = os_lock_take(&open->file_lock, open->path, true);
    if (code) return fail_system(error, code, open->path, "create it");

    const char *elsewhere = options->journal_directory;
    char *path = name_file(elsewhere ? elsewhere : writer->directory, prefix, id, ".tbj");
    char *link = path && elsewhere ? name_file(writer->directory, prefix, id, ".tbj") : NULL;
    if (!path || (elsewhere && !link))
        return free(path), fail_system(error, ENOMEM, open->path, "start its journal");
    code = journal_create(&open->journal, path, link, options->mode, id);
    return code ? fail_system(error, code, path, "create it") : TB_OK;
}

static bool share_out_memory(session *open) {
    size_t memory = open->writer->options.memory;
    size_t lanes = lesser(memory / BUDGET_FOR_A_LANE, os_core_count());
    size_t slots = (memory - MEMORY_FOR_DEFINITIONS - lanes * MEMORY_FOR_A_LANE) / LARGE_SLOT;
    if (!(open->lanes = budget_take(&open->memory, lanes * sizeof(lane)))) return false;
    for (; open->lane_count < lanes; open->lane_count++) {
        lane *sealer = &open->lanes[open->lane_count];
        sealer->owner = open;
        sealer->memory.limit = SIZE_MAX;
        pthread_mutex_init(&sealer->turnstile, NULL);
        pthread_mutex_init(&sealer->lock, NULL);
    }
    return pool_start(&open->pool, &open->journal, (uint32_t)lesser(slots, MOST_LARGE_SLOTS));
}

session *session_open(tb_writer *writer, tb_error *error) {
    session *open = os_reallocate(NULL, sizeof *open);
    if (!open) return fail_system(error, ENOMEM, writer->directory, "start a file"), NULL;
    uint64_t id = os_random();
    *open = (session){.writer = writer,
                      .gate = os_page_wiped_on_fork(),
                      .memory.limit = SIZE_MAX,
                      .account.memory = &open->memory,
                      .out = {.file = &open->file,
                              .account = &open->account,
                              .file_id = id,
                              .on_append = note_length,
                              .context = &open->journal}};
    appender_start(&open->out);
    pthread_mutex_init(&open->queue, NULL);
    bool has_memory = open->gate && share_out_memory(open);
    if (!has_memory) fail_system(error, ENOMEM, writer->directory, "start a file");
    if (!has_memory || create_files(open, id, error) != TB_OK)
        return session_free(open, true), NULL;
    *open->gate = UINT32_MAX;
    return open;
}

static int seal_everything(session *open) {
    int code = 0;
    for (size_t i = 0; i < open->lane_count; i++) {
        int own = lane_seal_all(&open->lanes[i]);
        if (own) code = own;
    }
    return code ? code : writer_flush_definitions(open->writer, false);
}

int session_sync(session *open) {
    os_lock_renew(&open->file_lock);
    int code = seal_everything(open), synced = appender_sync(&open->out);
    return code ? code : synced;
}

static int remove_journal(const journal_file *journal) {
    int code = journal->link ? os_remove(journal->link, false) : 0;
    return code ? code : os_remove(journal->path, false);
}

/* Its streams have left, and its threads have stopped. */
int session_complete(session *open) {
    int code = seal_everything(open);
    if (!code) code = registry_finish(&open->writer->names);
    if (!code) code = appender_add_footer(&open->out, FOOTER_CLOSING | FOOTER_END_PROVED);
    if (!code) code = appender_sync(&open->out);
    if (!code) code = remove_journal(&open->journal);
    return code;
}

void session_free(session *open, bool remove_files) {
    if (remove_files && open->journal.file.path) remove_journal(&open->journal);
    if (remove_files && open->file.path) os_remove(open->path, false);
    for (size_t i = 0; i < open->lane_count; i++) {
        lane *sealer = &open->lanes[i];
        for (tb_stream *stream = sealer->closed, *next; stream; stream = next) {
            next = stream->next_in_lane;
            if (stream->free_when_closed) stream_free(stream);
        }
        for (tb_stream *stream = sealer->leaving, *next; stream; stream = next) {
            next = stream->next_in_writer;
            stream_free(stream);
        }
        builder_free(sealer->builder);
    }
    budget_give(&open->memory, open->lanes);
    pool_free(&open->pool);
    journal_free(&open->journal);
    appender_free(&open->out);
    ledger_free(&open->account);
    os_lock_release(&open->file_lock);
    os_close(&open->file);
    os_free_pages(open->gate, 1);
    free(open->path);
    free(open);
}
