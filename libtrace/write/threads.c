/* The writer's threads. Each busy lane has a sealer. The keeper seals what is left and syncs at
 * each interval, so that a slow sync never holds up sealing. */
#include "write/writer.h"

#define FOREVER (UINT64_C(86400) * SECOND)

static void *run_sealer(void *context) {
    lane *sealer = context;
    os_mark_own_thread();
    for (;;) {
        uint32_t wakeups = sealer->wakeups;
        if (sealer->thread_state == THREAD_STOPPED) return NULL;
        lane_work(sealer);
        if (sealer->queue && tb_now() >= sealer->owner->retry_at) continue;
        sealer->asleep = true;
        os_wait(&sealer->wakeups, wakeups, FOREVER);
        sealer->asleep = false;
    }
}

void lane_start_thread(lane *sealer) {
    if (sealer->owner->keeper_state != THREAD_RUNNING ||
        !atomic_compare_exchange_strong(&sealer->thread_state, &(uint32_t){THREAD_NONE},
                                        THREAD_STARTING))
        return;
    int code = os_start_thread(&sealer->thread, run_sealer, sealer);
    sealer->thread_state = code ? THREAD_NONE : THREAD_RUNNING;
}

/* One that is not asleep yet will find that `wakeups` has moved. */
static void signal_sealer(lane *sealer) {
    sealer->wakeups++;
    if (sealer->asleep) os_wake(&sealer->wakeups);
}

void lane_wake(lane *sealer, bool may_block) {
    if (!sealer->in_use) return;
    if (may_block && sealer->thread_state == THREAD_NONE) lane_start_thread(sealer);
    uint32_t state = sealer->thread_state;
    if (state == THREAD_RUNNING || state == THREAD_STARTING)
        signal_sealer(sealer);
    else if (may_block)
        lane_work(sealer);
}

/* Nobody is writing, so no thread is starting. */
static void stop_sealers(session *open) {
    for (size_t i = 0; i < open->lane_count; i++) {
        lane *sealer = &open->lanes[i];
        if (atomic_exchange(&sealer->thread_state, THREAD_STOPPED) != THREAD_RUNNING) continue;
        signal_sealer(sealer);
        pthread_join(sealer->thread, NULL);
    }
}

static void *run_keeper(void *context) {
    session *open = context;
    os_mark_own_thread();
    uint64_t interval = (uint64_t)open->writer->options.sync_ms * MILLISECOND;
    for (uint64_t now = tb_now(), due = now + interval; open->keeper_state == THREAD_RUNNING;) {
        if (due > now) os_wait(&open->keeper_state, THREAD_RUNNING, lesser(due - now, SECOND));
        if (open->keeper_state != THREAD_RUNNING) break;
        /* The host's last thread has left by pthread_exit; ours must not keep the process. */
        bool alone = os_only_our_threads_live();
        if (alone) stop_sealers(open);
        if (alone || tb_now() >= due) {
            due = tb_now() + interval;
            session_sync(open);
        }
        if (alone) break;
        now = tb_now();
    }
    return NULL;
}

int keeper_start(session *open) {
    open->keeper_state = THREAD_RUNNING;
    int code = os_start_thread(&open->keeper, run_keeper, open);
    if (code) open->keeper_state = THREAD_NONE;
    return code;
}

void threads_stop(session *open) {
    if (atomic_exchange(&open->keeper_state, THREAD_STOPPED) == THREAD_RUNNING) {
        os_wake(&open->keeper_state);
        /* Exit handlers run on the last thread to leave, which can be the keeper. */
        if (!pthread_equal(open->keeper, pthread_self())) pthread_join(open->keeper, NULL);
    }
    stop_sealers(open);
}
