/* SPDX-License-Identifier: GPL-2.0 */
/* The least of programs. It calls f() 500 times for each of its arguments. */
	.globl	_start
_start:
	mov	(%rsp), %ecx
	dec	%ecx
	imul	$500, %ecx
	jrcxz	2f
1:	call	f
	loop	1b
2:	mov	$60, %eax
	xor	%edi, %edi
	syscall

f:	ret

	.section .note.GNU-stack, "", @progbits
