/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_STREAM_H
#define PFMON_STREAM_H

#include <stdbool.h>

/* Pass the records of the context @fd to follow_record(), and close it after the last. */
void stream_add(int fd);
bool streams_are_open(void);

/* Handle the records that are waiting. */
void streams_drain(void);
/* Fetch the counts and samples of every live task. */
void streams_report(void);
/* Apply a libperfmon call to each context, and read nothing. */
void streams_call(int (*function)(int fd));
/* Unload the contexts, and handle their last records. */
void streams_end(void);

#endif /* PFMON_STREAM_H */
