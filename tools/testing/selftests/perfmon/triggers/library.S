/* SPDX-License-Identifier: GPL-2.0 */
/* A shared library; with PLUGIN, one to load with dlopen(). */
#include "macros.S"

#ifdef PLUGIN
function plugin_only
#endif
function shared			/* 2N + 1 */
	.weak	shared_alias
	.type	shared_alias, @function
shared_alias:
	count_down

function twin			/* 2N + 2 */
	nop
	count_down

function old_version		/* 2N + 3 */
	nop
	nop
	count_down
	.symver	old_version, versioned@OLD

function new_version		/* 2N + 4 */
	nop
	nop
	nop
	count_down
	.symver	new_version, versioned@@NEW

function chosen, gnu_indirect_function
	return_address_of internal

	.type	internal, @function
internal:			/* 2N + 1 */
	count_down
