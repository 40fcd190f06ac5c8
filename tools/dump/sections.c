#include <inttypes.h>

#include "dump/dump.h"
#include "dump/values.h"

typedef struct {
    value_printer to;
    uint64_t rows;
} listing;

static void put_row(void *context, const tb_field *fields, const tb_value *values, uint32_t count) {
    listing *rows = context;
    const value_printer *to = &rows->to;
    rows->rows++;
    if (to->json)
        put(to->out, "{\"file\":"), put_json(to->out, text_bytes(tb_file_path(to->file)));
    else
        put_char(to->out, ' ');
    for (uint32_t i = 0; i < count; i++) {
        if (to->json) put_char(to->out, ',');
        put_field(to, fields[i], &values[i]);
    }
    put(to->out, to->json ? "}\n" : "\n");
}

int dump_section(reading *job, uint32_t section, bool json) {
    tb_reader *reader = reading_open(job);
    if (!reader) return job->status;
    value_printer to = {.out = standard_output(), .json = json};
    for (size_t i = 0; !ferror(stdout) && (to.file = tb_reader_file(reader, i)); i++) {
        if (!json) put_text(to.out, text_bytes(tb_file_path(to.file))), put(to.out, ":\n");
        listing rows = {to, 0};
        if (tb_inspect(to.file, section, put_row, &rows) == TB_OK && !rows.rows && !json)
            put(to.out, "  (none)\n");
    }
    return reading_close(job, reader);
}

/* The id of the first piece of the file's last blob with this name, or 0. */
static uint32_t find_attachment(tb_file *file, const char *name) {
    uint32_t first = 0;
    for (tb_definition piece = {0}; tb_lookup_next(file, TB_SECTION_ATTACHMENTS, piece.id, &piece);)
        if (strcmp(piece.attachment.name, name) == 0) first = piece.attachment.first;
    return first;
}

/* Stops at the first piece that is missing; false if there is one. */
static bool put_attachment(tb_file *file, uint32_t first) {
    uint64_t done = 0, total = 1;
    for (tb_definition piece = {.id = first - 1};
         done < total && tb_lookup_next(file, TB_SECTION_ATTACHMENTS, piece.id, &piece);) {
        const tb_attachment *own = &piece.attachment;
        if (own->first != first) continue;
        if (own->offset != done) break;
        put_bytes(standard_output(), own->data.data, own->data.size);
        done += own->data.size;
        total = own->total_size;
    }
    if (done < total)
        tool_say("%s: the attachment is lost from its byte %" PRIu64 " on; tbcheck tells why",
                 tb_file_path(file), done);
    return done >= total;
}

int dump_attachment(reading *job, const char *name) {
    tb_reader *reader = reading_open(job);
    if (!reader) return job->status;
    tb_file *holder = NULL, *file;
    uint32_t first = 0, holders = 0;
    for (size_t i = 0; (file = tb_reader_file(reader, i)); i++) {
        uint32_t found = find_attachment(file, name);
        if (found) holder = file, first = found, holders++;
    }
    if (!holders) tool_say("no attachment is named '%s'; --section attachments lists them", name);
    if (holders > 1)
        tool_say("%" PRIu32 " files have such an attachment; name one of them", holders);
    job->status |= holders != 1 ? STATUS_FAILED : put_attachment(holder, first) ? 0 : STATUS_LOST;
    return reading_close(job, reader);
}
