// SPDX-License-Identifier: GPL-2.0
/*
 * What to tell of a name that means nothing, or too much.
 */
#include <signal.h>
#include <unistd.h>

#include "calls/sites.h"
#include "tasks/launch.h"

#define MAX_SEARCHED	64	/* the first ones are the likeliest */
#define MAX_SUGGESTED	10

static struct module searched[MAX_SEARCHED];
static size_t nr_searched;

void triggers_give_up(int status)
{
	if (command.pid)
		kill(command.pid, SIGKILL);
	exit(status);
}

void unknown_note_module(const struct module *module)
{
	for (size_t i = 0; i < nr_searched; i++)
		if (searched[i].path == module->path)
			return;
	if (nr_searched < MAX_SEARCHED)
		searched[nr_searched++] = (struct module){
			module->path, module->source, module->symbol_path, module->identity,
		};
}

void report_candidates(struct definitions found, size_t room)
{
	for (size_t i = 0; i < MIN(found.count, room); i++)
		warning("    %s", found.list[i].name);
	if (found.count > room)
		warning("    and %zu more", found.count - room);
}

static void collect(struct definitions *all, struct definitions found)
{
	for (size_t i = 0; i < found.count; i++)
		*array_add(all->list, all->count) = found.list[i];
}

/* The shortest have the least in them that was not typed. */
static int compare_names(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;

	return COMPARE(strlen(a->name), strlen(b->name)) ?: strcmp(a->name, b->name);
}

static struct definitions find_near(const struct trigger *trigger)
{
	const struct query query = { trigger->symbol, .data = trigger->data, .loosely = true };
	struct definitions near = {};
	size_t kept = 1;

	for (struct module *module = searched; module < searched + nr_searched; module++) {
		if (!trigger->symbol || !trigger_is_for(trigger, module->path))
			continue;
		/* A name under /proc goes with its process. */
		if (access(module->source, R_OK))
			module->source = module->path;
		collect(&near, module_find(module, &query, EXPORTED));
		collect(&near, module_find(module, &query, INTERNAL));
		module_close(module);
	}
	if (!near.count)
		return near;

	qsort(near.list, near.count, sizeof(*near.list), compare_names);
	for (size_t i = 1; i < near.count; i++)
		if (near.list[i].name != near.list[kept - 1].name)
			near.list[kept++] = near.list[i];
	near.count = kept;
	return near;
}

void unknown_report(const struct trigger *trigger)
{
	struct definitions near = find_near(trigger);

	warning("cannot find the %s '%s' in the program or its libraries%s",
		trigger->data ? "variable" : "function", trigger->text,
		near.count ? "; these come near:" : "");
	report_candidates(near, MAX_SUGGESTED);
	free(near.list);
	/* Only in brackets is a comma part of a name. */
	if (trigger->text[strcspn(trigger->text, ",<(")] == ',')
		warning("a comma does not separate names; pfmon calls takes one -f for each");
}
