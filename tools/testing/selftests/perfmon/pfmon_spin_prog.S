/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Retires 2N + 4 instructions, where N is 50,000 for each word of its command
 * line: 100,004 alone, and 200,004 with one argument. N + 1 are branches.
 */
#ifdef __x86_64__
#define STACK	%rsp
#define EXIT	mov $60, %eax; xor %edi, %edi; syscall
#else
#define STACK	%esp
#define EXIT	mov $1, %eax; xor %ebx, %ebx; int $0x80
#endif

	.globl	_start
_start:
	imul	$50000, (STACK), %ecx
spin:
	dec	%ecx
	jnz	spin
finish:
	EXIT
	ud2	/* a sample that skids into the exit has this address */

	.section .note.GNU-stack, "", @progbits
