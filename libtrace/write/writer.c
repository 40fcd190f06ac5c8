/* A writer's life: open, sync, finish and close. */
#include "write/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"

enum {
    DEFAULT_MEMORY = 8 << 20,
    LEAST_MEMORY = 4 << 20,
    DEFAULT_SYNC_MS = 1000,
    DEFAULT_STALL_MS = 10000,
    DEFAULT_MODE = 0600
};

static int define_header(tb_writer *writer) {
    char host[OS_NAME_SIZE], boot_id[OS_NAME_SIZE];
    os_host_name(host);
    os_boot_id(boot_id);
    tb_definition header = {
        .section = TB_SECTION_HEADER,
        .header = {0, 0, host, boot_id, (uint64_t)getpid(), tb_now(), os_wall_time()}};
    const tb_header *origin = writer->options.origin;
    if (origin)
        header.header = (tb_header){
            0, 0, origin->host, origin->boot_id, origin->pid, origin->time, origin->wall_time};
    writer->options.origin = NULL; /* the caller's, and not a forked child's */
    return registry_define(&writer->names, &header) ? registry_flush(&writer->names)
                                                    : writer->names.failure;
}

/* The caller holds the writer's lock, which also keeps a fork out of the midst of this. */
static session *start_session(tb_writer *writer, tb_error *error) {
    session *open = session_open(writer, error), *parent = writer->inherited;
    if (!open) return NULL;
    registry *names = &writer->names;
    int code;
    if (parent) {
        code = registry_inherit(names, &open->out, &open->journal);
        /* The rest of it is a copy in any state, and the journal's mappings are not here. */
        os_close(&parent->file);
        os_close(&parent->journal.file);
    } else {
        *names = (registry){&open->out, &open->journal, .packing.codec = writer->options.codec};
        code = registry_start(names);
    }
    writer->forked = false;
    if (!code) code = define_header(writer);
    if (!code && !(writer->options.flags & TB_NO_THREAD)) code = keeper_start(open);
    if (!code) {
        writer->current = open;
        return open;
    }
    writer->finished = true;
    fail_system(&writer->outcome, code, open->path, "start it");
    if (error) *error = writer->outcome;
    session_free(open, true);
    return NULL;
}

static session *adopt_child(tb_writer *writer, tb_error *error) {
    pthread_mutex_lock(&writer->adoption);
    pthread_mutex_lock(&writer->lock);
    bool is_first = writer->forked && !writer->finished;
    session *open = is_first ? start_session(writer, error) : writer->current;
    tb_stream *streams = writer->streams;
    pthread_mutex_unlock(&writer->lock);
    /* A signal-safe stream cannot join by itself. */
    for (tb_stream *stream = streams; open && is_first && stream; stream = stream->next_in_writer)
        if (stream->options.flags & TB_SIGNAL_SAFE) stream_join(stream, open);
    pthread_mutex_unlock(&writer->adoption);
    return open;
}

session *writer_session(tb_writer *writer, tb_error *error) {
    session *open = writer->current;
    if (open && !writer->finished && *open->gate) return open;
    fail(error, TB_INVALID,
         "%s: the writer has finished, or this process was made without fork(); open a new one",
         writer->directory);
    return open || writer->finished ? NULL : adopt_child(writer, error);
}

/* In a process that was made without fork(), the writer is a copy in any state. */
static bool is_raw_copy(const tb_writer *writer) {
    const session *open = writer->current;
    return open && !*open->gate && !writer->finished;
}

static tb_status check_options(tb_writer_options *options, tb_error *error) {
    if (!options->memory) options->memory = DEFAULT_MEMORY;
    if (!options->data_limit) options->data_limit = UINT64_MAX;
    if (!options->sync_ms) options->sync_ms = DEFAULT_SYNC_MS;
    if (!options->stall_ms) options->stall_ms = DEFAULT_STALL_MS;
    if (!options->mode) options->mode = DEFAULT_MODE;
    if (options->memory < LEAST_MEMORY)
        return fail(error, TB_INVALID, "a writer needs 4 MiB of memory; raise the option");
    if ((unsigned)options->codec > TB_UNCOMPRESSED)
        return fail(error, TB_INVALID, "the codec is not known; use a value of tb_codec");
    if (options->flags & ~(uint32_t)(TB_NO_THREAD | TB_NEVER_DROP))
        return fail(error, TB_INVALID, "a flag is not a writer's; see tb_writer_options");
    if (options->file_prefix && strchr(options->file_prefix, '/'))
        return fail(error, TB_INVALID, "the file prefix holds a slash; give a plain name");
    return TB_OK;
}

/* Absolute, because the host may change its working directory. */
static char *make_directory(const char *path, mode_t file_mode, tb_error *error) {
    int code = os_make_directories(path, file_mode | (file_mode & 0444) >> 2);
    char *absolute = code ? NULL : realpath(path, NULL);
    if (!absolute) fail_system(error, code ? code : errno, path, "make the directory");
    return absolute;
}

static bool prepare(tb_writer *writer, const char *result, const tb_writer_options *given,
                    tb_error *error) {
    tb_writer_options *options = &writer->options;
    if (!(writer->directory = make_directory(result, options->mode, error))) return false;
    if (given->journal_directory) {
        options->journal_directory = make_directory(given->journal_directory, options->mode, error);
        if (!options->journal_directory) return false;
        if (strcmp(options->journal_directory, writer->directory) == 0) {
            free((void *)options->journal_directory);
            options->journal_directory = NULL;
        }
    }
    options->file_prefix = given->file_prefix ? strdup(given->file_prefix) : NULL;
    writer->layouts = os_pages(TYPE_SLOTS * sizeof(layout));
    if (!writer->layouts || (given->file_prefix && !options->file_prefix))
        return !fail_system(error, ENOMEM, result, "open a writer");
    memcpy(writer->layouts, kind_layouts, sizeof kind_layouts);
    pthread_mutex_lock(&writer->lock);
    bool started = start_session(writer, error);
    pthread_mutex_unlock(&writer->lock);
    return started;
}

static void free_writer(tb_writer *writer) {
    writers_remove(writer);
    if (writer->current) session_free(writer->current, false);
    for (tb_stream *stream = writer->streams, *next; stream; stream = next) {
        next = stream->next_in_writer;
        stream_free(stream);
    }
    registry_free(&writer->names);
    os_free_pages(writer->layouts, TYPE_SLOTS * sizeof(layout));
    free((void *)writer->options.file_prefix);
    free((void *)writer->options.journal_directory);
    free(writer->directory);
    free(writer);
}

tb_writer *tb_writer_open(const char *result, const tb_writer_options *given, tb_error *error) {
    PROTECT_HOST;
    tb_writer_options options;
    if (!result || !*result) return fail(error, TB_INVALID, "no result directory is named"), NULL;
    if (!options_adopt(&options, sizeof options, given, error) || check_options(&options, error))
        return NULL;
    tb_writer *writer = os_reallocate(NULL, sizeof *writer);
    if (!writer) return fail_system(error, ENOMEM, result, "open a writer"), NULL;
    *writer = (tb_writer){.options = options};
    writer->options.file_prefix = writer->options.journal_directory = NULL;
    writer_init_locks(writer);
    writers_add(writer);
    if (!prepare(writer, result, &options, error)) return free_writer(writer), NULL;
    succeed(error);
    return writer;
}

const char *tb_writer_path(tb_writer *writer) {
    PROTECT_HOST;
    if (!writer) return "";
    writer_session(writer, NULL); /* starts a forked child's file */
    const session *open = writer->current;
    return open && !is_raw_copy(writer) ? open->path : "";
}

tb_status writer_refuse_null(tb_error *error) {
    return fail(error, TB_INVALID, "there is no writer; see why tb_writer_open failed");
}

tb_status tb_sync(tb_writer *writer, tb_error *error) {
    PROTECT_HOST;
    if (!writer) return writer_refuse_null(error);
    tb_error own = {0};
    if (!error) error = &own;
    pthread_rwlock_rdlock(&writer->lifecycle);
    session *open = writer_session(writer, error);
    int code = open ? session_sync(open) : 0;
    if (code)
        fail_system(error, code, open->path, "sync it");
    else if (open)
        succeed(error);
    pthread_rwlock_unlock(&writer->lifecycle);
    return error->status;
}

/* The fence pairs with the hot path as in reclaim(), in lane.c. False if a write does not end,
 * as when this call interrupted it. */
static bool wait_for_writes(tb_writer *writer) {
    _Atomic uint32_t never = 0;
    if (!os_fence_all_threads()) os_wait(&never, 0, 10 * MILLISECOND);
    for (const tb_stream *stream = writer->streams; stream; stream = stream->next_in_writer) {
        for (uint64_t waited = 0; stream->busy && !stream->retired;) {
            if (waited >= writer_patience(writer)) return false;
            uint64_t start = tb_now();
            os_wait(&never, 0, MILLISECOND / 10);
            waited += nap_length(start);
        }
    }
    return true;
}

static int complete(tb_writer *writer, session *open) {
    threads_stop(open);
    int code = 0;
    for (tb_stream *stream = writer->streams; stream && !code; stream = stream->next_in_writer) {
        lane *sealer = stream->sealer;
        if (!stream->bound) continue;
        lane_lock(sealer);
        code = stream_leave(stream);
        lane_unlock(sealer);
    }
    return code ? code : session_complete(open);
}

static void finish(tb_writer *writer, bool others_may_write) {
    /* An adoption or a definition that began before the writer was marked as finished ends. */
    pthread_mutex_lock(&writer->adoption);
    pthread_mutex_lock(&writer->lock);
    session *open = writer->current;
    pthread_mutex_unlock(&writer->lock);
    pthread_mutex_unlock(&writer->adoption);
    if (!open || !*open->gate) return;
    *open->gate = 0;
    int code = others_may_write && !wait_for_writes(writer) ? EBUSY : complete(writer, open);
    if (code) {
        appender_sync(&open->out);
        fail_system(&writer->outcome, code, open->path,
                    "complete it (tbrepair can, from its journal)");
    }
    if (code == EBUSY) return;
    os_lock_release(&open->file_lock);
}

static tb_status finish_and_tell(tb_writer *writer, bool others_may_write, tb_error *error) {
    writer->finished = true; /* first, or threads that sync in turn could keep the lock for good */
    pthread_rwlock_wrlock(&writer->lifecycle);
    finish(writer, others_may_write);
    if (error) *error = writer->outcome;
    tb_status status = writer->outcome.status;
    pthread_rwlock_unlock(&writer->lifecycle);
    return status;
}

tb_status tb_writer_finish(tb_writer *writer, tb_error *error) {
    PROTECT_HOST;
    if (!writer) return writer_refuse_null(error);
    return is_raw_copy(writer) ? succeed(error) : finish_and_tell(writer, true, error);
}

tb_status tb_writer_close(tb_writer *writer, tb_error *error) {
    PROTECT_HOST;
    if (!writer) return writer_refuse_null(error);
    if (is_raw_copy(writer)) return succeed(error);
    tb_status status = finish_and_tell(writer, false, error);
    if (writer->current) threads_stop(writer->current);
    free_writer(writer);
    return status;
}
