// SPDX-License-Identifier: GPL-2.0
/*
 * perf's short options for the form of results.
 */
#include "cli/result_options.h"
#include "output/output.h"

/* To perf "-" is stderr, and to most programs it is stdout. */
void option_output(const struct option_row *row, const char *path)
{
	refuse_if(!*path || !strcmp(path, "-"), "-o needs the name of a file, such as /dev/stdout");
	parser_store(row, &opt.output.outfile, path);
}

void option_json(const struct option_row *row, const char *unused)
{
	opt.output.format = FORMAT_JSON;
}

void option_separator(const struct option_row *row, const char *text)
{
	opt.output.format = FORMAT_CSV;
	opt.output.separator = strcmp(text, "\\t") ? text : "\t";
	if (!*text || strlen(text) > MAX_SEPARATOR ||
	    strpbrk(opt.output.separator, "\"\r\n._-0123456789abcdefghijklmnopqrstuvwxyz"))
		die_usage("-x needs a separator such as , or ; and not '%s'", text);
}
