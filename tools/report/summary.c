#include "report/summary.h"

#include <inttypes.h>

enum { LONGEST_RANK_LIST = 64 };

static const char *const fact_names[FACT_KINDS] = {"command", "cpu", "cpus",  "os",
                                                   "host",    "end", "fault", "state"};

static void add_fact(summary *s, const char *name, const char *value, const uint64_t *values) {
    s->unbound |= !strcmp(name, "unbound");
    s->unverified |= !strcmp(name, "unverified");
    s->untied_boots += !strcmp(name, "boot");
    if (!strcmp(name, "rank")) *ARRAY_PUSH(s->ranks) = strtoull(value, NULL, 10);
    if (!strcmp(name, "state")) s->files += values[0];
    if (!strcmp(name, "world_size"))
        s->world_size = larger(s->world_size, strtoull(value, NULL, 10));
    for (fact_kind kind = 0; kind < FACT_KINDS; kind++) {
        fact *f = &s->facts[kind];
        if (strcmp(name, fact_names[kind]) != 0 || !*value || f->distinct++ >= MOST_FACT_VALUES)
            continue;
        f->values[f->distinct - 1] = tool_need(strdup(value));
        f->files[f->distinct - 1] = values[0];
        f->first_rank[f->distinct - 1] = (int64_t)~values[1];
    }
}

static void add_row(summary *s, unsigned section, const row *r) {
    const uint64_t *v = r->values;
    tb_bytes fields = row_fields(r);
    if (section == FACTS) {
        const char *name = take_text(&fields);
        add_fact(s, name, take_text(&fields), v);
    } else if (section == PROBLEMS) {
        s->problems++;
        s->loss_unknown |= v[PROBLEM_LOST] == TB_UNKNOWN || v[PROBLEM_STATUS] != TB_LOST;
        s->lost += v[PROBLEM_LOST] == TB_UNKNOWN ? 0 : v[PROBLEM_LOST];
    } else if (section == STREAMS) {
        s->streams++;
        s->events += v[STREAM_EVENTS];
        s->dropped += v[STREAM_DROPPED];
        s->cut += v[STREAM_CUT];
        s->first = smaller(s->first, ~larger(v[STREAM_NOT_FIRST], v[STREAM_NOT_START]));
        s->last = larger(s->last, v[STREAM_LAST]);
    } else if (section == MESSAGES) {
        s->messages += larger(v[TRAFFIC_COUNT], v[TRAFFIC_VALUES + TRAFFIC_COUNT]);
        s->message_bytes += larger(v[TRAFFIC_BYTES], v[TRAFFIC_VALUES + TRAFFIC_BYTES]);
    } else {
        s->collectives += v[COST_CALLS];
    }
}

void summary_make(summary *s, const survey *found) {
    *s = (summary){&found->asked, found->findings, survey_frame(found), .first = UINT64_MAX};
    const unsigned sections[] = {FACTS, PROBLEMS, STREAMS, MESSAGES, COLLECTIVES};
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        for (row *r = first_row(s->findings, sections[i]); r; r = next_row(r))
            add_row(s, sections[i], r);
    }
    if (s->first > s->last) s->first = s->last = s->frame.from;
    output *missing = memory_output();
    if (!request_is_narrowed(s->asked)) /* a filter does not make ranks missing */
        put_missing_ranks(missing, &s->ranks, s->world_size);
    s->missing_ranks = memory_text(missing, NULL);
    char *rest = strlen(s->missing_ranks) > LONGEST_RANK_LIST
                     ? strchr(s->missing_ranks + LONGEST_RANK_LIST, ',')
                     : NULL;
    if (rest && strlen(rest) > strlen(",...")) memcpy(rest, ",...", sizeof ",...");
}

void summary_free(summary *s) {
    for (fact *f = s->facts; f < s->facts + FACT_KINDS; f++)
        for (int i = 0; i < MOST_FACT_VALUES; i++) free(f->values[i]);
    free(s->missing_ranks);
    free(s->ranks.items);
}

static void put_label(output *out, const char *name) {
    put_format(out, "%-*s", SUMMARY_LABEL_WIDTH, name);
}

static void put_fact(output *out, const char *before, const fact *f, const char *after) {
    if (!f->distinct) return;
    put(out, before);
    for (size_t i = 0; i < smaller(f->distinct, MOST_FACT_VALUES); i++) {
        if (i) put(out, "; ");
        put_text(out, text_bytes(f->values[i]));
        if (f->first_rank[i] >= 0 && (f->distinct > 1 || f->files[i] == 1)) {
            put_format(out, " (rank %" PRId64, f->first_rank[i]);
            if (f->files[i] > 1) put_counted(out, " and ", f->files[i] - 1, "other");
            put_char(out, ')');
        } else if (f->distinct > 1) {
            put_counted(out, " (", f->files[i], "file");
            put_char(out, ')');
        }
    }
    if (f->distinct > MOST_FACT_VALUES)
        put_counted(out, "; and ", f->distinct - MOST_FACT_VALUES, "other");
    put(out, after);
}

static void put_platform(const summary *s, output *out) {
    const fact *hosts = &s->facts[FACT_HOST];
    put_label(out, "Platform");
    if (hosts->distinct > 1) put_counted(out, "", hosts->distinct, "host");
    if (hosts->distinct == 1) put_fact(out, "", hosts, "");
    if (!hosts->distinct) put(out, "unknown host");
    put_fact(out, ", ", &s->facts[FACT_CPU], "");
    put_fact(out, ", ", &s->facts[FACT_CPUS], " CPUs");
    put_fact(out, ", ", &s->facts[FACT_OS], "");
    put_char(out, '\n');
}

static void put_extent(const summary *s, output *out) {
    put_label(out, "Elapsed");
    put_duration(out, s->last - s->first);
    if (s->first > s->frame.origin) {
        put(out, ", from ");
        put_duration(out, s->first - s->frame.origin);
    }
    put_char(out, '\n');
    put_label(out, "Read");
    put_counted(out, "", s->events, "event");
    put_counted(out, " in ", s->streams, "stream");
    if (s->ranks.count) put_counted(out, ", ", s->ranks.count, "rank");
    put_counted(out, ", ", s->files, "file");
    put_char(out, '\n');
    if (!s->messages && !s->collectives) return;
    put_label(out, "MPI");
    put_counted(out, "", s->messages, "message");
    put(out, " of ");
    put_size(out, s->message_bytes);
    put_counted(out, " in all, ", s->collectives, "collective call");
    put_char(out, '\n');
}

static void put_end(const summary *s, output *out) {
    const fact *states = &s->facts[FACT_STATE];
    put_label(out, "Ended");
    put_fact(out, "", &s->facts[FACT_END], "");
    if (!s->facts[FACT_END].distinct) put(out, "no reason was recorded");
    put_fact(out, "; ", &s->facts[FACT_FAULT], "");
    for (size_t i = 0; i < smaller(states->distinct, MOST_FACT_VALUES); i++) {
        const char *state = states->values[i];
        bool is_clean = !strcmp(state, "clean");
        if (is_clean && (s->facts[FACT_END].distinct || s->problems)) continue;
        put_counted(out, "; ", states->files[i], "file");
        put_format(out, " %s",
                   is_clean                ? "closed"
                   : strcmp(state, "live") ? state
                                           : "still being written");
    }
    put_char(out, '\n');
}

static void put_loss(const summary *s, output *out) {
    const char *separator = "";
    put_label(out, "Lost");
    if (s->problems) {
        if (s->lost || !s->loss_unknown)
            put_counted(out, s->loss_unknown ? "at least " : "", s->lost, "event");
        else
            put(out, "an unknown number of events");
        put_counted(out, " (tbcheck explains ", s->problems, "problem");
        put_char(out, ')');
        separator = "; ";
    }
    if (s->dropped) {
        put_counted(out, separator, s->dropped, "event");
        put(out, " dropped while recording");
        separator = "; ";
    }
    if (*s->missing_ranks)
        put_format(out, "%sranks without events: %s", separator, s->missing_ranks);
    put(out, *separator || *s->missing_ranks ? "\n" : "nothing\n");
    if (!s->cut) return;
    put_label(out, "Cut");
    put_counted(out, "", s->cut, "span");
    put(out, ", counted only for the time that was seen\n");
}

void summary_put_text(const summary *s, output *out) {
    if (s->facts[FACT_COMMAND].distinct) put_label(out, "Command");
    put_fact(out, "", &s->facts[FACT_COMMAND], "\n");
    put_platform(s, out);
    put_extent(s, out);
    put_end(s, out);
    put_loss(s, out);
    if (s->unbound || s->unverified) put_label(out, "Symbols");
    if (s->unbound) put(out, "some addresses have no name; tbfinalize binds those it can");
    if (s->unbound) put(out, s->unverified ? "; " : "\n");
    if (s->unverified) put(out, "some names are from binaries that no build id confirms\n");
}

void summary_put_json(const summary *s, output *out) {
    put_format(out,
               "{\"events\":%" PRIu64 ",\"streams\":%" PRIu64 ",\"ranks\":%" PRIu64
               ",\"hosts\":%" PRIu64 ",\"files\":%" PRIu64 ",\"elapsed_ns\":\"%" PRIu64
               "\",\"cut_spans\":%" PRIu64 ",\"problems\":%" PRIu64 ",\"dropped_events\":%" PRIu64
               ",\"missing_ranks\":\"%s\",\"lost_events\":",
               s->events, s->streams, s->ranks.count, s->facts[FACT_HOST].distinct, s->files,
               s->last - s->first, s->cut, s->problems, s->dropped, s->missing_ranks);
    if (s->loss_unknown)
        put(out, "null");
    else
        put_unsigned(out, s->lost);
    for (fact_kind kind = 0; kind < FACT_KINDS; kind++) {
        put_format(out, ",\"%s\":[", fact_names[kind]);
        for (size_t i = 0; i < smaller(s->facts[kind].distinct, MOST_FACT_VALUES); i++) {
            if (i) put_char(out, ',');
            put_json(out, text_bytes(s->facts[kind].values[i]));
        }
        put_char(out, ']');
    }
    put_char(out, '}');
}
