/* SPDX-License-Identifier: GPL-2.0 */
/* Dies of SIGSEGV if it may not read a counter, and of SIGILL if it may. */
	.globl	_start
_start:
	xor	%ecx, %ecx
	rdpmc
	ud2

	.section .note.GNU-stack, "", @progbits
