/* `vary`: names whose values `clrig stress` draws. Other verbs take one example of each. */
#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include <inttypes.h>

/* Large enough for several work-groups, and no multiple of a usual one. */
#define EXAMPLE_VALUE 100

static int64_t read_integer(struct reader *reader, const struct node *node, int64_t otherwise)
{
	int64_t value = otherwise;

	if (node)
		read_scalar(reader, node, SCALAR_LONG, &value);
	return value;
}

static void read_range(struct reader *reader, const struct node *node, struct variable *variable)
{
	const struct node *example = map_get(node, "default");

	check_keys(reader, node, "a range", "min max multiple_of default");

	int64_t min = read_integer(reader, map_need(reader, node, "min"), 0);
	int64_t max = read_integer(reader, map_need(reader, node, "max"), 0);
	int64_t step = read_integer(reader, map_get(node, "multiple_of"), 1);

	if (step < 1)
		refuse(reader, node, "'multiple_of' must be above 0");
	if (min > max)
		refuse(reader, node, "the 'min' of %s, %" PRId64 ", is above its 'max', %" PRId64,
		       variable->name, min, max);

	int64_t first = min / step + (min % step > 0), last = max / step - (max % step < 0);

	if (first > last)
		refuse(reader, node, "no multiple of %" PRId64 " lies from %" PRId64 " to %" PRId64,
		       step, min, max);
	variable->min = first * step;
	variable->max = last * step;
	variable->step = step;
	variable->value = read_integer(reader, example, EXAMPLE_VALUE);
	/* Where the range follows another name, a drawn value of that may leave the default out. */
	if (example && !reader->choose &&
	    variable_fit(variable, variable->value) != variable->value)
		refuse(reader, example, "the 'default' of %s is not among its values",
		       variable->name);
}

struct variable *read_variable(struct reader *reader, const struct node *name,
			       const struct node *node)
{
	struct vector *vector = reader->vector;

	if (vector->n_variables == LIMIT_VARIABLES)
		refuse(reader, name, "'vary' has more than the limit of %d names", LIMIT_VARIABLES);

	struct variable *variable = PUSH(vector->variables, vector->n_variables);

	variable->name = xstrdup(name->text);
	if (node->kind == NODE_MAP) {
		read_range(reader, node, variable);
	} else if (node->kind == NODE_NULL || !list_count(node)) {
		refuse(reader, name, "'%s' has no values: give {min, max}, or a list", name->text);
	} else {
		variable->is_list = true;
		variable->max = (int64_t)list_count(node) - 1;
		variable->step = 1;
	}
	if (reader->choose)
		variable->value =
			reader->choose(reader->choose_context, vector->n_variables - 1, variable);
	variable->value = variable_fit(variable, variable->value);
	return variable;
}
