/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_TEXT_H
#define PFMON_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/*
 * Make any bytes safe to show: valid UTF-8 without control characters. Other
 * bytes become \xNN, and a backslash is doubled, so that this can be undone.
 */
char *text_escape(const char *text);
void text_print(FILE *file, const char *text);

/* Text with several owners, each of which calls text_put(). NULL is allowed for that. */
char *text_new(const char *text);
char *text_share(char *text);
void text_put(char *text);

enum number_style { NUMBER_PLAIN, NUMBER_US, NUMBER_EU, NUMBER_HEX };

struct number_text {
	char text[32];
};

struct number_text text_number(uint64_t value, enum number_style style);

/* Parsers. They skip the white space around a value, and say whether it is valid. */
char *text_trim(char *text);
bool text_to_number(const char *text, int base, uint64_t *value);
/* "0,2-5": sets those elements of @members, which has @size. */
bool text_to_members(const char *text, bool *members, size_t size);

/* Expand %h, %p, %q{VARIABLE} and %% in a file's name. Bad ones are fatal. */
char *text_expand(const char *pattern);

#endif /* PFMON_TEXT_H */
