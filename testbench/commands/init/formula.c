/*
 * Every product of up to three factors is tried. A formula costs the share of its room that goes
 * unused, and a price for each part. So a stencil that never reads its last corner gets rows times
 * columns, as its host would give it, and not the exact count.
 */
#include "config.h"

#include "testbench/commands/init/formula.h"

#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define FACTOR_PRICE 0.01
#define EXTRA_PRICE 0.3	 /* of anything but a plain variable */
#define FITTED_WEIGHT 20 /* of unused room, where numbers were chosen to fit */
#define MAX_COST 1.0

struct search {
	const struct measurement *measurements;
	size_t count;
	struct factor *factors;
	size_t n_factors;
	struct formula best;
	double cost;
};

static size_t evaluate_factor(const struct factor *factor, const struct sizes *sizes)
{
	size_t value = sizes->of[factor->variable];

	switch (factor->kind) {
	case FACTOR_PLUS:
		return value + factor->operand;
	case FACTOR_SUM:
		return value + sizes->of[factor->operand];
	case FACTOR_ROUNDED:
		return roundup(value, factor->operand);
	case FACTOR_PARTS:
		return howmany(value, factor->operand);
	default:
		return value;
	}
}

size_t formula_evaluate(const struct formula *formula, const struct sizes *sizes)
{
	size_t product = formula->coefficient;

	for (size_t i = 0; i < formula->n_factors; i++)
		product *= evaluate_factor(&formula->factors[i], sizes);
	return MAX(product + formula->constant, formula->least);
}

bool formula_uses(const struct formula *formula, size_t variable)
{
	for (size_t i = 0; i < formula->n_factors; i++) {
		const struct factor *factor = &formula->factors[i];

		if (factor->variable == variable ||
		    (factor->kind == FACTOR_SUM && factor->operand == variable))
			return true;
	}
	return false;
}

bool formula_has_margin(const struct formula *formula)
{
	for (size_t i = 0; i < formula->n_factors; i++) {
		if (formula->factors[i].kind != FACTOR_PLAIN &&
		    formula->factors[i].kind != FACTOR_PARTS)
			return true;
	}
	return formula->n_factors && formula->constant;
}

static void append_factor(char **text, const struct factor *factor, char *const *names, bool alone)
{
	const char *name = names[factor->variable], *open = alone ? "" : "(",
		   *close = alone ? "" : ")";

	if (factor->kind == FACTOR_PLAIN)
		text_append(text, "%s", name);
	else if (factor->kind == FACTOR_PLUS)
		text_append(text, "%s%s + %zu%s", open, name, factor->operand, close);
	else if (factor->kind == FACTOR_SUM)
		text_append(text, "%s%s + %s%s", open, name, names[factor->operand], close);
	else
		text_append(text, "round_up(%s, %zu)", name, factor->operand);
	if (factor->kind == FACTOR_PARTS)
		text_append(text, " / %zu", factor->operand);
}

char *formula_spell(const struct formula *formula, char *const *names)
{
	char *text = xstrdup(formula->least ? "${max(" : "${");

	if (formula->coefficient > 1)
		text_append(&text, "%zu * ", formula->coefficient);
	for (size_t i = 0; i < formula->n_factors; i++) {
		text_append(&text, "%s", i ? " * " : "");
		append_factor(&text, &formula->factors[i], names,
			      formula->n_factors == 1 && formula->coefficient == 1);
	}
	if (formula->constant)
		text_append(&text, " + %zu", formula->constant);
	if (formula->least)
		text_append(&text, ", %zu)", formula->least);
	text_append(&text, "}");
	return text;
}

/* Gives @p formula the least constant that is enough, and keeps it if it is the best so far. */
static void consider(struct search *search, struct formula formula, size_t coefficient)
{
	const struct measurement *const end = search->measurements + search->count;
	size_t constant = 0;
	double cost = 0;

	formula.coefficient = MAX(1, coefficient);
	for (const struct measurement *each = search->measurements; each != end; each++)
		constant = MAX(constant + formula_evaluate(&formula, &each->sizes), each->count) -
			   formula_evaluate(&formula, &each->sizes);
	formula.constant = constant;
	for (const struct measurement *each = search->measurements; each != end; each++)
		cost += (double)formula_evaluate(&formula, &each->sizes) / (double)each->count - 1;
	if (formula.coefficient > 1 || constant)
		cost *= FITTED_WEIGHT;
	for (size_t i = 0; i < formula.n_factors; i++)
		cost += FACTOR_PRICE + (formula.factors[i].kind != FACTOR_PLAIN) * EXTRA_PRICE;
	if (formula.n_factors)
		cost += ((formula.coefficient > 1) + (constant > 0) * 0.9) * EXTRA_PRICE;
	if (cost < search->cost) {
		search->best = formula;
		search->cost = cost;
	}
}

static void consider_coefficients(struct search *search, struct formula formula)
{
	const struct measurement *low = search->measurements, *high = low;
	size_t enough = 1;

	for (size_t i = 0; i < search->count; i++) {
		const struct measurement *each = &search->measurements[i];
		size_t product = formula_evaluate(&formula, &each->sizes);

		enough = MAX(enough, howmany(each->count, product));
		low = each->count < low->count ? each : low;
		high = each->count > high->count ? each : high;
	}
	consider(search, formula, enough);

	size_t from = formula_evaluate(&formula, &low->sizes),
	       to = formula_evaluate(&formula, &high->sizes);

	if (to > from)
		consider(search, formula,
			 (high->count - low->count + (to - from) / 2) / (to - from));
}

static void extend(struct search *search, struct formula formula, size_t first)
{
	consider_coefficients(search, formula);
	if (formula.n_factors++ == MAX_FACTORS)
		return;
	for (size_t i = first; i < search->n_factors; i++) {
		formula.factors[formula.n_factors - 1] = search->factors[i];
		extend(search, formula, i);
	}
}

static void add_factor(struct search *search, enum factor_kind kind, size_t variable,
		       size_t operand)
{
	*PUSH(search->factors, search->n_factors) = (struct factor){kind, variable, operand};
}

bool formula_find(struct formula *formula, const struct measurement *measurements, size_t count,
		  const size_t *groups, size_t n_variables)
{
	struct search search = {measurements, count, .cost = INFINITY};

	for (size_t i = 0; i < n_variables; i++) {
		add_factor(&search, FACTOR_PLAIN, i, 0);
		for (size_t small = 1; small <= 2; small++) {
			add_factor(&search, FACTOR_PLUS, i, small);
			add_factor(&search, FACTOR_PARTS, i, 2 * small);
		}
		for (size_t other = i + 1; other < n_variables; other++)
			add_factor(&search, FACTOR_SUM, i, other);
		if (groups[i]) {
			add_factor(&search, FACTOR_ROUNDED, i, groups[i]);
			add_factor(&search, FACTOR_PARTS, i, groups[i]);
		}
	}
	extend(&search, (struct formula){.coefficient = 1}, 0);
	free(search.factors);
	*formula = search.best;
	return search.cost < MAX_COST;
}
