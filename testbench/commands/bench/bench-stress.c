#include "config.h"

#include "testbench/commands/bench/bench-stress.h"

#include "testbench/commands/bench/bench-replay.h"
#include "util/child.h"
#include "util/file.h"
#include "util/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SCRIPT "sum.py"
#define VECTOR "sum.yaml"

static const char script[] =
	"import sys\n"
	"import numpy as np\n"
	"folder = sys.argv[1]\n"
	"np.save(f'{folder}/out/total.npy', [np.load(f'{folder}/in/x.npy').sum()])\n";

static const char vector[] =
	"clrig: 1\n"
	"vary: {N: {min: 1, max: 256}}\n"
	"program: {text: 'kernel void sum(global const int *x, global int *total, uint n)"
	" { if (get_global_id(0) < n) atomic_add(total, x[get_global_id(0)]); }'}\n"
	"buffers:\n"
	"  x: {type: int, count: '${N}', random: {min: -9, max: 9}}\n"
	"  total: {type: int, count: 1, fill: 0}\n"
	"steps: [{kernel: sum, global: '${round_up(N, 64)}', local: 64, args: [x, total, {uint: '${N}'}]}]\n"
	"expect: {buffers: {total}}\n";

static const char *find_python(void)
{
	static const char *const names[] = {"python3", "/usr/bin/python3"};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *command = text_format("%s -c 'import numpy' 2>/dev/null", names[i]);
		int status = child_run_shell(command, NULL);

		free(command);
		if (status == 0)
			return names[i];
	}
	return NULL;
}

static double stress(void *model, double seconds, struct result *result)
{
	char *text = text_format("%smodel: %s\n", vector, (const char *)model);
	json_t *report = NULL;

	if (file_write(SCRIPT, script, strlen(script)) < 0 ||
	    file_write(VECTOR, text, strlen(text)) < 0)
		result_set_trouble(result, TROUBLE_MACHINE, "%s: %s", result->name,
				   strerror(errno));
	else
		report = bench_time_verb("", "stress", VECTOR, &seconds, result);

	uint64_t requests = json_get_count(json_object_get(report, "search"), "requests") +
			    json_get_count(json_object_get(report, "traffic"), "requests");

	json_decref(report);
	free(text);
	return requests ? (double)requests / seconds : 0;
}

bool bench_stress_model(const struct bench *bench, struct comparison *out, struct result *result)
{
	const char *python = find_python();

	if (!python) {
		result->skipped = xstrdup("it needs Python 3 with NumPy");
		return false;
	}

	char *plain = text_format("%s " SCRIPT, python), *anew = text_format("exec %s", plain);
	bool measured = bench_compare(bench, &(struct side){"one Python", stress, plain},
				      &(struct side){"a Python each", stress, anew}, out, result);

	out->work = xstrdup("whole default runs of stress on a sum of up to 256 elements");
	free(anew);
	free(plain);
	return measured;
}
