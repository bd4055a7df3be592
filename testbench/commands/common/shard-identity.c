#include "config.h"

#include "testbench/commands/common/shard-identity.h"

#include "testbench/finding/finding.h"
#include "testbench/supervisor/vector-digest.h"
#include "util/file.h"
#include "util/json.h"

#include <inttypes.h>
#include <stdlib.h>

/* These change where and how a shard runs, not what it checks. The report has the seed. */
static const char *const free_options[] = {
	"shard",       "seed",	"device",   "timeout", "shrink-time", "save",
	"save-actual", "json",	"junit",    "html",    "trace",	      "tap",
	"verbose",     "quiet", "timeline", "sarif",   "coverage",    "write-suppressions",
};

static const char *const file_options[] = {"driver", "firmware", "harness", "suppressions"};

static bool is_among(const char *name, const char *const *names, size_t count)
{
	while (count && !text_equal(name, names[count - 1]))
		count--;
	return count;
}

static void add_contents(json_t *identity, const char *path)
{
	uint64_t digest = 0;

	if (!file_digest(path, SIZE_MAX, &digest))
		return;
	digest = digest_includes(digest, path);

	json_t *name = json_text(path);
	char *key = text_format("the hash of %s", json_string_value(name));

	json_object_set_new(identity, key, json_sprintf("%016" PRIx64, digest));
	json_decref(name);
	free(key);
}

static void add_word(json_t *identity, const char *key, const char *word)
{
	char *words = xstrdup(json_get_text(identity, key));

	text_append_word(&words, word);
	json_object_set_new(identity, key, json_text(words));
	free(words);
}

void identity_add_option(json_t *identity, const char *name, const char *value)
{
	char *key = text_format("--%s", name);

	if (!is_among(name, free_options, ARRAY_SIZE(free_options)))
		add_word(identity, key, value ? value : "given");
	if (value && is_among(name, file_options, ARRAY_SIZE(file_options)))
		add_contents(identity, value);
	free(key);
}

void identity_add_operands(json_t *identity, char *const *operands, size_t n_inputs)
{
	for (size_t i = 0; operands[i]; i++) {
		add_word(identity, "the list of operands", operands[i]);
		if (i < n_inputs)
			add_contents(identity, operands[i]);
	}
}
