/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_SIGNALS_H
#define PFMON_SIGNALS_H

#include <stdbool.h>

/* Make a write that cannot be done fail with a cause, and not kill pfmon. */
void signals_init(void);
/*
 * From now on the loop calls @handler for SIGCHLD and for the signals that
 * would end pfmon. @sent says that a process sent it, and not the terminal.
 */
void signals_catch(void (*handler)(int signal, bool sent));
/* Outside the loop: call that handler for those that have come, other than SIGCHLD. */
void signals_poll(void);
/* Make blocking calls fail with EINTR this often, below a second; 0 for never. */
void signals_interrupt_every(unsigned int ms);
/* Go back to the state that pfmon was started in. */
void signals_restore(void);
/* End pfmon the way that @signal ended the command. */
void signals_die_of(int signal);

#endif /* PFMON_SIGNALS_H */
