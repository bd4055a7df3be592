/* A size in terms of a starter's variables, and finding one that fits what was measured. */
#ifndef INIT_FORMULA_H
#define INIT_FORMULA_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_VARIABLES 10
#define MAX_FACTORS 3

enum factor_kind {
	FACTOR_PLAIN,
	FACTOR_PLUS,	/* the variable plus `operand` */
	FACTOR_SUM,	/* plus the variable whose index is `operand` */
	FACTOR_ROUNDED, /* up to a multiple of `operand` */
	FACTOR_PARTS,	/* how many parts of `operand` cover it */
};

struct factor {
	enum factor_kind kind;
	size_t variable, operand;
};

/* max(coefficient * factors + constant, least) */
struct formula {
	size_t coefficient, constant, least;
	size_t n_factors;
	struct factor factors[MAX_FACTORS];
};

/* A value for each variable. */
struct sizes {
	size_t of[MAX_VARIABLES];
};

/* What some memory needed at some sizes. */
struct measurement {
	struct sizes sizes;
	size_t count;
};

size_t formula_evaluate(const struct formula *formula, const struct sizes *sizes);
bool formula_uses(const struct formula *formula, size_t variable);

/* Whether it is more than a product of the variables. */
bool formula_has_margin(const struct formula *formula);

/* As ${...}, for one that has factors. Release it with free(). */
char *formula_spell(const struct formula *formula, char *const *names);

/*
 * Finds the simplest formula that gives each measurement enough. @p groups has, for each of the
 * @p n_variables, the size of the groups that a range rounds it up to, or 0.
 * @return whether it is simple and close enough to be believed
 */
bool formula_find(struct formula *formula, const struct measurement *measurements, size_t count,
		  const size_t *groups, size_t n_variables);

#endif
