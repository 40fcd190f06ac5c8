#include "record/command_line.h"

#include "cli/output.h"

/* put_shell_word is for paths: it would put "./" before an option. */
static void put_argument(output *out, const char *word) {
    size_t lead = strspn(word, "-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
    lead = *word == '-' ? lead + (word[lead] == '=') : 0;
    lead += lead ? strspn(word + lead, "-") : 0;
    put_bytes(out, word, lead);
    if (!lead || word[lead]) put_shell_word(out, word + lead);
}

char *command_line_of(char *const *words) {
    output *out = memory_output();
    size_t size, limit = TB_MAX_TEXT - 64;
    for (char *const *word = words; *word; word++) {
        if (word != words) put_char(out, ' ');
        put_argument(out, *word);
    }
    char *text = memory_text(out, &size);
    if (size > limit) memcpy(text + limit - 4, "...", 4);
    return text;
}
