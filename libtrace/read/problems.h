/* Puts findings into words, and gives them to the caller. */
#ifndef READ_PROBLEMS_H
#define READ_PROBLEMS_H

#include "read/trace.h"

/* `problem` needs its rule, status and place; the rest is filled in. */
void tell(tb_file *file, tb_problem problem, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
const char *rule_cause(rule broken);
tb_problem problem_at(rule broken, tb_status status, uint64_t offset);

/* Why the file cannot be read, if so, and once. It need not have loaded. */
void tell_failure(tb_file *file);

/* A lookup that fails with its file must not pass for one that found nothing. */
static inline bool answer_or_tell(tb_file *file, bool has_answer) {
    if (!has_answer && file) tell_failure(file);
    return has_answer;
}

void tell_faults(trace *source);
void tell_loss(trace *source, const loss *gap);

/* Loss beyond the listed gaps, and an end that is not proved. */
void tell_unplaced_loss(trace *source);
void tell_unproved_end(trace *source);

/* Once for each section. */
void tell_lookup_failed(trace *source, uint32_t section, uint32_t id);

/* All that is known after audit_whole. */
void tell_everything(trace *source);

#endif
