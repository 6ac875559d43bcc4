/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_RESULT_OPTIONS_H
#define PFMON_RESULT_OPTIONS_H

#include "cli/option_table.h"

/* Where a verb writes its counts, and how */
#define RESULT_OPTIONS										\
	{ "output", 'o', "FILE", "write there, and not to stderr", .parse = option_output },	\
	{ "append", 0, NULL, "add to that file", .flag = &opt.output.append },			\
	{ "format", 0, "text|csv|json", "how to write results", .parse = option_format },	\
	{ "field-separator", 'x', "TEXT", "CSV, with this separator",				\
	  .parse = option_separator },								\
	{ "json", 'j', NULL, "the same as --format=json", .parse = option_json }

void option_output(const struct option_row *row, const char *path);
void option_json(const struct option_row *row, const char *unused);
void option_separator(const struct option_row *row, const char *text);

#endif /* PFMON_RESULT_OPTIONS_H */
