/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Programs whose every instruction is known. Each global label is the entry
 * point of one. retirement_test.c says what they add up to.
 */
#include <asm/unistd.h>
#include "workloads.h"

#define PAGE_SIZE	4096
#define SIGILL		4
#define SIGTRAP		5
#define SIGFPE		8
#define SIGSEGV		11
#define SA_RESTORER	0x04000000
#define UCONTEXT_RIP	168
#define FLAGS_TF	0x100

.macro program name
	.globl	\name
\name:
.endm

/* 3 instructions, 1 branch */
.macro exit
	mov	$__NR_exit, %eax
	xor	%edi, %edi
	syscall
.endm

/* 6 instructions, 1 branch */
.macro catch signal
	mov	$__NR_rt_sigaction, %eax
	mov	$\signal, %edi
	mov	$action, %esi
	xor	%edx, %edx
	mov	$8, %r10d
	syscall
.endm

	.text

/* Skip %rbx bytes: 4 instructions, 2 branches */
handler:
	add	%rbx, UCONTEXT_RIP(%rdx)
	ret
restorer:
	mov	$__NR_rt_sigreturn, %eax
	syscall

program loop
	mov	$LOOPS, %ecx
1:	dec	%ecx
	jnz	1b
	exit

/* 100 instructions a lap, so an address tells how many have retired. */
program laps
	mov	$10050, %ecx
lap:	.fill	98, 1, 0x90
	dec	%ecx
	jnz	lap
	exit

program syscalls
	mov	$CALLS, %ebx
1:	mov	$__NR_getppid, %eax
	syscall
	dec	%ebx
	jnz	1b
	exit

program page_faults
	mov	$fresh, %edi
	mov	$PAGES, %ecx
1:	incb	(%rdi)
	add	$PAGE_SIZE, %edi
	loop	1b
	exit

program strings
	mov	$fresh, %edi
	mov	$PAGES * PAGE_SIZE, %ecx
	xor	%eax, %eax
	rep stosb			/* faults on every page */
	rep stosb			/* has nothing to do */
	mov	$fresh, %edi
	mov	%edi, %esi
	mov	$PAGE_SIZE, %ecx
	repe cmpsb			/* ends on the count */
	mov	$PAGE_SIZE, %ecx
	repne scasb			/* ends on the flag */
	exit

program faults
	catch	SIGILL
	catch	SIGFPE
	catch	SIGSEGV
	mov	$2, %ebx
	xor	%ecx, %ecx
	ud2
	div	%ecx
	mov	(%rcx), %eax
	rdmsr
	int	$0x21
	exit

program traps
	catch	SIGTRAP
	xor	%ebx, %ebx
	int3
	pushf
	pushf
	orl	$FLAGS_TF, (%rsp)
	popf
	nop				/* traps */
	popf				/* traps */
	exit

program transfers
	mov	$2f, %eax
	call	2f
	call	*%rax
	xor	%ecx, %ecx
	jrcxz	1f
1:	jnz	1f			/* not taken */
1:	jmp	1f
1:	mov	$1f, %eax
	jmp	*%rax
1:	mov	%cs, %eax
	push	%rax
	push	$1f
	lretq
1:	mov	%ss, %ecx
	mov	%rsp, %rdx
	push	%rcx
	push	%rdx
	pushf
	push	%rax
	push	$1f
	iretq
1:	pause
	incl	(%rsp)			/* shares an opcode with CALL */
	exit
2:	ret

/* Instructions that the emulator abandons and starts again. */
	.section .patched, "awx"
	.balign	PAGE_SIZE
	.skip	PAGE_SIZE - 7
program restarts
	mov	$CALLS, %ecx
1:	nop
	mov	$fresh + 63, %edi	/* crosses a page */
	lock incl (%rdi)		/* crosses a cache line */
	incb	2f + 1			/* changes its own block */
2:	mov	$0, %al
	loop	1b
	exit

	.data
action:	.quad	handler, SA_RESTORER, restorer, 0

	.bss
	.balign	PAGE_SIZE
fresh:	.skip	PAGES * PAGE_SIZE

	.section .note.GNU-stack, "", @progbits
