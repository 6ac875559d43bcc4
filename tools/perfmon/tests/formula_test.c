// SPDX-License-Identifier: GPL-2.0
/*
 * The formulas of metrics.
 */
#include <math.h>

#include "machine.h"
#include "metrics/formula.h"
#include "unit.h"

static const char *definition(const char *name, void *unused)
{
	static char doubled[100][16];
	unsigned int level;

	/* "x3" is "x2 + x2", and so on down to "x0", which is "a". */
	if (sscanf(name, "x%2u", &level) == 1) {
		sprintf(doubled[level], "x%u + x%u", (level - 1) % 100, (level - 1) % 100);
		return level ? doubled[level] : "a";
	}
	return !strcmp(name, "sum") ? "a + b" : !strcmp(name, "circle") ? "circle + circle" : NULL;
}

static double constant(const char *name, void *unused)
{
	return !strcmp(name, "#on") ? 1 : NAN;
}

static bool has_event(const char *name, void *unused)
{
	return !strcmp(name, "a");
}

static struct vocabulary words = { definition, constant, has_event };

struct inputs {
	const char *names[64];
	double values[64];
	size_t count;
};

static bool note_name(const char *name, void *data)
{
	struct inputs *inputs = data;

	inputs->names[inputs->count] = name;
	inputs->values[inputs->count++] = !strcmp(name, "a") ? 6 : !strcmp(name, "b") ? 4 : NAN;
	return inputs->count < ARRAY_SIZE(inputs->names);
}

/* The names that it needs, and its value if a is 6, b is 4 and the rest is not known */
static const char *worked(const char *text)
{
	const struct formula *formula = formula_parse(text, &words);
	struct inputs inputs = {};
	char *names = "";
	double value;

	if (!formula)
		return "no formula";
	formula_visit(formula, note_name, &inputs);
	for (size_t i = 0; i < inputs.count; i++)
		names = xasprintf("%s%s ", names, inputs.names[i]);
	value = formula_value(formula, inputs.names, inputs.values);
	return xasprintf("%s= %g", names, isnan(value) ? NAN : value);
}

TEST(formula_precedence)
{
	CHECK_TEXT(worked("1 + 2 * 3 - 8 / 4 / 2"), "= 6");
	CHECK_TEXT(worked("a - b - 1"), "a b = 1");
	CHECK_TEXT(worked("-a * (b + .5e1) % 7"), "a b = -5");
	CHECK_TEXT(worked("a > 5 & b < 4 | 0 ^ 1"), "a b = 1");
	CHECK_TEXT(worked("2 * sum"), "a b = 20");
	CHECK_TEXT(worked("min(a, b) + max(a, 7) * 10"), "a b a = 74");
}

TEST(formula_conditions)
{
	CHECK_TEXT(worked("a / 2 if #on else c"), "a = 3");
	CHECK_TEXT(worked("c if #on < 1 else b if has_event(a) else c"), "b = 4");
	CHECK_TEXT(worked("c if a < b else 1"), "a b c = 1");
	CHECK_TEXT(worked("iffy"), "iffy = nan");
}

TEST(formula_without_a_value)
{
	CHECK_TEXT(worked("a / (b - 4)"), "a b = nan");
	CHECK_TEXT(worked("d_ratio(a, b - 4)"), "a b = 0");
	CHECK_TEXT(worked("max(c, 0)"), "c = nan");
	CHECK_TEXT(worked("#dies * source_count(x)"), "#dies source_count(x) = nan");
	CHECK_TEXT(worked("cpu@X\\,cmask\\=1@k - top\\-down"), "cpu/X,cmask=1/k top-down = nan");
}

TEST(formula_refusals)
{
	static const char *const bad[] = {
		"", "a +", "(a", "a b", "min(a)", "a if b", "circle", "a $ b", ".",
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		CHECK_TEXT(worked(bad[i]), "no formula");
}

TEST(formula_that_doubles_at_each_level)
{
	CHECK_TEXT(worked("x2 - b"), "a a a a b = 20");
	CHECK(formula_parse("x16", &words));
	CHECK(!formula_parse("x17", &words));
	CHECK(!formula_parse("x99", &words));
}

/* Brackets round a formula change nothing, whatever it is. */
TEST(formula_in_brackets)
{
	static const char *const pieces[] = {
		"a", "b", "sum", "2", "+", "-", "*", "/", "<", "if", "else", "#on", "max(a,",
	};

	for (int round = 0; round < 5000; round++) {
		char *text = "a";

		for (int i = random() % 7; i--;)
			text = xasprintf("%s %s", text, pieces[random() % ARRAY_SIZE(pieces)]);
		if (strcmp(worked(text), "no formula"))
			CHECK_TEXT(worked(xasprintf("(%s )", text)), worked(text));
	}
}

static int check_readable(const struct pfm_listed_metric *metric, void *count)
{
	if (!formula_parse(metric->formula, &words))
		CHECK_TEXT(metric->formula, "readable");
	++*(int *)count;
	return 0;
}

TEST(every_formula_of_a_hybrid_processor_is_read)
{
	int count = 0;

	unit_tables();
	machine_assume(&alder_lake);
	CHECK(!pfm_list_metrics(check_readable, &count) && count > 100);
}
