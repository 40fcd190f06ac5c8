/* Holds a result against the script. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "faults/script.h"

typedef struct {
    need needed;
    uint64_t *next; /* for each pen, the call after the last that was read */
    uint64_t events, missing, dropped;
} reading;

static bool is_named(const char *text, uint64_t name) {
    char expected[SCRIPT_NAME];
    script_name(name, expected);
    return strcmp(text, expected) == 0;
}

static bool value_is_same(uint8_t type, const tb_value *a, const tb_value *b) {
    if (type == TB_BYTES)
        return a->bytes.size == b->bytes.size &&
               (!a->bytes.size || !memcmp(a->bytes.data, b->bytes.data, a->bytes.size));
    if (type == TB_STACK)
        return a->stack.count == b->stack.count && a->stack.flags == b->stack.flags &&
               !memcmp(a->stack.frames, b->stack.frames, a->stack.count * sizeof(uint64_t));
    return a->u == b->u;
}

static bool is_as_scripted(const tb_event *event, const scripted *written, need needed) {
    const tb_site *site = &event->site;
    if (event->time != written->time || site->kind != written->kind ||
        event->depth != written->depth || site->field_count != written->field_count)
        return false;
    for (size_t i = 0; i < site->field_count; i++)
        if (!value_is_same(site->field_types[i], &event->values[i], &written->values[i]))
            return false;
    if (site->kind == TB_EXIT) return true;
    if (written->frame) return site->frame == written->frame;
    const char *name = tb_name_text(event->stream->file, site->name);
    return is_named(name, written->name) || (needed != NEED_ALL && *name == '<');
}

static void pass_over(reading *job, size_t index, uint64_t until) {
    const pen *own = &script.pens[index];
    for (uint64_t number = job->next[index]; number < until; number++) {
        if (pen_fates(own)[number] != ACKNOWLEDGED) continue;
        REQUIRE(job->needed == NEED_NONE || (job->needed == NEED_SYNCED && number >= own->synced),
                "call %" PRIu64 " of pen %zu is missing, up to %" PRIu64, number, index, until);
        job->missing++;
    }
}

static void take(reading *job, const tb_event *event) {
    size_t index;
    uint64_t number;
    script_locate(event->time, &index, &number);
    REQUIRE(index < script.pen_count && number < script.most_calls, "an event is invented");
    const pen *own = &script.pens[index];
    scripted written;
    script_event(index, number, &written);
    bool was_on_its_way = number == own->calls && pen_fates(own)[number] == NOT_RETURNED;
    REQUIRE(number >= job->next[index] &&
                (pen_fates(own)[number] == ACKNOWLEDGED || was_on_its_way),
            "call %" PRIu64 " of pen %zu is repeated, or was not accepted", number, index);
    REQUIRE(is_as_scripted(event, &written, job->needed),
            "call %" PRIu64 " of pen %zu has changed: kind %u, depth %u, name %s", number, index,
            event->site.kind, event->depth, tb_event_name(event));
    if (!job->next[index] && job->needed == NEED_ALL)
        REQUIRE(is_named(event->stream->name, own->opened_as), "%s", event->stream->name);
    pass_over(job, index, number);
    job->next[index] = number + 1;
    job->events++;
}

uint64_t script_verify(need needed) {
    reading job = {.needed = needed, .next = calloc(script.pen_count, sizeof *job.next)};
    tb_error error;
    tb_reader *reader = tb_reader_open(RESULT, NULL, &error);
    REQUIRE(job.next && reader, "%s", error.message);
    for (const tb_event *event; (event = tb_reader_next(reader));) {
        if (event->site.kind == TB_DROP)
            job.dropped += event->values[1].u;
        else
            take(&job, event);
    }
    tb_status status = tb_reader_close(reader, &error);
    for (size_t i = 0; i < script.pen_count; i++) pass_over(&job, i, script.pens[i].calls);
    free(job.next);
    REQUIRE(status == TB_OK || needed != NEED_ALL, "%s", error.message);

    tb_report report = check_result();
    REQUIRE(report.events == job.events && report.dropped_events == job.dropped);
    if (needed != NEED_ALL) return job.missing;
    REQUIRE(report.lost_events == 0, "%" PRIu64, report.lost_events);
    uint64_t on_their_way = report.verdict == TB_CLEAN && script.writer ? 0 : script.pen_count;
    REQUIRE(job.dropped >= script_dropped() && job.dropped <= script_dropped() + on_their_way,
            "%" PRIu64 " drops are told, of %" PRIu64, job.dropped, script_dropped());
    return job.missing;
}

void script_require_whole(tb_verdict verdict) {
    script_verify(NEED_ALL);
    tb_verdict found = verdict == TB_CLEAN ? check_result().verdict : repair_result().verdict;
    REQUIRE(found == verdict, "it is %d", found);
    REQUIRE(!find_file(RESULT "/*.tbj"));
    if (verdict == TB_CLEAN) return;
    script_verify(NEED_ALL);
    REQUIRE(check_result().verdict == TB_CLEAN);
}
