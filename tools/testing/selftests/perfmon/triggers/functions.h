/* SPDX-License-Identifier: GPL-2.0 */
/* Functions in assembly, whose instructions can be counted by eye. */
#ifndef TRIGGER_FUNCTIONS_H
#define TRIGGER_FUNCTIONS_H

#ifdef __ASSEMBLER__

#ifdef __x86_64__
#define COUNT	%edi
#define POINTER	%rdi
#else
#define COUNT	%eax
#define POINTER	%eax
#endif

.macro function name, type=function
	.globl	\name
	.type	\name, @\type
\name:
.endm

/* 2 * COUNT + 1 instructions */
.macro count_down
1:	dec	COUNT
	jnz	1b
	ret
.endm

.macro return_address_of label
#ifdef __x86_64__
	lea	\label(%rip), %rax
#else
	call	1f
1:	pop	%eax
	add	$\label - 1b, %eax
#endif
	ret
.endm

	.section .note.GNU-stack, "", @progbits
	.text

#else

#ifdef __x86_64__
#define IN_REGISTERS
#else
#define IN_REGISTERS	__attribute__((regparm(3)))
#endif

typedef IN_REGISTERS void counted(int count);

counted f, outer, recurse, pong, tail, twin, picked;
void trap(void);
void nothing(int signal);
IN_REGISTERS void touch(int *first, int *second);
IN_REGISTERS void try_jump(void *buffer, void *set_jump, void (*body)(void));

#endif
#endif /* TRIGGER_FUNCTIONS_H */
