/* Each rank checks or repairs its files. Rank 0 gets what the library told of them, in the order
 * of the files, and prints it as tbcheck and tbrepair do. All ranks run one program, so structures
 * travel as they are. */
#include "check/findings.h"
#include "mpi/jobs.h"
#include "mpi/share.h"

/* A key is a file, a number that counts up, and one of these; its value says which. */
enum { TOLD_PROBLEM, TOLD_FILE };

static const row_shape shapes[SORT_SECTIONS] = {{0, 1}};

typedef struct {
    table *told;
    key scratch;
    uint64_t count;
    const shared_file *file;
    tb_report *report;
    file_facts *facts;
} recording;

static key *start_row(recording *r) {
    key_start(&r->scratch, 0);
    key_file(&r->scratch, r->file);
    key_number(&r->scratch, (uint64_t)world_rank());
    key_number(&r->scratch, r->count++);
    return &r->scratch;
}

static void record_problem(void *context, const tb_problem *problem) {
    recording *r = context;
    key *k = start_row(r);
    key_bytes(k, (tb_bytes){(const char *)problem, sizeof *problem});
    key_text(k, problem->message);
    key_text(k, problem->remedy);
    table_add(r->told, key_view(k), (uint64_t[]){TOLD_PROBLEM});
}

static void keep_report(void *context, const tb_report *report, tb_file *file) {
    recording *r = context;
    *r->report = *report;
    file_facts_read(r->facts, file);
}

static void record_file(recording *r, const tb_report *report, const file_facts *facts) {
    key *k = start_row(r);
    key_bytes(k, (tb_bytes){(const char *)report, sizeof *report});
    key_bytes(k, (tb_bytes){(const char *)facts, sizeof *facts});
    table_add(r->told, key_view(k), (uint64_t[]){TOLD_FILE});
}

static void take_structure(tb_bytes *rest, void *structure, size_t size) {
    tb_bytes bytes = take_bytes(rest, size);
    memcpy(structure, bytes.data, bytes.size);
}

static void replay(findings *found, const row *told) {
    tb_bytes rest = row_fields(told);
    take_number(&rest);
    const char *path = take_text(&rest);
    take_number(&rest);
    take_number(&rest);
    if (told->values[0] == TOLD_PROBLEM) {
        tb_problem problem = {0};
        take_structure(&rest, &problem, sizeof problem);
        problem.path = path;
        problem.message = take_text(&rest);
        problem.remedy = take_text(&rest);
        findings_problem(found, &problem);
        return;
    }
    tb_report report = {0};
    file_facts facts = {0};
    take_structure(&rest, &report, sizeof report);
    take_structure(&rest, &facts, sizeof facts);
    report.path = path;
    findings_file(found, &report, &facts);
}

static int print(const findings_style *style, table *told) {
    findings *found = findings_new(style);
    for (row *r = first_row(told, 0); r; r = next_row(r)) replay(found, r);
    return findings_finish(found, NULL);
}

static void do_files(const findings_style *style, const file_list *files, recording *r) {
    tb_report *reports = tool_need(calloc(files->count + 1, sizeof *reports));
    file_facts *facts = tool_need(calloc(files->count + 1, sizeof *facts));
    tb_check_options how = {.size = sizeof how,
                            .memory = style->given->memory,
                            .flags = style->flags,
                            .context = r,
                            .on_problem = record_problem,
                            .on_file = keep_report};
    for (size_t i = 0; i < files->count; i++) {
        r->file = &files->items[i];
        r->report = &reports[i];
        r->facts = &facts[i];
        (style->job == JOB_REPAIR ? tb_repair : tb_check)(r->file->path, &how, NULL, NULL);
        if (!reports[i].files) tool_need(NULL); /* any other failure comes with a report */
    }
    share_mark_copies(files, reports);
    for (size_t i = 0; i < files->count; i++) {
        r->file = &files->items[i];
        record_file(r, &reports[i], &facts[i]);
    }
    free(reports);
    free(facts);
}

static error_t refuse_output(int option, char *text, struct argp_state *state) {
    (void)text;
    if (option == ARGP_KEY_INIT) state->child_inputs[0] = state->input;
    if (option == ARGP_KEY_END && ((check_request *)state->input)->style.output)
        argp_error(state, "-o is for tbrepair alone; copy the result first, and repair the copy");
    return ARGP_ERR_UNKNOWN;
}

static int run_job(int argc, char **argv, const struct argp *options) {
    const struct argp_child children[] = {{options, 0, NULL, 0}, {0}};
    check_request asked = {0};
    mpi_parse(&(struct argp){NULL, refuse_output, "PATH...",
                             "As tbcheck or tbrepair, but without -o.", .children = children},
              argc, argv, &asked);
    file_list files = share_files(&asked.given);
    recording r = {.told = table_new(shapes, asked.given.memory / 16)};
    do_files(&asked.style, &files, &r);
    world_reduce(r.told);
    int status = world_rank() ? 0 : print(&asked.style, r.told);
    table_free(r.told);
    free(r.scratch.data);
    file_list_free(&files);
    return status;
}

int mpi_check(int argc, char **argv) {
    return run_job(argc, argv, &check_parser);
}

int mpi_repair(int argc, char **argv) {
    return run_job(argc, argv, &repair_parser);
}
