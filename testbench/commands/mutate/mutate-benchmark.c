#include "config.h"

#include "testbench/commands/mutate/mutate-benchmark.h"

#include "testbench/finding/source-search.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/interrupt.h"
#include "util/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SOURCE "mutate.cl"
#define VECTORS "mutate.yaml"
#define REPORT "mutate.json"
#define CACHE "mutate-cache"
/* A prime, so that a few edits are spread over the source. */
#define EDIT_STRIDE 37

static const char vectors[] =
	"clrig: 1\n"
	"matrix: {KERNEL: [reduction, scan, sort]}\n"
	"program: " SOURCE "\n"
	"buffers:\n"
	"  a: {type: uint, count: 512, random: {seed: 1}}\n"
	"  out: {type: uint, count: 512, fill: 0}\n"
	"steps: [{kernel: \"${KERNEL}\", global: 512, local: 256, args: [a, out]}]\n"
	"expect: {buffers: {out: {hash: ''}}}\n";

struct session {
	char *source;
	json_t *edits; /* the mutants that the baseline can try */
	size_t n_mutants, n_edited;
};

/* Writes the source with @p edit, unless that is NULL, and a comment that no cache has seen. */
static int write_source(const struct session *session, const json_t *edit)
{
	const char *at = edit ? source_find_line(session->source, json_get_count(edit, "line")) +
					 json_get_count(edit, "column") - 1
			      : session->source;
	char *text = text_format("%.*s%s%s/* %ju */\n", (int)(at - session->source),
				 session->source, json_get_text(edit, "replacement") ?: "",
				 at + strlen(json_get_text(edit, "original") ?: ""),
				 (uintmax_t)clock_now());
	int rc = file_write(SOURCE, text, strlen(text));

	free(text);
	return rc;
}

/* Adds its time to @p seconds. @return its report, or NULL with trouble in @p result */
static json_t *run(const struct session *session, const json_t *edit, const char *verb,
		   double *seconds, struct result *result)
{
	char *command = xstrdup("exec >/dev/null 2>&1 env \"CLRIG_CACHE=$PWD/" CACHE "\""),
	     *self = install_path_self();
	double own = 0;

	text_append_word(&command, self);
	text_append(&command, " %s " VECTORS " --seed 1 --json " REPORT, verb);
	if (write_source(session, edit) == 0)
		bench_time_command(command, &own);

	json_t *report = json_load_file(REPORT, 0, NULL);

	remove(REPORT);
	result->runs++;
	*seconds += own;
	if (interrupt_signal() || !report ||
	    text_equal(json_get_text(report, "verdict"), "error")) {
		if (!interrupt_signal())
			result_set_trouble(result, TROUBLE_MACHINE,
					   "%s: `clrig %s` gave no verdict", result->name, verb);
		json_decref(report);
		report = NULL;
	}
	free(self);
	free(command);
	return report;
}

/* An endless loop would cost the baseline a timeout, so it is spared those. */
static void keep_edits(struct session *session, const json_t *report)
{
	const json_t *results = json_object_get(report, "results");
	json_t *change;
	size_t i;

	json_array_clear(session->edits);
	json_array_foreach(
		json_object_get(json_array_get(results, json_array_size(results) - 1), "changes"),
		i, change)
		if (json_get_text(change, "original") &&
		    !text_equal(json_get_text(change, "status"), "unreached") &&
		    !text_equal(json_get_text(change, "kind"), "timeout"))
			json_array_append(session->edits, change);
}

static double mutate_all(void *context, double seconds, struct result *result)
{
	struct session *session = context;

	seconds = 0;

	json_t *report = run(session, NULL, "mutate", &seconds, result);
	const json_t *counts = json_object_get(report, "mutants");

	session->n_mutants = json_get_count(counts, "killed") + json_get_count(counts, "survived");
	keep_edits(session, report);
	if (report && !json_array_size(session->edits))
		findings_append_blamed(&result->findings, RULE_WRONG_OUTPUT, BLAME_UNKNOWN,
				       "the vectors reached no mutant");
	json_decref(report);
	return json_array_size(session->edits) ? (double)session->n_mutants / seconds : 0;
}

static double edit_and_replay(void *context, double seconds, struct result *result)
{
	struct session *session = context;
	double spent = 0, count = 0;

	do {
		const json_t *edit =
			json_array_get(session->edits, session->n_edited++ * EDIT_STRIDE %
							       json_array_size(session->edits));
		json_t *report = run(session, edit, "replay --device sim --threads 2 --strict",
				     &spent, result);
		bool agrees = text_equal(json_get_text(report, "verdict"), "pass") ==
			      text_equal(json_get_text(edit, "status"), "survived");

		if (!report)
			return 0;
		json_decref(report);
		if (!agrees) {
			findings_append_blamed(&result->findings, RULE_WRONG_OUTPUT, BLAME_UNKNOWN,
					       "mutate and a replay disagree on line %ju, with %s",
					       (uintmax_t)json_get_count(edit, "line"),
					       json_get_text(edit, "change"));
			return 0;
		}
		count++;
	} while (spent < seconds);
	return count / spent;
}

bool bench_mutate(const struct bench *bench, struct comparison *out, struct result *result)
{
	char *path = install_path_data("firmware/bench.cl");
	struct session session = {file_read(path, SIZE_MAX, NULL), .edits = must(json_array())};
	json_t *recorded = NULL;
	bool measured = false;

	if (!session.source || file_write(VECTORS, vectors, strlen(vectors)) < 0)
		result_set_trouble(result, TROUBLE_MACHINE, "%s: %s", result->name,
				   strerror(errno));
	else
		recorded = run(&session, NULL, "record --device sim", &(double){0}, result);
	if (recorded)
		measured = bench_compare(
			bench, &(struct side){"mutate", mutate_all, &session},
			&(struct side){"edit and replay", edit_and_replay, &session}, out, result);
	if (measured)
		out->work = text_format("%zu mutants of 3 kernels, with their compilation",
					session.n_mutants);
	file_remove_tree(CACHE);
	json_decref(recorded);
	json_decref(session.edits);
	free(session.source);
	free(path);
	return measured;
}
