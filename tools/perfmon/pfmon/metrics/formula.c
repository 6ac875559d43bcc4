// SPDX-License-Identifier: GPL-2.0
/*
 * Reading and working out the vendors' formulas, by recursive descent.
 */
#include <ctype.h>
#include <math.h>

#include "metrics/formula.h"
#include "util/util.h"

/* This also ends a definition that goes round in a circle. */
#define MAX_DEPTH	200
/* A few definitions that each use the next one twice could take years to work out. */
#define MAX_OPERANDS	100000

/* The other operations are their own signs. CHOICE has the two BRANCHES on its right. */
enum { NUMBER = 1, NAME, MINIMUM, MAXIMUM, SAFE_RATIO, CHOICE, BRANCHES };

static const char *const precedence[] = { "|", "^", "&", "<>", "+-", "*/%" };

static const char *const functions[] = {
	[MINIMUM] = "min", [MAXIMUM] = "max", [SAFE_RATIO] = "d_ratio",
};

struct formula {
	char operation;
	double number;
	const char *name;
	const struct formula *left, *right;
	unsigned int nr_operands;
};

struct reader {
	const char *next;
	struct vocabulary *words;
	unsigned int depth;
	bool failed;
};

/* Equal parts are kept once, so nothing is ever freed. */
static const struct formula *make(struct formula contents)
{
	static struct table parts;
	uint64_t key[] = {
		0, contents.operation, (uintptr_t)contents.name, (uintptr_t)contents.left,
		(uintptr_t)contents.right,
	};

	memcpy(key, &contents.number, sizeof(contents.number));
	return memcpy(table_get(&parts, key, ARRAY_SIZE(key), sizeof(contents)), &contents,
		      sizeof(contents));
}

static const struct formula *number(double value)
{
	return make((struct formula){ NUMBER, .number = value, .nr_operands = 1 });
}

static const struct formula *unknown(const char *name)
{
	return make((struct formula){ NAME, .name = table_intern(name), .nr_operands = 1 });
}

static const struct formula *combine(char operation, const struct formula *left,
				     const struct formula *right)
{
	struct formula both = {
		operation, .left = left, .right = right,
		.nr_operands = MIN(left->nr_operands + right->nr_operands, MAX_OPERANDS),
	};

	if (operation == BRANCHES || left->operation != NUMBER || right->operation != NUMBER)
		return make(both);
	return number(formula_value(&both, NULL, NULL));
}

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || (c && strchr("_.:@?=\\", c));
}

static char peek(struct reader *reader)
{
	while (isspace((unsigned char)*reader->next))
		reader->next++;
	return *reader->next;
}

static bool take(struct reader *reader, const char *token)
{
	size_t length;

	if (peek(reader) != *token)
		return false;
	length = strlen(token);
	if (strncmp(reader->next, token, length) ||
	    (is_in_name(*token) && is_in_name(reader->next[length])))
		return false;
	reader->next += length;
	return true;
}

static void expect(struct reader *reader, const char *token)
{
	reader->failed |= !take(reader, token);
}

/* A backslash hides a sign, and "@" stands for the "/" of cpu/.../. */
static char *read_name(struct reader *reader)
{
	char *name = must(malloc(strlen(reader->next) + 1)), *end = name;

	if (peek(reader) == '#')
		*end++ = *reader->next++;
	for (; is_in_name(*reader->next); reader->next++) {
		reader->next += *reader->next == '\\' && reader->next[1];
		*end++ = *reader->next == '@' ? '/' : *reader->next;
	}
	*end = '\0';
	reader->failed |= end == name;
	return name;
}

static const struct formula *read_choice(struct reader *reader);

/* The vendors build metrics on metrics, many levels deep, so each text is read only once. */
static const struct formula *read_whole(struct reader *reader, const char *text)
{
	uint64_t key = (uintptr_t)text;
	const struct formula **known = table_get(&reader->words->formulas, &key, 1, sizeof(*known));
	const char *outer = reader->next;
	const struct formula *formula;

	if (*known)
		return *known;
	reader->next = text;
	formula = read_choice(reader);
	reader->failed |= peek(reader) || formula->nr_operands == MAX_OPERANDS;
	reader->next = outer;
	*known = reader->failed ? NULL : formula;
	return formula;
}

static const struct formula *read_call(struct reader *reader, const char *function)
{
	const struct formula *result;
	char *argument, *call;

	for (int operation = MINIMUM; operation <= SAFE_RATIO; operation++) {
		if (strcmp(function, functions[operation]))
			continue;
		result = read_choice(reader);
		expect(reader, ",");
		return combine(operation, result, read_choice(reader));
	}
	argument = read_name(reader);
	call = xasprintf("%s(%s)", function, argument);
	if (!strcmp(function, "has_event"))
		result = number(reader->words->has_event(argument, reader->words->data));
	else
		result = unknown(call);
	free(call);
	free(argument);
	return result;
}

static const struct formula *read_word(struct reader *reader)
{
	const struct vocabulary *words = reader->words;
	char *name = read_name(reader);
	double constant = *name == '#' ? words->constant(name, words->data) : NAN;
	const char *definition = words->definition(name, words->data);
	const struct formula *result;

	if (take(reader, "(")) {
		result = read_call(reader, name);
		expect(reader, ")");
	} else if (definition) {
		result = read_whole(reader, definition);
	} else {
		result = isnan(constant) ? unknown(name) : number(constant);
	}
	free(name);
	return result;
}

static const struct formula *read_operand(struct reader *reader)
{
	const struct formula *result;
	char *end;

	reader->failed |= reader->depth > MAX_DEPTH;
	if (reader->failed)
		return number(0);
	reader->depth++;
	if (take(reader, "-")) {
		result = combine('-', number(0), read_operand(reader));
	} else if (take(reader, "(")) {
		result = read_choice(reader);
		expect(reader, ")");
	} else if (isdigit((unsigned char)peek(reader)) || peek(reader) == '.') {
		result = number(strtod(reader->next, &end));
		reader->next = end;
	} else {
		result = read_word(reader);
	}
	reader->depth--;
	return result;
}

static const struct formula *read_level(struct reader *reader, size_t level)
{
	const struct formula *result;

	if (level == ARRAY_SIZE(precedence))
		return read_operand(reader);
	result = read_level(reader, level + 1);
	while (!reader->failed && peek(reader) && strchr(precedence[level], *reader->next)) {
		char operation = *reader->next++;

		result = combine(operation, result, read_level(reader, level + 1));
	}
	return result;
}

/* "A if CONDITION else B". The events of a branch that is never taken are not needed. */
static const struct formula *read_choice(struct reader *reader)
{
	const struct formula *yes = read_level(reader, 0), *condition, *no;

	if (reader->failed || !take(reader, "if"))
		return yes;
	condition = read_level(reader, 0);
	expect(reader, "else");
	reader->depth++;
	no = read_choice(reader);
	reader->depth--;
	if (condition->operation != NUMBER)
		return combine(CHOICE, condition, combine(BRANCHES, yes, no));
	return condition->number ? yes : no;
}

const struct formula *formula_parse(const char *text, struct vocabulary *words)
{
	struct reader reader = { .words = words };
	const struct formula *formula = read_whole(&reader, text);

	return reader.failed ? NULL : formula;
}

bool formula_visit(const struct formula *formula, bool (*visit)(const char *name, void *data),
		   void *data)
{
	if (!formula)
		return true;
	if (formula->operation == NAME)
		return visit(formula->name, data);
	return formula_visit(formula->left, visit, data) &&
	       formula_visit(formula->right, visit, data);
}

static double apply(char operation, double a, double b)
{
	switch (operation) {
	case '+':
		return a + b;
	case '-':
		return a - b;
	case '*':
		return a * b;
	case '/':
		return b ? a / b : NAN;
	case '%':
		return fmod(trunc(a), trunc(b));
	case '<':
		return a < b;
	case '>':
		return a > b;
	case '&':
		return a && b;
	case '|':
		return a || b;
	case '^':
		return !a != !b;
	case MINIMUM:
		return MIN(a, b);
	case MAXIMUM:
		return MAX(a, b);
	default:
		return b ? a / b : 0;
	}
}

double formula_value(const struct formula *formula, const char *const *names,
		     const double *values)
{
	double left, right;

	if (formula->operation == NUMBER)
		return formula->number;
	for (size_t i = 0; formula->operation == NAME; i++)
		if (names[i] == formula->name)
			return values[i];
	left = formula_value(formula->left, names, values);
	if (isnan(left))
		return NAN;
	if (formula->operation == CHOICE)
		return formula_value(left ? formula->right->left : formula->right->right, names,
				     values);
	right = formula_value(formula->right, names, values);
	return isnan(right) ? NAN : apply(formula->operation, left, right);
}
