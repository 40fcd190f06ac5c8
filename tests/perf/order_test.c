#include "formats/perf/order.h"
#include "support/harness.h"

typedef struct {
    uint64_t time, number;
} stamp;

typedef struct {
    stamp last;
    uint64_t count;
} receiver;

static void receive(void *context, uint64_t time, tb_bytes record) {
    receiver *got = context;
    stamp sent;
    memcpy(&sent, record.data, sizeof sent);
    bool is_next =
        time > got->last.time || (time == got->last.time && sent.number > got->last.number);
    if (sent.time != time || record.size != sizeof sent + sent.number % 500 || !is_next)
        cr_assert_fail("record %d came out of order or changed", (int)sent.number);
    *got = (receiver){sent, got->count + 1};
}

static void send(time_queue *queue, stamp item) {
    char bytes[sizeof item + 500] = {0};
    memcpy(bytes, &item, sizeof item);
    queue_add(queue, item.time, (tb_bytes){bytes, sizeof item + item.number % 500});
}

Test(perf_order, overlapping_rounds_come_out_sorted_and_early) {
    receiver got = {0};
    uint64_t seed = 1, number = 0;
    time_queue *queue = queue_open(1 << 20, receive, &got);
    for (uint64_t round = 0; round < 100; round++) {
        for (int i = 0; i < 100; i++)
            send(queue, (stamp){1 + round * 50 + next_random(&seed) % 100, ++number});
        queue_end_round(queue);
    }
    cr_assert_gt(got.count, 9800);
    queue_close(queue);
    cr_assert_eq(got.count, number);
}

Test(perf_order, what_outgrows_memory_is_merged_from_disk) {
    receiver got = {0};
    uint64_t seed = 2, number = 0;
    time_queue *queue = queue_open(1 << 20, receive, &got);
    while (number < 30000) send(queue, (stamp){1 + next_random(&seed) % 5000, ++number});
    queue_close(queue);
    cr_assert_eq(got.count, number);
}
