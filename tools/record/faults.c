#include "record/faults.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "record/shared/facts.h"
#include "record/shared/modules.h"

enum { FIELD_ADDRESS, FIELD_INSTRUCTION, FIELD_STACK, FIELD_COUNT };
enum { NAMED_FRAMES = 6, TOLD_FAULTS = 10 };

static char *phrase_of(const fault_note *note) {
    char place[32] = "";
    if (note->has_address) snprintf(place, sizeof place, " at 0x%" PRIx64, note->address);
    if (!note->overflow) return text_of("%s%s", signal_name(note->signal), place);
    return text_of("stack overflow (%s%s)", signal_name(note->signal),
                   note->has_address ? place : " with the stack at its limit");
}

void fault_write(tb_writer *writer, uint32_t process, const fault_note *note) {
    static const tb_field fields[] = {
        {"address", TB_UNSIGNED}, {"instruction", TB_ADDRESS}, {"stack", TB_STACK}};
    tb_stream_options options = {.size = sizeof options,
                                 .name = note->thread_name,
                                 .thread = (uint64_t)note->thread,
                                 .process = process};
    tb_stream *stream = process ? tb_stream_open_with(writer, &options, NULL) : NULL;
    if (!stream) return;
    tb_value values[] = {{.u = note->address},
                         {.u = note->instruction},
                         {.stack = {note->frames, note->frame_count, note->stack_flags}}};
    tb_write(stream, note->time, tb_define_type(writer, "fault", TB_INSTANT, fields, FIELD_COUNT),
             tb_intern(writer, note->overflow ? "stack overflow" : signal_name(note->signal)),
             values, FIELD_COUNT);
    char *phrase = phrase_of(note);
    write_text(writer, tb_stream_id(stream), "fault", phrase);
    write_stack_use(writer, tb_stream_id(stream), note->stack_size, note->stack_used);
    free(phrase);
    tb_stream_close(stream);
}

static bool collect_note(tb_writer *writer, FILE *file) {
    fault_note note;
    if (fread(&note, sizeof note, 1, file) != 1 || note.frame_count > FAULT_FRAMES) return false;
    note.process_name[sizeof note.process_name - 1] = '\0';
    note.thread_name[sizeof note.thread_name - 1] = '\0';
    uint32_t process =
        write_process(writer, (tb_process){.pid = (uint64_t)note.pid, .name = note.process_name});
    for (mapping next; process && mapping_read(file, &next);)
        module_write(writer, process, 0, &next);
    fault_write(writer, process, &note);
    return note.overflow;
}

bool faults_collect(const result *out) {
    char *start = text_of(".%s", out->identity.prefix);
    path_list notes = list_directory(out->directory, start, ".fault");
    bool overflow = false;
    for (size_t i = 0; i < notes.count; i++) {
        FILE *file = fopen(notes.items[i], "re");
        if (!file) continue;
        overflow |= collect_note(out->writer, file);
        fclose(file);
        unlink(notes.items[i]);
    }
    path_list_free(&notes);
    free(start);
    return overflow;
}

static char *frame_name(const tb_event *fault, uint32_t index) {
    uint64_t frame = tb_stack_frame(&fault->values[FIELD_STACK].stack, index);
    const tb_stream_info *stream = fault->stream;
    return text_of("%.200s", tb_resolve(stream->file, stream->process, fault->time, frame)->name);
}

/* "PHRASE in leaf (3 times) < caller < main" */
static char *description_of(const tb_event *fault, const char *phrase) {
    const tb_stack *stack = &fault->values[FIELD_STACK].stack;
    char *text = NULL;
    size_t size = 0;
    FILE *out = tool_need(open_memstream(&text, &size));
    fputs(phrase, out);
    uint32_t next = 0;
    for (int named = 0; named < NAMED_FRAMES && next < stack->count; named++) {
        uint32_t first = next;
        char *name = frame_name(fault, next);
        for (bool same = true; same && ++next < stack->count;) {
            char *other = frame_name(fault, next);
            same = strcmp(name, other) == 0;
            free(other);
        }
        fprintf(out, "%s%s", named ? " < " : " in ", name);
        bool more = next == stack->count && (stack->flags & TB_STACK_CUT);
        if (next - first > 1) fprintf(out, " (%u%s times)", next - first, more ? " or more" : "");
        free(name);
    }
    if (next < stack->count || (stack->flags & TB_STACK_CUT)) fputs(" < ...", out);
    fclose(out);
    return text;
}

typedef ARRAY_OF(tb_property) descriptions;

static descriptions read_faults(const char *path) {
    descriptions found = {0};
    tb_reader_options options = {.size = sizeof options, .type = "fault"};
    tb_reader *reader = tb_reader_open(path, &options, NULL);
    if (!reader) return found;
    for (const tb_event *fault; (fault = tb_reader_next(reader));) {
        const tb_stream_info *stream = fault->stream;
        const char *phrase = tb_lookup_property(stream->file, 0, stream->id, "fault");
        if (!phrase || fault->site.field_count != FIELD_COUNT) continue;
        char *text = description_of(fault, phrase);
        *ARRAY_PUSH(found) = (tb_property){.stream = stream->id, .key = "fault", .value = text};
        if (found.count <= TOLD_FAULTS)
            tool_say("thread %" PRIu64 " (%s) of process %" PRIu64 ": %s", stream->thread,
                     stream->name, stream->pid, text);
    }
    tb_reader_close(reader, NULL);
    return found;
}

void faults_describe(const result *out) {
    char *path = result_own_file(out);
    if (!path) return;
    descriptions found = read_faults(path);
    tb_amender *amender = found.count ? tb_amend_open(path, NULL) : NULL;
    for (size_t i = 0; i < found.count; i++) {
        tb_amend(amender,
                 &(tb_definition){.section = TB_SECTION_PROPERTIES, .property = found.items[i]},
                 NULL);
        free((void *)found.items[i].value);
    }
    if (amender) tb_amend_close(amender, NULL);
    free(found.items);
    free(path);
}
