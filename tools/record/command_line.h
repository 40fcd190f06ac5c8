/* A command's words as one line that a shell reads back into them. */
#ifndef TOOLS_RECORD_COMMAND_LINE_H
#define TOOLS_RECORD_COMMAND_LINE_H

/* For the caller to free. It ends in "..." where it would not fit a property. */
char *command_line_of(char *const *words);

#endif
