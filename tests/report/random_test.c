/* Random call trees, with the answers worked out from the tree and not from its events. */
#include <stdio.h>

#include "report/key.h"
#include "report/traces.h"

TestSuite(report_random, .init = scratch_enter, .fini = scratch_leave);

enum { STREAMS = 3, NAMES = 6, CALLS = 25000, DEEPEST = 12, ORIGIN = 5000 };

typedef struct {
    uint64_t start, end;
    int name, parent; /* -1 for none */
} call;

static call calls[STREAMS][CALLS];

typedef enum { ENTER_EXIT, COMPLETE_AT_END, COMPLETE_AT_START, COMPLETE_LATE } style;

static bool is_complete(style how, int index) {
    return how == COMPLETE_LATE ? index > CALLS - 500 && index % 3 == 0 : how != ENTER_EXIT;
}

static void write_edge(trace t, style how, const call *tree, int index, bool start) {
    const call *c = &tree[index];
    char name[] = {'f', (char)('0' + c->name), 0};
    if (!is_complete(how, index))
        trace_event(t, start ? c->start : c->end, start ? TB_ENTER : TB_EXIT, start ? name : NULL,
                    NULL);
    else if (start == (how == COMPLETE_AT_START))
        trace_event(t, c->start, TB_SPAN, name, &(tb_value){.u = c->end - c->start});
}

static void grow_tree(call *tree, uint64_t seed) {
    uint64_t time = ORIGIN;
    for (int count = 0, open = -1, depth = 0; count < CALLS || depth;
         time += 2 + next_random(&seed) % 25 * 2) {
        if (count < CALLS && (!depth || (depth < DEEPEST && next_random(&seed) % 2))) {
            tree[count] = (call){time, 0, (int)(next_random(&seed) % NAMES), open};
            open = count++;
            depth++;
        } else {
            tree[open].end = time;
            open = tree[open].parent;
            depth--;
        }
    }
}

/* The streams take turns, and syncs end blocks early, so that spans cross many blocks. */
static void write_trees(style how) {
    trace t[STREAMS] = {trace_open("result", -1)};
    for (int s = 0; s < STREAMS; s++) {
        grow_tree(calls[s], (uint64_t)s + 10 * how);
        if (s) t[s] = (trace){t->writer, tb_stream_open(t->writer, "other")};
    }
    for (int i = 0; i <= CALLS; i++) {
        for (int s = 0; s < STREAMS; s++) {
            int parent = i < CALLS ? calls[s][i].parent : -1;
            for (int open = i - 1; open != parent; open = calls[s][open].parent)
                write_edge(t[s], how, calls[s], open, false);
            if (i < CALLS) write_edge(t[s], how, calls[s], i, true);
        }
        if (i % 3000 == 2999) tb_sync(t->writer, NULL);
    }
    trace_close(t[0]);
}

typedef struct {
    const char *options;
    uint64_t from, to, shortest;
    int names; /* those below it are kept */
} filter;

static uint64_t seen(const call *c, filter f) {
    uint64_t start = larger(c->start, ORIGIN + f.from), end = smaller(c->end, ORIGIN + f.to);
    return end > start ? end - start : 0;
}

static bool is_kept(const call *c, filter f) {
    return c->name < f.names && c->end - c->start >= f.shortest && c->end >= ORIGIN + f.from &&
           c->start < ORIGIN + f.to;
}

/* Each call adds its time to its path, and takes it from its caller's. */
static void add_call(const call *tree, const call *c, filter f, FILE *paths, int64_t (*sums)[4]) {
    char path[3 * DEEPEST], *start = path + sizeof path;
    int caller = -1;
    bool recursive = false;
    for (const call *up = c; up; up = up->parent < 0 ? NULL : &tree[up->parent]) {
        if (!is_kept(up, f)) continue;
        memcpy(start -= 3, (char[]){';', 'f', (char)('0' + up->name)}, 3);
        if (up != c && caller < 0) caller = up->name;
        recursive |= up != c && up->name == c->name;
    }
    int64_t time = (int64_t)seen(c, f);
    int size = (int)(path + sizeof path - ++start);
    fprintf(paths, "%.*s %jd\n", size, start, (intmax_t)time);
    if (caller >= 0) fprintf(paths, "%.*s %jd\n", size - 3, start, (intmax_t)-time);
    sums[c->name][0]++;
    sums[c->name][1] += time;
    if (caller >= 0) sums[caller][1] -= time;
    if (!recursive) sums[c->name][2] += time;
    sums[c->name][3] += c->start < ORIGIN + f.from || c->end >= ORIGIN + f.to;
}

static void require_answers(filter f) {
    int64_t sums[NAMES][4] = {{0}};
    FILE *paths = fopen("paths", "w");
    for (int s = 0; s < STREAMS; s++)
        for (const call *c = calls[s]; c < calls[s] + CALLS; c++)
            if (is_kept(c, f)) add_call(calls[s], c, f, paths, sums);
    fclose(paths);
    expect(0, "awk '{ sum[$1] += $2 } END { for (p in sum) if (sum[p]) print p, sum[p] }' paths"
              " | LC_ALL=C sort >folded && test -s folded");
    char expected[1024] = "", arguments[256];
    for (int name = 0; name < f.names; name++)
        sprintf(expected + strlen(expected), "%sf%d %jd %jd %jd %jd", name ? ", " : "", name,
                (intmax_t)sums[name][0], (intmax_t)sums[name][1], (intmax_t)sums[name][2],
                (intmax_t)sums[name][3]);
    for (int jobs = 1; jobs < 6; jobs += 3) {
        snprintf(arguments, sizeof arguments, "--jobs %d %s result", jobs, f.options);
        expect_profile(arguments, expected);
        expect(0, "tbreport --folded %s | diff - folded", arguments);
    }
}

static void require_all_answers(style how) {
    const uint64_t never = UINT32_MAX;
    write_trees(how);
    require_answers((filter){"", 0, never, 0, NAMES});
    require_answers((filter){"--from 300001ns --to 900001ns", 300001, 900001, 0, NAMES});
    require_answers((filter){"--min-duration 200ns", 0, never, 200, NAMES});
    require_answers((filter){"--name 'f[0-2]'", 0, never, 0, 3});
}

Test(report_random, enters_and_exits) {
    require_all_answers(ENTER_EXIT);
}

Test(report_random, complete_spans_written_at_their_end) {
    require_all_answers(COMPLETE_AT_END);
}

Test(report_random, complete_spans_written_at_their_start) {
    require_all_answers(COMPLETE_AT_START);
}

Test(report_random, complete_spans_that_come_after_many_enters) {
    require_all_answers(COMPLETE_LATE);
}
