/*
 * The room that each argument needs is measured at a few sizes, and a formula is fitted to that.
 * The formulas are then tried at the ends of each range, and at random sizes. Whatever narrows a
 * range may be a bug in the kernel, so its finding is kept for the user to read.
 */
#include "config.h"

#include "testbench/commands/init/vary.h"

#include "testbench/commands/init/roles.h"
#include "testbench/commands/init/room.h"
#include "testbench/commands/init/values.h"
#include "util/rng.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define N_MEASUREMENTS 4
#define N_RANDOM_CHECKS 12
#define LEAST_BASE 8 /* smaller sizes would not tell formulas apart */
#define GROUPS_BASE 2
#define MAX_SMALL 4 /* for an integer that stops the work when it is large */
#define MAX_GROUPS 16
#define MAX_PLAIN 100 /* for one that sizes nothing */
#define ROUNDING 16   /* of a guarded range without work-groups */

/* Ways to read the kernel, which are tried from the freest to the narrowest. */
enum narrowing {
	FIX_SMALL = 1 << 0, /* the integers that are no sizes stay 1 */
	TIE_RANGE = 1 << 1, /* a free range equals a size */
	MULTIPLES = 1 << 2, /* sizes are whole work-groups */
	N_NARROWINGS = 1 << 3,
};

struct plan {
	const struct starter_trial *trial;
	struct starter *starter;
	struct sizes base;   /* the least values to measure at */
	struct sizes first;  /* before they were lowered */
	struct sizes groups; /* as for formula_find() */
	char *trouble;	     /* of the last trial that had some */
	bool is_short;	     /* whether some memory was too small in it */
};

static const size_t largest_by_degree[MAX_FACTORS + 1] = {MAX_PLAIN, 1000, 100, 40};

static size_t add_variable(struct plan *plan, const char *name, size_t base, size_t max)
{
	struct starter *starter = plan->starter;
	size_t index = starter->n_variables++;

	starter->names[index] = xstrdup(name);
	starter->ranges[index] = (struct range){.min = 1, .max = max, .step = 1};
	starter->sizes.of[index] = plan->base.of[index] = plan->first.of[index] = base;
	return index;
}

static struct formula make_formula(size_t coefficient, enum factor_kind kind, size_t variable,
				   size_t operand)
{
	return (struct formula){coefficient, .n_factors = 1,
				.factors = {{kind, variable, operand}}};
}

static void add_parameter(struct plan *plan, struct argument *argument, size_t base, size_t max)
{
	argument->formula =
		make_formula(1, FACTOR_PLAIN, add_variable(plan, argument->name, base, max), 0);
}

static void add_free_extent(struct plan *plan, unsigned int dimension)
{
	struct starter *starter = plan->starter;
	size_t group = starter->local.rank ? starter->local.of[dimension] : 0;
	char *name = text_format(
		"%s%s", group ? "GROUPS" : "ITEMS",
		(const char *[]){"", "_X", "_Y", "_Z"}[starter->data.rank > 1 ? dimension + 1 : 0]);

	while (starter_find_argument(starter, name))
		text_append(&name, "_");
	starter->global[dimension] = make_formula(
		MAX(1, group), FACTOR_PLAIN,
		group ? add_variable(plan, name, GROUPS_BASE, MAX_GROUPS / starter->data.rank)
		      : add_variable(plan, name, starter->data.of[dimension], 0),
		0);
	free(name);
}

static void add_extent(struct plan *plan, struct extent_role role, unsigned int dimension)
{
	struct starter *starter = plan->starter;
	size_t group = starter->local.rank ? starter->local.of[dimension] : 0;

	if (role.kind == EXTENT_FIXED)
		return;
	if (role.kind == EXTENT_FREE || !role.size) {
		add_free_extent(plan, dimension);
		return;
	}

	size_t index = role.size->formula.factors->variable;

	plan->groups.of[index] = group ?: role.kind == EXTENT_GUARDED ? ROUNDING : 0;
	if (role.kind == EXTENT_GUARDED) {
		starter->global[dimension] =
			make_formula(1, FACTOR_ROUNDED, index, plan->groups.of[index]);
	} else {
		starter->global[dimension] = role.size->formula;
		starter->ranges[index].step = MAX(starter->ranges[index].step, group);
	}
}

/* Adds the present sizes to the trouble. */
static void place_trouble(struct plan *plan)
{
	const struct starter *starter = plan->starter;
	char *text = NULL;

	for (size_t i = 0; i < starter->n_variables; i++)
		text_append(&text, "%s%s=%zu%s", i ? ", " : "with ", starter->names[i],
			    starter->sizes.of[i], i + 1 < starter->n_variables ? "" : ": ");
	text_append(&text, "%s", plan->trouble);
	free(plan->trouble);
	plan->trouble = text;
}

/* Takes over @p result. @return @p is_good, and notes the trouble if it is not */
static bool conclude(struct plan *plan, struct init_reply *result, bool is_good)
{
	if (!is_good) {
		text_replace(&plan->trouble, "%s",
			     result->trouble ?: "the kernel changes no buffer");
		plan->is_short = room_count_short(result, plan->starter);
	}
	message_free(&init_reply_type, result);
	return is_good;
}

/* Sizes that bound no dimension often bound loops, where they cost time. */
static void lower_base(struct plan *plan, size_t index)
{
	size_t *base = &plan->base.of[index], step = plan->starter->ranges[index].step;

	while (*base / 2 >= MAX(LEAST_BASE, step)) {
		*base /= 2;
		starter_resize(plan->starter, &plan->base);

		struct init_reply *result = room_make(plan->trial, false);
		bool works = trial_works(result);

		message_free(&init_reply_type, result);
		if (!works) {
			*base *= 2;
			return;
		}
	}
}

static bool sizes_range(const struct starter *starter, size_t variable)
{
	for (unsigned int i = 0; i < starter->data.rank; i++) {
		if (formula_uses(&starter->global[i], variable))
			return true;
	}
	return false;
}

static bool bounds_range(const struct starter *starter, const struct extent_role *roles,
			 const struct argument *argument)
{
	for (unsigned int i = 0; i < starter->data.rank; i++) {
		if (roles[i].kind != EXTENT_FREE && roles[i].size == argument)
			return true;
	}
	return false;
}

/* @return false if @p narrowing changes nothing for this kernel */
static bool add_variables(struct plan *plan, const struct extent_role *found,
			  unsigned int narrowing)
{
	struct starter *starter = plan->starter;
	unsigned int applied = MULTIPLES;
	struct extent_role roles[3];
	bool is_bounded = false;

	for (unsigned int i = 0; i < starter->data.rank; i++) {
		roles[i] = found[i];
		if (narrowing & TIE_RANGE && roles[i].kind == EXTENT_FREE && roles[i].size) {
			roles[i].kind = EXTENT_EXACT;
			applied |= TIE_RANGE;
		}
		is_bounded |= roles[i].size && roles[i].kind != EXTENT_FREE;
	}
	for (size_t i = 0; i < starter->n_arguments; i++) {
		struct argument *argument = &starter->arguments[i];

		if (bounds_range(starter, roles, argument))
			add_parameter(plan, argument, starter->data.of[0], 0);
		else if (!argument->may_be_size || argument->is_unused ||
			 starter->n_variables + starter->data.rank >= MAX_VARIABLES)
			continue;
		else if (argument_get(argument) > 1)
			add_parameter(plan, argument, argument_get(argument), 0);
		else if (narrowing & FIX_SMALL)
			applied |= FIX_SMALL;
		else
			add_parameter(plan, argument, 1, MAX_SMALL);
	}
	for (unsigned int i = 0; i < starter->data.rank; i++)
		add_extent(plan, roles[i], i);
	if (narrowing & ~applied)
		return false;
	for (size_t i = 0; i < starter->n_variables; i++) {
		struct range *range = &starter->ranges[i];

		if (narrowing & MULTIPLES && !range->max &&
		    (sizes_range(starter, i) || !is_bounded))
			range->step = MAX(range->step, starter->local.rank
							       ? starter->local.of[0]
							       : MIN(ROUNDING, plan->base.of[i]));
		if (!sizes_range(starter, i))
			lower_base(plan, i);
	}
	return true;
}

static size_t draw(struct rng *rng, size_t min, size_t max, size_t step)
{
	return roundup(min, step) + step * rng_below(rng, (max - roundup(min, step)) / step + 1);
}

/* Data may be indices, so the room is for the least and the greatest values too. */
static bool measure(struct plan *plan, const struct sizes *sizes, struct measurement *measurements,
		    size_t stride)
{
	struct starter *starter = plan->starter;
	bool works = true;

	starter_resize(starter, sizes);
	for (size_t i = 0; i < starter->n_arguments; i++)
		starter->arguments[i].count = 1;
	for (enum contents contents = N_CONTENTS; contents-- > 0;) {
		for (size_t i = 0; i < starter->n_arguments; i++)
			starter->arguments[i].contents = contents;

		struct init_reply *result = room_make(plan->trial, true);

		works = conclude(plan, result, contents != CONTENTS_RANDOM || trial_works(result));
	}
	for (size_t i = 0; i < starter->n_arguments; i++) {
		const struct argument *argument = &starter->arguments[i];
		size_t items = argument_count_items(argument, starter), count = argument->count;

		/* A host gives each work-item an element, even if those at the edge are idle. */
		if (argument->role == ROLE_LOCAL && count >= items - items / 8)
			count = MAX(count, items);
		measurements[i * stride] = (struct measurement){*sizes, count};
	}
	if (!works)
		place_trouble(plan);
	return works;
}

/* Random integers may be indices, which go as far at the smallest sizes as at any. */
static void allow_for_indices(struct plan *plan, struct measurement *measurements)
{
	struct starter *starter = plan->starter;
	struct sizes least = {0};
	bool has_integers = false;

	for (size_t i = 0; i < starter->n_arguments; i++)
		has_integers |= starter->arguments[i].role == ROLE_BUFFER &&
				argument_is_integer(&starter->arguments[i]);
	if (!has_integers)
		return;
	for (size_t i = 0; i < starter->n_variables; i++)
		least.of[i] = starter->ranges[i].step;
	measure(plan, &least, measurements, 1);
	for (size_t i = 0; i < starter->n_arguments; i++) {
		struct formula *formula = &starter->arguments[i].formula;

		if (argument_has_count(&starter->arguments[i]) && formula->n_factors &&
		    measurements[i].count >=
			    MAX(starter->greatest, formula_evaluate(formula, &least) + 1))
			formula->least = measurements[i].count;
	}
}

/* The variables differ from each other, and are no multiple of a work-group unless they must be. */
static size_t choose_near(const struct plan *plan, size_t index, size_t base)
{
	return roundup(base + (base > 1) + (base >= LEAST_BASE ? 2 * index : 0),
		       plan->starter->ranges[index].step);
}

/* A kernel with work-groups gets data for several. */
static void set_example(struct plan *plan)
{
	const struct sizes *base = plan->starter->local.rank ? &plan->first : &plan->base;
	struct sizes sizes = {0};

	for (size_t i = 0; i < plan->starter->n_variables; i++)
		sizes.of[i] = choose_near(plan, i, base->of[i]);
	starter_resize(plan->starter, &sizes);
}

static bool find_formulas(struct plan *plan)
{
	struct starter *starter = plan->starter;
	struct measurement *measurements =
		xcalloc(starter->n_arguments * N_MEASUREMENTS, sizeof(*measurements));
	struct rng rng = {1};
	bool works = true;

	for (size_t k = 0; works && k < N_MEASUREMENTS; k++) {
		struct sizes sizes = {0};

		for (size_t i = 0; i < starter->n_variables; i++) {
			size_t base = plan->base.of[i], step = starter->ranges[i].step;

			if (!k)
				sizes.of[i] = choose_near(plan, i, base);
			else if (k == 1 + i % (N_MEASUREMENTS - 1))
				sizes.of[i] = 3 * base; /* lest a formula take it for a constant */
			else
				sizes.of[i] = draw(&rng, base, 2 * base, 1);
			sizes.of[i] = roundup(sizes.of[i], step);
			sizes.of[i] = MIN(sizes.of[i], starter->ranges[i].max ?: SIZE_MAX);
		}
		works = measure(plan, &sizes, measurements + k, N_MEASUREMENTS);
	}
	for (size_t i = 0; works && i < starter->n_arguments; i++) {
		struct argument *argument = &starter->arguments[i];

		works = !argument_has_count(argument) ||
			formula_find(&argument->formula, measurements + i * N_MEASUREMENTS,
				     N_MEASUREMENTS, plan->groups.of, starter->n_variables);
		if (!works)
			text_replace(&plan->trouble, "no simple formula gives the count of %s",
				     argument->name);
	}
	if (works)
		allow_for_indices(plan, measurements);
	set_example(plan);
	free(measurements);
	return works;
}

/* Whether it is clean at @p sizes. The starter stays at its example. */
static bool holds_at(struct plan *plan, const struct sizes *sizes)
{
	struct starter *starter = plan->starter;
	struct sizes example = starter->sizes;
	bool holds = true;

	starter_resize(starter, sizes);
	for (size_t i = 0; i < starter->n_arguments; i++) {
		const struct argument *argument = &starter->arguments[i];

		if (argument_has_count(argument) && argument->count > room_get_limit(argument)) {
			text_replace(&plan->trouble, "%s would be too large", argument->name);
			holds = false;
		}
	}
	if (holds) {
		struct init_reply *result = trial_run(plan->trial);

		holds = conclude(plan, result, !result->trouble);
	}
	if (!holds)
		place_trouble(plan);
	starter_resize(starter, &example);
	return holds;
}

/* Moves one end of a variable's range from its example towards @p wanted, as far as it holds. */
static size_t find_end(struct plan *plan, size_t index, size_t wanted)
{
	struct range *range = &plan->starter->ranges[index];
	struct sizes sizes = plan->starter->sizes;
	size_t good = sizes.of[index] / range->step, bad = wanted / range->step;

	sizes.of[index] = bad * range->step;
	if (holds_at(plan, &sizes))
		return sizes.of[index];
	while (MAX(good, bad) - MIN(good, bad) > 1) {
		size_t middle = (good + bad) / 2;

		sizes.of[index] = middle * range->step;
		*(holds_at(plan, &sizes) ? &good : &bad) = middle;
	}
	text_replace(&range->narrowed_by, "%s", plan->trouble);
	return good * range->step;
}

/* The most factors of any count that grows with the variable, the work-items included. */
static size_t find_degree(const struct starter *starter, size_t index)
{
	size_t degree = sizes_range(starter, index) ? starter->data.rank : 0;

	for (size_t i = 0; i < starter->n_arguments; i++) {
		const struct argument *argument = &starter->arguments[i];

		if (argument_has_count(argument) && formula_uses(&argument->formula, index))
			degree = MAX(degree, argument->formula.n_factors);
	}
	return degree;
}

/* Memory that is too small at the upper end shows that a formula is wrong. */
static bool find_ranges(struct plan *plan)
{
	struct starter *starter = plan->starter;

	for (size_t i = 0; i < starter->n_variables; i++) {
		struct range *range = &starter->ranges[i];
		size_t largest = range->max
					 ?: MAX(largest_by_degree[find_degree(starter, i)],
						MAX(4 * range->step, 2 * starter->sizes.of[i]));

		range->min = find_end(plan, i, range->step);
		plan->is_short = false;
		range->max = find_end(plan, i, largest);
		if (plan->is_short) {
			text_replace(&plan->trouble, "no simple formula follows %s",
				     starter->names[i]);
			return false;
		}
	}
	return true;
}

/* Tries the two corners, and random sizes that favour the ends. */
static bool holds_everywhere(struct plan *plan)
{
	const struct starter *starter = plan->starter;
	struct rng rng = {2};

	if (!holds_at(plan, &starter->sizes))
		return false;
	for (size_t k = 0; starter->n_variables && k < 2 + N_RANDOM_CHECKS; k++) {
		struct sizes sizes = {0};

		for (size_t i = 0; i < starter->n_variables; i++) {
			const struct range *range = &starter->ranges[i];
			size_t end = k < 2 ? k : rng_below(&rng, 4);
			size_t max = MIN(range->max, 2 * starter->sizes.of[i]);

			sizes.of[i] = end == 0	 ? range->min
				      : end == 1 ? range->max
						 : draw(&rng, range->min, max, range->step);
		}
		if (!holds_at(plan, &sizes))
			return false;
	}
	return true;
}

static const char *find_trouble(void *plan)
{
	return holds_everywhere(plan) ? NULL : ((struct plan *)plan)->trouble;
}

static size_t count_findings(const struct plan *plan, const struct sizes *sizes)
{
	struct sizes example = plan->starter->sizes;

	starter_resize(plan->starter, sizes);

	struct init_reply *result = trial_run(plan->trial);
	size_t count = result->n_findings + (result->trouble != NULL);

	message_free(&init_reply_type, result);
	starter_resize(plan->starter, &example);
	return count;
}

/* An integer that sizes nothing may be a flag, a mode or a position. */
static void try_from_zero(struct plan *plan, size_t index)
{
	struct starter *starter = plan->starter;
	struct sizes example = starter->sizes, zero = example;

	zero.of[index] = 0;
	if (starter->ranges[index].min != 1 || find_degree(starter, index) ||
	    count_findings(plan, &zero) > count_findings(plan, &example))
		return;
	starter->ranges[index].min = 0;
	if (!holds_everywhere(plan))
		starter->ranges[index].min = 1;
}

static bool try_start(struct plan *plan, struct argument *argument, enum start start)
{
	argument->start = start;

	struct init_reply *result = trial_run(plan->trial);

	if (!conclude(plan, result, trial_works(result)) || !holds_everywhere(plan) ||
	    (start == START_POISONED && !values_all_write(plan->trial, argument)))
		argument->start = START_RANDOM;
	return argument->start == start;
}

/* An output that is written whole at every size starts poisoned. */
static void choose_contents(struct plan *plan)
{
	struct starter *starter = plan->starter;
	struct argument *const end = starter->arguments + starter->n_arguments;

	for (size_t i = 0; i < starter->n_variables; i++)
		try_from_zero(plan, i);
	values_widen(plan->trial, (struct size_check){find_trouble, plan});

	struct init_reply *example = trial_run(plan->trial);

	for (struct argument *argument = starter->arguments; argument != end; argument++) {
		if (trial_find_changes(example, argument).changed &&
		    !try_start(plan, argument, START_POISONED) && argument->is_named_output)
			try_start(plan, argument, START_ZEROS);
	}
	message_free(&init_reply_type, example);
}

/*
 * A runtime may put a small range into one work-group, which hides a mix-up of the ids, and may
 * compile the kernel again for each work-group that it chooses.
 */
static void choose_spare_group(struct starter *starter)
{
	static const struct extents groups[] = {
		{1, {ROUNDING}}, {2, {ROUNDING, 4}}, {3, {ROUNDING, 2, 2}}};
	bool is_rounded = !starter->local.rank;

	for (unsigned int i = 0; i < starter->data.rank; i++)
		is_rounded &= starter->global[i].factors->kind == FACTOR_ROUNDED;
	if (is_rounded)
		starter->spare_local = groups[starter->data.rank - 1];
}

static bool try_plan(struct plan *plan)
{
	if (!find_formulas(plan) || !find_ranges(plan) || !holds_everywhere(plan))
		return false;
	choose_contents(plan);
	choose_spare_group(plan->starter);
	return true;
}

/* @return whether some plan works. @p cause gets why the freest does not, if it does not */
static bool try_plans(const struct starter_trial *trial, const struct extent_role *roles,
		      char **cause)
{
	struct starter *starter = trial->starter, found = starter_copy(starter);
	bool works = false;

	for (unsigned int narrowing = 0;
	     !works && narrowing < N_NARROWINGS && !trial_is_over(trial); narrowing++) {
		struct plan plan = {.trial = trial, .starter = starter};

		if (add_variables(&plan, roles, narrowing)) {
			works = try_plan(&plan);
			if (!works && !(narrowing & MULTIPLES))
				text_replace(cause, "%s", plan.trouble);
		}
		if (works && !(narrowing & (MULTIPLES | FIX_SMALL))) {
			free(*cause);
			*cause = NULL;
		}
		if (!works)
			starter_assign(starter, &found);
		free(plan.trouble);
	}
	starter_clear(&found);
	return works;
}

bool vary_sizes(const struct starter_trial *trial)
{
	struct starter *starter = trial->starter, guess = starter_copy(starter);
	struct extent_role roles[3];
	char *cause = NULL;

	/* Zeros would hide what a kernel changes. */
	for (size_t i = 0; i < starter->n_arguments; i++)
		starter->arguments[i].start = START_RANDOM;

	bool has_roles = roles_find(trial, roles);
	bool works = has_roles && try_plans(trial, roles, &cause);

	if (!has_roles)
		starter_assign(starter, &guess);
	for (size_t i = 0; has_roles && !works && i < starter->n_arguments; i++) {
		struct argument *argument = &starter->arguments[i];

		argument->count = argument_count_items(argument, starter);
		argument->start = guess.arguments[i].start;
		argument->arbitrary = false;
	}
	starter->narrowed_by = cause;
	starter_clear(&guess);
	return works;
}
