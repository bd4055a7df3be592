/* The arithmetic within ${...}. */
#include "config.h"

#include "tests/fuzz/fuzz.h"

#include "testbench/vector/yaml/expression.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

static const char *find(void *context, const char *name, size_t length)
{
	static const char *const names[][2] = {
		{"N", "100"},
		{"tile-size", "16"},
		{"T", "int"},
		{"LEAST", "-9223372036854775808"},
		{"MOST", "9223372036854775807"},
	};

	(void)context;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strlen(names[i][0]) == length && memcmp(names[i][0], name, length) == 0)
			return names[i][1];
	return NULL;
}

void fuzz_expression(char *data, size_t size)
{
	struct expression_names names = {.find = find};
	char *error = NULL;
	int64_t value, again;

	size = strcspn(data, "\n");
	fuzz_accepted = expression_evaluate(data, size, names, &value, &error) == 0;
	REQUIRE(fuzz_accepted == !error, error);

	char *wrapped = text_format("0 + (%.*s) * 1", (int)size, data);

	if (fuzz_accepted &&
	    expression_evaluate(wrapped, strlen(wrapped), names, &again, &error) == 0)
		REQUIRE(again == value, wrapped);
	free(wrapped);
	free(error);
}
