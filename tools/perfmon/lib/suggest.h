/* SPDX-License-Identifier: MIT */
#ifndef LIBPERFMON_SUGGEST_H
#define LIBPERFMON_SUGGEST_H

#include <stddef.h>

#define MAX_SUGGESTIONS 3

/* The names nearest to the first @length characters of @word, best first */
struct suggestions {
	const char *word;
	int length;
	int count;
	struct suggestion {
		const char *name;
		int distance;
	} best[MAX_SUGGESTIONS + 1];
};

void pfm_suggest(struct suggestions *near, const char *name);

/* Gives "; did you mean A, B or C?", or "". */
void pfm_suggestions_format(const struct suggestions *near, char *text, size_t size);

#endif /* LIBPERFMON_SUGGEST_H */
