// SPDX-License-Identifier: GPL-2.0
/*
 * The parsers under libFuzzer. PARSER in the environment names one; without it,
 * the program lists them.
 */
#include "../check.h"
#include "guided.h"
#include "parsers.h"

static const struct parser *parser;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	parser = parser_find(getenv("PARSER") ?: "");
	if (parser)
		return 0;
	for (parser = parsers; parser->name; parser++)
		puts(parser->name);
	exit(EXIT_SUCCESS);
}

static char *to_text(const uint8_t *data, size_t size)
{
	static char text[MAX_TEXT + 1];

	*(char *)mempcpy(text, data, MIN(size, MAX_TEXT)) = '\0';
	return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	parser->try(to_text(data, size));
	return 0;
}

/* Our mutations know the words, so no corpus or dictionary is needed. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	char *text = to_text(data, size);

	if (seed % 2)
		return LLVMFuzzerMutate(data, size, max_size);
	srandom(seed);
	parser_mutate(parser, text);
	size = MIN(strlen(text), max_size);
	memcpy(data, text, size);
	return size;
}
