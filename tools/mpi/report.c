/* Each rank reads its files as tbreport does, and rank 0 shows the sum of their findings. */
#include "mpi/jobs.h"
#include "mpi/share.h"
#include "report/views.h"

/* Gives how many files can be read. Those that cannot are kept too: reading will tell why. */
static uint64_t survey_share(survey *found) {
    file_list files = share_files(&found->asked.reading.inputs);
    tb_report *reports = tool_need(calloc(files.count + 1, sizeof *reports));
    uint32_t *kinds = tool_need(calloc(files.count + 1, sizeof *kinds));
    tb_reader_options options = {.size = sizeof options,
                                 .memory = found->asked.reading.inputs.memory};
    uint64_t readable = 0;
    for (size_t i = 0; i < files.count; i++) {
        tb_reader *reader = tb_reader_open(files.items[i].path, &options, NULL);
        if (!reader) continue;
        reports[i] = *tb_file_report(tb_reader_file(reader, 0));
        kinds[i] = kinds_to_read(tb_reader_file(reader, 0), found->asked.reading.options.type);
        tb_reader_close(reader, NULL);
        readable++;
    }
    share_mark_copies(&files, reports);
    world_sum(&readable, 1);
    for (size_t i = 0; readable && i < files.count; i++)
        if (!reports[i].is_spare_copy)
            survey_add(found, files.items[i].path, &reports[i], kinds[i]);
    free(kinds);
    free(reports);
    file_list_free(&files);
    return readable;
}

int mpi_report(int argc, char **argv) {
    const struct argp_child children[] = {{&request_parser, 0, NULL, 0}, {0}};
    survey found = {0};
    request *asked = &found.asked;
    mpi_parse(&(struct argp){.args_doc = "PATH...", .children = children}, argc, argv, asked);
    if (world_largest(!world_rank() && asked->page && !page_may_be_written(asked->page)))
        return STATUS_FAILED;
    uint64_t threads = world_threads();
    if (!asked->jobs) asked->jobs = threads;
    /* It may be a foreign trace. If not, this says what is wrong. */
    if (!survey_share(&found)) return world_rank() ? 0 : report_alone(&found);
    survey_open_empty(&found);
    survey_find_extent(&found);
    found.start = ~world_largest(~found.start);
    found.end = world_largest(found.end);
    gather(&found);
    world_reduce(found.findings);
    if (!world_rank()) present(&found);
    return survey_close(&found);
}
