#include "config.h"

#include "testbench/commands/bench/bench-replay.h"

#include "util/file.h"
#include "util/install-paths.h"
#include "util/interrupt.h"
#include "util/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define REPORT "replay.json"
#define VECTORS 10000
#define MAX_VECTORS 1000000
#define PARTS 10

struct vector_folder {
	const char *folder;
	size_t count;
};

static void explain_failure(const json_t *report, struct result *result)
{
	const json_t *results = json_object_get(report, "results"), *each;
	size_t i;

	json_array_foreach(results, i, each) {
		const char *verdict = json_get_text(each, "verdict");
		const json_t *first = json_array_get(json_object_get(each, "findings"), 0);

		if (!text_equal(verdict, "fail") && !text_equal(verdict, "error"))
			continue;
		findings_append_blamed(&result->findings, RULE_WRONG_OUTPUT, BLAME_UNKNOWN,
				       "%s did not pass: %s", json_get_text(each, "name"),
				       json_get_text(first, "message") ?: verdict);
		return;
	}
	result_set_trouble(result, TROUBLE_MACHINE,
			   "%s: the run passed no vector, or was cut short", result->name);
}

json_t *bench_time_verb(const char *environment, const char *verb, const char *words,
			double *seconds, struct result *result)
{
	char *command = text_format("exec >/dev/null 2>&1 env %s", environment),
	     *self = install_path_self();

	text_append_word(&command, self);
	text_append(&command, " %s --quiet --json " REPORT " %s", verb, words);

	bool passed = bench_time_command(command, seconds);
	json_t *report = json_load_file(REPORT, JSON_ALLOW_NUL, NULL);

	result->runs++;
	if (!passed || !report) {
		if (!interrupt_signal())
			explain_failure(report, result);
		json_decref(report);
		report = NULL;
	}
	remove(REPORT);
	free(self);
	free(command);
	return report;
}

/* Every other one is a call. No two have the same values. */
static char *describe_vector(size_t number)
{
	size_t a = number % 1000, b = number / 1000;

	if (number % 2)
		return text_format("clrig: 1\n"
				   "call: {input1: [%zu, 1], input2: [%zu, 2], w1: 2, w2: 3}\n"
				   "expect: {buffers: {output: [%zu, 14]}}\n",
				   a, b, 2 * a * a + 3 * b * b);
	return text_format(
		"clrig: 1\n"
		"program: {text: 'kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }'}\n"
		"buffers: {x: {type: int, data: [%zu, %zu]}}\n"
		"steps: [{kernel: twice, global: 2, args: [x]}]\n"
		"expect: {buffers: {x: [%zu, %zu]}}\n",
		a, b, 2 * a, 2 * b);
}

static int write_vectors(size_t count)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < count && !interrupt_signal(); i++) {
		char *folder = text_format("many/%zu", i / (count / PARTS));
		char *path = text_format("%s/%zu.yaml", folder, i), *text = describe_vector(i);

		rc = file_make_dirs(folder) < 0 ? -1 : file_write(path, text, strlen(text));
		free(text);
		free(path);
		free(folder);
	}
	return rc;
}

static double replay_vector_folder(void *context, double seconds, struct result *result)
{
	const struct vector_folder *vectors = context;
	json_t *report = bench_time_verb("", "replay", vectors->folder, &seconds, result);
	size_t passed = json_get_count(json_object_get(report, "totals"), "passed");

	if (report && passed != vectors->count)
		findings_append_blamed(&result->findings, RULE_WRONG_OUTPUT, BLAME_HOST,
				       "%zu of %zu vectors passed", passed, vectors->count);
	json_decref(report);
	return passed == vectors->count ? (double)passed / seconds : 0;
}

bool bench_replay_many(const struct bench *bench, struct comparison *out, struct result *result)
{
	size_t wanted = bench->settings->size ? bench->settings->size : VECTORS;
	struct vector_folder all = {"many", roundup(wanted, PARTS)},
			     tenth = {"many/0", all.count / PARTS};
	bool measured = false;

	if (wanted > MAX_VECTORS)
		result_set_trouble(result, TROUBLE_INPUT, "%s: --size takes %d at most",
				   result->name, MAX_VECTORS);
	else if (write_vectors(all.count) < 0)
		result_set_trouble(result, TROUBLE_MACHINE, "%s: %s", result->name,
				   strerror(errno));
	else
		measured = bench_compare(
			bench, &(struct side){"all of them", replay_vector_folder, &all},
			&(struct side){"a tenth", replay_vector_folder, &tenth}, out, result);
	if (measured)
		out->work = text_format(
			"%zu small vectors, a file each, take %.1f times as long as a tenth of them",
			all.count, PARTS * out->baseline.median / out->subject.median);
	file_remove_tree(all.folder);
	return measured;
}
