// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: pfmon_trigger_shared [wait | PLUGIN SYMBOL]
 *
 * Calls each function of the library, or one of a plugin, with 10, 20 and 30.
 */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>

#include "functions.h"

typeof(f) shared, versioned, old_versioned, chosen;
asm(".symver old_versioned, versioned@OLD");

static void call_library(int count)
{
	typeof(f) *hidden_twin = dlsym(RTLD_NEXT, "twin");

	shared(count);
	versioned(count);
	old_versioned(count);
	chosen(count);
	twin(count);
	hidden_twin(count);
}

static void *load(void *path)
{
	return dlopen(path, RTLD_NOW);
}

/* Another thread loads it, anew for each call. */
static void call_plugin(char *path, const char *symbol, int count)
{
	pthread_t loader;
	void *plugin;

	if (pthread_create(&loader, NULL, load, path) || pthread_join(loader, &plugin) || !plugin)
		errx(1, "cannot load %s", path);
	((typeof(f) *)dlsym(plugin, symbol))(count);
	dlclose(plugin);
}

int main(int argc, char **argv)
{
	if (argc == 2) {
		call_library(1);
		puts("ready");
		fflush(stdout);
		getchar();
	}
	for (int count = 10; count <= 30; count += 10)
		if (argc == 3)
			call_plugin(argv[1], argv[2], count);
		else
			call_library(count);
	return 0;
}
