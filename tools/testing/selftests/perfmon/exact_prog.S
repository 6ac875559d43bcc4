/* SPDX-License-Identifier: GPL-2.0 */
/* Retires 2 * 100,000 + 4 instructions, and exits. */
	.globl	_start
_start:
	mov	$100000, %ecx
1:	dec	%ecx
	jnz	1b
#ifdef __x86_64__
	mov	$60, %eax
	xor	%edi, %edi
	syscall
#else
	mov	$1, %eax
	xor	%ebx, %ebx
	int	$0x80
#endif

	.section .note.GNU-stack, "", @progbits
