#include "base/error.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *tb_version(void) {
    return TB_VERSION;
}

tb_status fail(tb_error *error, tb_status status, const char *format, ...) {
    if (!error) return status;
    error->status = status;
    error->system_error = 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return status;
}

const char *system_remedy(int code) {
    switch (code) {
    case ENOENT:
    case ENOTDIR: return "check the path";
    case EACCES:
    case EPERM:
    case EROFS: return "check its permissions, or use a place that you can write to";
    case ENOSPC:
    case EDQUOT: return "free some space";
    case EFBIG: return "raise the limit on file size (ulimit -f)";
    case EMFILE: return "raise the limit on open files (ulimit -n)";
    case ENOMEM: return "free some memory, or raise its limit (ulimit -v)";
    case EEXIST: return "name a path that does not exist yet";
    case EIO: return "the disk may be failing: copy the file with ddrescue and work on the copy";
    default: return "remove the cause and try again";
    }
}

tb_status fail_system(tb_error *error, int code, const char *path, const char *action) {
    char text[128];
    tb_status status = fail(error, code == ENOMEM ? TB_MEMORY : TB_SYSTEM, "%s: cannot %s: %s; %s",
                            path, action, strerror_r(code, text, sizeof text), system_remedy(code));
    if (error) error->system_error = code;
    return status;
}

bool options_adopt(void *own, size_t own_size, const void *given, tb_error *error) {
    enum { LARGEST = 4096 };
    memset(own, 0, own_size);
    if (!given) return true;
    size_t size = *(const size_t *)given;
    if (size < sizeof size || size > LARGEST)
        return !fail(error, TB_INVALID, "the options lack their size; set .size = sizeof options");
    for (size_t i = own_size; i < size; i++)
        if (((const char *)given)[i])
            return !fail(error, TB_NEWER, "an option is newer than libtracebook %s; upgrade it",
                         TB_VERSION);
    memcpy(own, given, size < own_size ? size : own_size);
    return true;
}

host_state host_save(void) {
    host_state saved = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved.cancel_state);
    return saved;
}

void host_restore(const host_state *saved) {
    pthread_setcancelstate(saved->cancel_state, NULL);
    errno = saved->error;
}
