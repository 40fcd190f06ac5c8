/* What every public call owes its caller: errors, growable options, and an untouched errno. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <errno.h>
#include <tracebook.h>

/* Both fill `error`, which may be NULL, and return its status. */
tb_status fail(tb_error *error, tb_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
tb_status fail_system(tb_error *error, int code, const char *path, const char *action);

static inline tb_status succeed(tb_error *error) {
    if (error) error->status = TB_OK, error->system_error = 0, error->message[0] = 0;
    return TB_OK;
}

/* What to do about an errno. */
const char *system_remedy(int code);

/* Copies options of any release into `own`. False if they ask for what this one does not know. */
bool options_adopt(void *own, size_t own_size, const void *given, tb_error *error);

/* Until the scope ends the thread cannot be cancelled, which would strand a lock; then errno is
 * as it was. */
typedef struct {
    int error, cancel_state;
} host_state;
host_state host_save(void);
void host_restore(const host_state *saved);
#define PROTECT_HOST                                                                               \
    __attribute__((cleanup(host_restore), unused)) const host_state host = host_save()

/* The cheaper half, for calls that take no lock. */
static inline void errno_restore(const int *saved) {
    errno = *saved;
}
#define PROTECT_ERRNO __attribute__((cleanup(errno_restore), unused)) const int host_errno = errno

#endif
