/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_FORMULA_H
#define PFMON_FORMULA_H

#include <stdbool.h>
#include <stddef.h>

#include "util/table.h"

/* A formula in the syntax of perf's metrics. It lasts for good, and others share its parts. */
struct formula;

/* What the words of a formula mean */
struct vocabulary {
	/* The lasting text of the metric @name, or NULL if it is something to be counted */
	const char *(*definition)(const char *name, void *data);
	/* The value of a "#name"; NAN if it is not known */
	double (*constant)(const char *name, void *data);
	bool (*has_event)(const char *name, void *data);
	void *data;
	struct table formulas;		/* that have been read, by the address of their text */
};

/*
 * Other metrics are put in their places, and conditions that are constant are settled.
 * Returns NULL if @text, which must last, is no formula. What cannot be worked out is left
 * as a name, from table_intern().
 */
const struct formula *formula_parse(const char *text, struct vocabulary *words);

/* Call @visit for each name, from left to right, until it returns false. */
bool formula_visit(const struct formula *formula, bool (*visit)(const char *name, void *data),
		   void *data);
/*
 * @names has all that formula_visit() gives, and @values one value for each. Returns NAN if
 * the formula divides by zero, or needs a value that is NAN.
 */
double formula_value(const struct formula *formula, const char *const *names,
		     const double *values);

#endif /* PFMON_FORMULA_H */
