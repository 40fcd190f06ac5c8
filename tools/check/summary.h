/* The plain lines that tell a person how a result stands, and what to do next. */
#ifndef TOOLS_CHECK_SUMMARY_H
#define TOOLS_CHECK_SUMMARY_H

#include "check/findings.h"

typedef struct {
    tb_report sum;
    uint64_t by_verdict[TB_UNSUPPORTED + 1], repaired;
} tally_of_files;

void put_headline(output *out, const findings_style *style, const tally_of_files *tally);
void put_file_line(output *out, const findings_style *style, const tb_report *report);
void put_next_step(output *out, const findings_style *style, const tally_of_files *tally);

#endif
