// SPDX-License-Identifier: MIT
/*
 * Count a command from its first instruction, with all the tasks that it starts.
 */
#include <sys/wait.h>

#include "example.h"

int main(int argc, char **argv)
{
	struct pfarg_ctx ctx = { .ctx_flags = PFM_FL_START_ON_EXEC | PFM_FL_FOLLOW_ALL };
	int fd = must(pfm_create_context(&ctx, NULL, NULL, 0)), status;
	struct pfarg_pmd pmd = program_event(fd, "instructions");
	pid_t child;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: %s COMMAND [ARGUMENT...]", argv[0]);

	/* The child loads the context on itself, so nothing needs to stop it. */
	child = fork();
	if (!child) {
		must(pfm_load_context(fd, &(struct pfarg_load){ .load_pid = getpid() }));
		execvp(argv[1], &argv[1]);
		err(EXIT_FAILURE, "%s", argv[1]);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot run %s", argv[1]);
	if (status)
		errx(EXIT_FAILURE, "%s failed", argv[1]);

	must(pfm_read_pmds(fd, &pmd, 1));
	printf("%" PRIu64 " instructions\n", pmd.reg_value);
	return 0;
}
