#include "record/command_line.h"

#include <stdlib.h>

#include "cli/output.h"
#include "cli/tool.h"

/* put_shell_word is for paths: it would put "./" before an option. */
static void put_argument(output *out, const char *word) {
    size_t lead = strspn(word, "-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
    lead = *word == '-' ? lead + (word[lead] == '=') : 0;
    lead += lead ? strspn(word + lead, "-") : 0;
    put_bytes(out, word, lead);
    if (!lead || word[lead]) put_shell_word(out, word + lead);
}

char *command_line_of(char *const *words) {
    output *out = tool_need(calloc(1, sizeof *out));
    char *text = NULL;
    size_t size = 0, limit = TB_MAX_TEXT - 64;
    out->file = tool_need(open_memstream(&text, &size));
    for (char *const *word = words; *word; word++) {
        if (word != words) put_char(out, ' ');
        put_argument(out, *word);
    }
    output_flush(out);
    fclose(out->file);
    free(out);
    if (size > limit) memcpy(text + limit - 4, "...", 4);
    return text;
}
