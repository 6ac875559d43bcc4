// SPDX-License-Identifier: MIT
/*
 * Names near to a misspelt one.
 */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "suggest.h"

/* An edit costs more than any number of characters left out at the ends. */
#define EDIT_COST 256

/* How far @word is from being some part of @name */
static int distance(const char *word, int length, const char *name)
{
	int edits[length + 1], fewest = length;

	for (int i = 0; i <= length; i++)
		edits[i] = i;
	for (const char *c = name; *c; c++) {
		int diagonal = 0;

		for (int i = 1; i <= length; i++) {
			int replaced = diagonal + (word[i - 1] != *c);

			diagonal = edits[i];
			edits[i] = MIN(replaced, MIN(edits[i], edits[i - 1]) + 1);
		}
		fewest = MIN(fewest, edits[length]);
	}
	return fewest * EDIT_COST + MIN((int)strlen(name), EDIT_COST - 1);
}

void pfm_suggest(struct suggestions *near, const char *name)
{
	struct suggestion new = { name, distance(near->word, near->length, name) };
	int i;

	if (new.distance / EDIT_COST > near->length / 3)
		return;
	for (i = near->count; i && near->best[i - 1].distance > new.distance; i--)
		near->best[i] = near->best[i - 1];
	near->best[i] = new;
	near->count = MIN(near->count + 1, MAX_SUGGESTIONS);
}

void pfm_suggestions_format(const struct suggestions *near, char *text, size_t size)
{
	size_t used = 0;

	*text = '\0';
	for (int i = 0; i < near->count && used < size; i++) {
		int last = i == near->count - 1;

		used += snprintf(text + used, size - used, "%s%s%s",
				 !i ? "; did you mean " : last ? " or " : ", ",
				 near->best[i].name, last ? "?" : "");
	}
}
