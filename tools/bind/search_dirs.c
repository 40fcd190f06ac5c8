#include "bind/search_dirs.h"

#include <sys/stat.h>

enum { OPTION_SEARCH_DIR = 0x1480, MOST_SEARCH_DIRS = 256 };

static const char *dirs[MOST_SEARCH_DIRS + 1];
static size_t count;

static error_t parse_option(int key, char *text, struct argp_state *state) {
    struct stat facts;
    if (key != OPTION_SEARCH_DIR) return ARGP_ERR_UNKNOWN;
    if (count == MOST_SEARCH_DIRS)
        argp_error(state, "--search-dir can be given at most %d times", MOST_SEARCH_DIRS);
    else if (stat(text, &facts) != 0 || !S_ISDIR(facts.st_mode))
        argp_error(state, "--search-dir: '%s' is not a directory", text);
    else
        dirs[count++] = text;
    return 0;
}

static const struct argp_option options[] = {
    {"search-dir", OPTION_SEARCH_DIR, "DIR", 0,
     "Also look here for binaries, debug files and JIT maps; may be repeated", 0},
    {0}};

const struct argp search_dirs_parser = {.options = options, .parser = parse_option};

const char *const *search_dirs(void) {
    return dirs;
}
