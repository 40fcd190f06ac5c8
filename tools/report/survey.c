#include <malloc.h>

#include "report/gather.h"

static void keep_problem(void *job, const tb_problem *problem) {
    survey *s = job; /* which starts with the request, which starts with the job */
    findings_add_problem(s->findings, problem);
}

void survey_open_empty(survey *s) {
    /* By default each thread reserves 64 MiB of address space, and freed tables stay in memory. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    s->findings = findings_table(s->asked.reading.inputs.memory / 16);
}

void survey_add(survey *s, const char *path, const tb_report *report, uint32_t kinds) {
    source *added = ARRAY_PUSH(s->sources);
    *added = (source){tool_need(strdup(path)), *report, kinds};
    added->report.path = added->path;
}

void survey_find_extent(survey *s) {
    s->start = UINT64_MAX;
    for (size_t i = 0; i < s->sources.count; i++) {
        const tb_report *file = &s->sources.items[i].report;
        if (!file->events && !file->dropped_events && !file->end) continue;
        s->start = smaller(s->start, file->start);
        s->end = larger(s->end, file->end);
    }
}

bool survey_open(survey *s) {
    reading *job = &s->asked.reading;
    survey_open_empty(s);
    job->options.on_problem = keep_problem;
    if (!(s->reader = reading_open(job))) return false;
    for (tb_file *file; (file = tb_reader_file(s->reader, s->sources.count));) {
        uint32_t kinds = kinds_to_read(file, job->options.type);
        survey_add(s, tb_file_path(file), tb_file_report(file), kinds);
    }
    survey_find_extent(s);
    return true;
}

int survey_close(survey *s) {
    int status = reading_close(&s->asked.reading, s->reader);
    for (size_t i = 0; i < s->sources.count; i++) free(s->sources.items[i].path);
    free(s->sources.items);
    table_free(s->findings);
    return status;
}

time_frame survey_frame(const survey *s) {
    const tb_reader_options *filter = &s->asked.reading.options;
    time_frame frame = {.origin = smaller(s->start, s->end)};
    uint64_t room = UINT64_MAX - frame.origin;
    frame.from = frame.origin + smaller(filter->from, room);
    frame.to = frame.origin + (filter->to ? smaller(filter->to, room) : room);
    uint64_t last = larger(frame.from, smaller(frame.to, s->end));
    frame.column_width = (last - frame.from) / TIMELINE_COLUMNS + 1;
    return frame;
}
