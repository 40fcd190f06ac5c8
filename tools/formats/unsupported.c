#include "formats/unsupported.h"

#include <fnmatch.h>
#include <string.h>

#include "formats/pass.h"

/* With no specification there is no magic number to go by, only the name. */
static bool is_named(const format_candidate *candidate, const char *pattern) {
    return !candidate->directory && fnmatch(pattern, candidate->path, FNM_CASEFOLD) == 0;
}

static bool is_vtune(const format_candidate *candidate) {
    return is_named(candidate, "*.tb[67]") || is_named(candidate, "*.vtune");
}

static void refuse_vtune(format_pass *pass) {
    pass_fail(pass, TB_FOREIGN,
              "Intel VTune's .tb6 format is unsupported: it has no public "
              "specification; only VTune can open it");
}

static bool is_stf(const format_candidate *candidate) {
    return is_named(candidate, "*.stf") || is_named(candidate, "*.stf.*");
}

static void refuse_stf(format_pass *pass) {
    pass_fail(pass, TB_FOREIGN,
              "Intel Trace Analyzer's .stf format is unsupported: it has no public "
              "specification; only Intel's tools can open it");
}

static bool is_wide_json(const format_candidate *candidate) {
    if (candidate->head.size < 4) return false;
    const char *head = candidate->head.data;
    if (memcmp(head, "\xff\xfe", 2) == 0 || memcmp(head, "\xfe\xff", 2) == 0) head += 2;
    return memmem(head, candidate->head.size - 2, "\"\0p\0h\0\"", 7) != NULL;
}

static void refuse_wide_json(format_pass *pass) {
    pass_fail(pass, TB_FOREIGN,
              "it is Chrome JSON in UTF-16; convert it first: iconv -f UTF-16 -t UTF-8");
}

/* Were it taken for a Tracebook file of zero bytes, a repair would write into it. */
static bool is_empty_perf(const format_candidate *candidate) {
    return !candidate->head.size &&
           (is_named(candidate, "*.data") || is_named(candidate, "*perf.data.*"));
}

static void tell_empty(format_pass *pass) {
    pass_flaw(pass, (flaw){.kind = FLAW_NO_END},
              "it is empty: its writer was killed before any of it reached the disk");
    if (pass->output || pass->writer) pass_fail(pass, TB_INVALID, "there is nothing to salvage");
}

const trace_format empty_perf_format = {"perf.data", NULL, is_empty_perf, tell_empty};
const trace_format vtune_format = {"VTune", NULL, is_vtune, refuse_vtune};
const trace_format stf_format = {"STF", NULL, is_stf, refuse_stf};
const trace_format wide_json_format = {"Chrome JSON", NULL, is_wide_json, refuse_wide_json};
