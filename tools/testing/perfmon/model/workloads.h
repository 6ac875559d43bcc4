/* SPDX-License-Identifier: GPL-2.0 */
/* The sizes of the workloads, for their code and for their tests. */
#ifndef WORKLOADS_H
#define WORKLOADS_H

#define LOOPS	100000
#define CALLS	1000
#define PAGES	64

#endif
