/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Forks a child that execs the arguments, waits for it, and then execs them
 * itself. Up to their execs the child retires 7 instructions and the parent 15.
 */
#ifdef __x86_64__
#define FORK	57
#define WAIT4	61
#define EXECVE	59
#define CALL	syscall
#define SP	%rsp
#define WORD	8
#define A1	%rdi
#define A2	%rsi
#define A3	%rdx
#define A4	%r10
#else
#define FORK	2
#define WAIT4	114
#define EXECVE	11
#define CALL	int $0x80
#define SP	%esp
#define WORD	4
#define A1	%ebx
#define A2	%ecx
#define A3	%edx
#define A4	%esi
#endif

	.globl	_start
_start:
	mov	$FORK, %eax
	CALL
	test	%eax, %eax
	jz	1f

	mov	$-1, A1
	xor	A2, A2
	xor	A3, A3
	xor	A4, A4
	mov	$WAIT4, %eax
	CALL

1:	mov	2 * WORD(SP), A1
	lea	2 * WORD(SP), A2
	xor	A3, A3
	mov	$EXECVE, %eax
	CALL
	ud2

	.section .note.GNU-stack, "", @progbits
