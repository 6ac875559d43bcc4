// SPDX-License-Identifier: GPL-2.0
/* Suspend to RAM, which clears every register of the PMU. */
#include "helpers.h"

#include <sys/sendfile.h>

/* A guest's shared files do not survive, so the program is static and moves to memory. */
__attribute__((constructor(101))) static void leave_the_file_system(int argc, char **argv)
{
	int file = must(open("/proc/self/exe", O_RDONLY | O_CLOEXEC)), copy;

	if (fcntl(file, F_GET_SEALS) < 0) {
		copy = must(memfd_create("suspend", MFD_CLOEXEC));
		while (must(sendfile(copy, file, NULL, 1 << 20)))
			;
		must(fexecve(copy, argv, environ));
	}
	close(file);
}

/* In QEMU a second suspend returns at once, with the registers intact. */
bool can_suspend(void)
{
	return strstr(read_text("/proc/cmdline"), "host_wakes") &&
	       !number_in("/sys/power/suspend_stats/success");
}

/* CPU 0 is suspended, and the others go offline. */
void suspend(void)
{
	check(strstr(read_text("/sys/power/mem_sleep"), "[deep]"));
	move_to(0, 0);
	must(write_text("/sys/power/state", "mem"));
}
