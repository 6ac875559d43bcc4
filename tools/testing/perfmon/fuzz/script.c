// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>

#include "script.h"

#ifdef __x86_64__
#define ENTER_KERNEL	"syscall\n"
#define AX		"rax"
#define ARG1		"rdi"
#define ARG2		"rsi"
#define ARG3		"rdx"
#define ARG4		"r10"
#define CLOBBERS	"rcx", "r11", "memory"
#else
#define ENTER_KERNEL	"int $0x80\n"
#define AX		"eax"
#define ARG1		"ebx"
#define ARG2		"ecx"
#define ARG3		"edx"
#define ARG4		"esi"
#define CLOBBERS	"memory"
#endif

/* There is at least one line. */
void run_script(struct line *line)
{
	asm volatile("1: mov (%0), %%" AX "\n"
		     "mov 1*%c[word](%0), %%" ARG1 "\n"
		     "mov 2*%c[word](%0), %%" ARG2 "\n"
		     "mov 3*%c[word](%0), %%" ARG3 "\n"
		     "mov 4*%c[word](%0), %%" ARG4 "\n"
		     ENTER_KERNEL
		     "mov %%" AX ", %c[result](%0)\n"
		     "mov %c[loops](%0), %%" AX "\n"
		     "2: dec %%" AX "\n"
		     "jnz 2b\n"
		     "add %[size], %0\n"
		     "cmpl $0, (%0)\n"
		     "jne 1b\n"
		     : "+r" (line)
		     : [word] "i" (sizeof(long)), [size] "i" (sizeof(*line)),
		       [result] "i" (offsetof(struct line, result)),
		       [loops] "i" (offsetof(struct line, loops))
		     : AX, ARG1, ARG2, ARG3, ARG4, CLOBBERS);
}
