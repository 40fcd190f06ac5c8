#include <strings.h>
#include <unistd.h>

#include "dump/dump.h"

enum { OPTION_FRAMES = 0x100, OPTION_TAIL, OPTION_TIME_ORDER, OPTION_ATTACHMENT };

#define SECTION_NAMES                                                                              \
    "events, header, properties, strings, schemas, processes, streams, ends, clocks, modules, "    \
    "locations, symbols, attachments, index, footer"

typedef struct {
    reading input;
    uint32_t section;
    const char *attachment;
    bool json;
} request;

static uint32_t parse_section(struct argp_state *state, const char *text) {
    for (uint32_t section = 1; section <= TB_SECTION_FOOTER; section++)
        if (tb_section_name(section) && strcasecmp(tb_section_name(section), text) == 0)
            return section;
    argp_error(state, "there is no section '%s'; choose from " SECTION_NAMES, text);
    return 0;
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &asked->input; break;
    case 's': asked->section = parse_section(state, text); break;
    case 'j': asked->json = true; break;
    case OPTION_FRAMES: asked->section = 0; break;
    case OPTION_TIME_ORDER: asked->input.options.flags |= TB_TIME_ORDER; break;
    case OPTION_TAIL:
        if (!(asked->input.options.tail = parse_count(state, text)))
            argp_error(state, "--tail must be above 0");
        break;
    case OPTION_ATTACHMENT:
        if (isatty(STDOUT_FILENO))
            argp_error(state, "an attachment is raw bytes; redirect the output");
        asked->attachment = text;
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option options[] = {
    {"section", 's', "NAME", 0, "One of: " SECTION_NAMES, 0},
    {"frames", OPTION_FRAMES, NULL, 0, "List the frames of each file, and its bad stretches", 0},
    {"tail", OPTION_TAIL, "N", 0, "Each stream's last N events, and the spans that it left open",
     0},
    {"time-order", OPTION_TIME_ORDER, NULL, 0, "Merge the streams by time", 0},
    {"attachment", OPTION_ATTACHMENT, "NAME", 0, "Write out the bytes of an attachment", 0},
    {"json", 'j', NULL, 0, "Print one JSON object a line", 0},
    {0}};

static const struct argp_child children[] = {{&reading_parser, 0, NULL, 0}, {0}};

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "PATH...",
    .doc = "Print the events of a result, or another section. It needs no repair first. An event's "
           "line has the seconds since the first event, PID/THREAD, the stream and the event. "
           "PATH may be - for standard input.\v"
           "Examples:\n"
           "  tbdump result/ | less\n"
           "  tbdump --tail 10 result/\n"
           "  tbdump --section strings result/\n"
           "  tbdump --json --from 1.5s --to 1.6s --name 'parse*' result/\n\n" EXIT_STATUS_HELP(
               "2 unrepaired loss touches the answer, "),
    .children = children};

int main(int argc, char **argv) {
    request asked = {.section = TB_SECTION_EVENTS};
    tool_parse(&parser, argc, argv, 0, &asked);
    if (asked.attachment) return tool_finish(dump_attachment(&asked.input, asked.attachment));
    if (asked.section == TB_SECTION_EVENTS)
        return tool_finish(dump_events(&asked.input, asked.json));
    return tool_finish(dump_section(&asked.input, asked.section, asked.json));
}
