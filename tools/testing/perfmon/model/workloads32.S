/* SPDX-License-Identifier: GPL-2.0 */
/* The 32-bit companions of workloads64.S. */
#include <asm/unistd.h>
#include "workloads.h"

	.text
	.globl	int80, fast_calls

int80:
	mov	$CALLS, %esi
1:	mov	$__NR_getppid, %eax
	int	$0x80
	dec	%esi
	jnz	1b
	jmp	exit

/* The kernel returns to the vDSO, which pops three registers and returns. */
fast_calls:
	mov	$CALLS, %esi
1:	mov	$__NR_getppid, %eax
	push	$2f
	sub	$12, %esp
	mov	%esp, %ebp
	sysenter
2:	dec	%esi
	jnz	1b
	jmp	exit

exit:
	mov	$__NR_exit, %eax
	xor	%ebx, %ebx
	int	$0x80

	.section .note.GNU-stack, "", @progbits
