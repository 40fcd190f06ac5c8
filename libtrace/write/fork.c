/* Keeps writers whole across fork. The child drops all ties to the parent's file here, and gets
 * its own on its first call. */
#include "write/writer.h"

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static tb_writer *writers;

void writer_init_locks(tb_writer *writer) {
    pthread_rwlock_init(&writer->lifecycle, NULL);
    pthread_mutex_init(&writer->adoption, NULL);
    pthread_mutex_init(&writer->turnstile, NULL);
    pthread_mutex_init(&writer->lock, NULL);
}

/* With these held, the definitions and the index that the child will copy are consistent. */
static void before_fork(void) {
    pthread_mutex_lock(&list_lock);
    for (tb_writer *writer = writers; writer; writer = writer->next) {
        lock_in_turn(&writer->turnstile, &writer->lock);
        if (writer->current) pthread_mutex_lock(&writer->current->out.lock);
    }
}

static void after_fork(void) {
    for (tb_writer *writer = writers; writer; writer = writer->next) {
        if (writer->current) pthread_mutex_unlock(&writer->current->out.lock);
        pthread_mutex_unlock(&writer->lock);
    }
    pthread_mutex_unlock(&list_lock);
}

static void in_child(void) {
    after_fork();
    for (tb_writer *writer = writers; writer; writer = writer->next) {
        writer_init_locks(writer);
        for (tb_stream *stream = writer->streams; stream; stream = stream->next_in_writer)
            stream_forget_parent(stream);
        if (!writer->current) continue;
        os_close(&writer->current->file_lock.file);
        writer->inherited = writer->current;
        writer->current = NULL;
        writer->forked = true;
        writer->fork_time = tb_now();
        if (writer->own_process) writer->parent_process = writer->own_process;
        writer->own_process = 0;
    }
}

static void watch_forks(void) {
    pthread_atfork(before_fork, after_fork, in_child);
}

void writers_add(tb_writer *writer) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&list_lock);
    writer->next = writers;
    writers = writer;
    pthread_mutex_unlock(&list_lock);
}

void writers_remove(tb_writer *writer) {
    pthread_mutex_lock(&list_lock);
    tb_writer **link = &writers;
    while (*link != writer) link = &(*link)->next;
    *link = writer->next;
    pthread_mutex_unlock(&list_lock);
}
