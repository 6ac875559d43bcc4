// SPDX-License-Identifier: GPL-2.0
/*
 * Text on its way in from the user, and on its way out.
 */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "text.h"
#include "util.h"

/* Controls, surrogates, and what breaks a line or changes its direction */
static bool is_printable(uint32_t c)
{
	return c >= 0xa0 && c <= 0x10ffff && !(c >= 0xd800 && c <= 0xdfff) &&
	       !(c >= 0x2028 && c <= 0x202e) && !(c >= 0x2066 && c <= 0x2069);
}

/* The length of the printable character at @bytes, or 0. The locale has no say. */
static int character_length(const unsigned char *bytes)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	uint32_t c = *bytes;
	int length;

	if (c < 0xc0 || c >= 0xf8)
		return c >= ' ' && c <= '~';
	length = c >= 0xf0 ? 4 : c >= 0xe0 ? 3 : 2;
	c &= 0x7f >> length;
	for (int i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		c = c << 6 | (bytes[i] & 0x3f);
	}
	return c >= least[length] && is_printable(c) ? length : 0;
}

char *text_escape(const char *text)
{
	char *escaped = must(malloc(4 * strlen(text) + 1)), *end = escaped;

	for (const unsigned char *bytes = (const void *)text; *bytes;) {
		int length = character_length(bytes);

		if (!length)
			end += sprintf(end, "\\x%02x", *bytes++);
		else if (*bytes == '\\')
			*end++ = '\\';
		while (length--)
			*end++ = *bytes++;
	}
	*end = '\0';
	return escaped;
}

void text_print(FILE *file, const char *text)
{
	const char *odd = text;
	char *escaped;

	/* Most text needs no copy, and this is done for every task. */
	while (*odd >= ' ' && *odd <= '~' && *odd != '\\')
		odd++;
	fwrite(text, 1, odd - text, file);
	if (!*odd)
		return;
	escaped = text_escape(odd);
	fputs(escaped, file);
	free(escaped);
}

struct shared_text {
	size_t owners;
	char text[];
};

static struct shared_text *shared(char *text)
{
	return (void *)text - offsetof(struct shared_text, text);
}

char *text_new(const char *text)
{
	size_t size = strlen(text) + 1;
	struct shared_text *copy = must(malloc(sizeof(*copy) + size));

	copy->owners = 1;
	return memcpy(copy->text, text, size);
}

char *text_share(char *text)
{
	shared(text)->owners++;
	return text;
}

void text_put(char *text)
{
	if (text && !--shared(text)->owners)
		free(shared(text));
}

struct number_text text_number(uint64_t value, enum number_style style)
{
	struct number_text number;
	char digits[24], *end = number.text;
	int length = 0;

	if (style == NUMBER_HEX) {
		sprintf(number.text, "0x%016" PRIx64, value);
		return number;
	}
	do {
		digits[length++] = '0' + value % 10;
		value /= 10;
	} while (value);
	while (length--) {
		*end++ = digits[length];
		if (style != NUMBER_PLAIN && length && length % 3 == 0)
			*end++ = style == NUMBER_US ? ',' : '.';
	}
	*end = '\0';
	return number;
}

static const char *skip_space(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *text_trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	return (char *)skip_space(text);
}

/* Returns what follows the number, or NULL. */
static const char *scan_number(const char *text, int base, uint64_t *value)
{
	char *end;

	text = skip_space(text);
	if (!isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, base);
	return errno ? NULL : skip_space(end);
}

bool text_to_number(const char *text, int base, uint64_t *value)
{
	text = scan_number(text, base, value);
	return text && !*text;
}

bool text_to_members(const char *text, bool *members, size_t size)
{
	uint64_t first, last;

	do {
		text = scan_number(text, 10, &first);
		if (!text)
			return false;
		last = first;
		if (*text == '-')
			text = scan_number(text + 1, 10, &last);
		if (!text || last < first || last >= size)
			return false;
		while (first <= last)
			members[first++] = true;
	} while (*text++ == ',');
	return !text[-1];
}

/* @field is just after "%q". Returns the closing brace. */
static const char *expand_variable(FILE *out, const char *pattern, const char *field)
{
	const char *end = strchr(field, '}');
	char *name;

	if (*field != '{' || !end)
		die_usage("'%s': %%q needs a name in braces, as in %%q{PMI_RANK}", pattern);
	name = must(strndup(field + 1, end - field - 1));
	if (!getenv(name))
		die_usage("'%s': the variable %s is not set", pattern, name);
	fputs(getenv(name), out);
	free(name);
	return end;
}

char *text_expand(const char *pattern)
{
	struct utsname host;
	char *name;
	size_t size;
	FILE *out = must(open_memstream(&name, &size));

	for (const char *c = pattern; *c; c++) {
		if (*c != '%' || *++c == '%')
			fputc(*c, out);
		else if (*c == 'h' && !uname(&host))
			fputs(host.nodename, out);
		else if (*c == 'p')
			fprintf(out, "%d", getpid());
		else if (*c == 'q')
			c = expand_variable(out, pattern, c + 1);
		else
			die_usage("'%s': a %% must begin %%h, %%p, %%q{VARIABLE} or %%%%", pattern);
	}
	fclose(out);
	return must(name);
}
