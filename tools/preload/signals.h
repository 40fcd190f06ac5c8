/* The program's signal handlers, which it sees as it set them. A signal that arrives in a hook is
 * held until the hook ends, so that its handler can be traced, jump away or exit. */
#ifndef TOOLS_PRELOAD_SIGNALS_H
#define TOOLS_PRELOAD_SIGNALS_H

#include <signal.h>

void signals_watch(void);

/* Takes the signals of faults out of a set that is to be blocked. */
void signals_spare_faults(sigset_t *set);

/* Takes the calling thread's held signals out of a mask that it is about to restore. */
void signals_release(sigset_t *mask);

#endif
