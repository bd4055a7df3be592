#include "config.h"

#include "testbench/commands/init/init.h"

#include "testbench/commands/init/destination.h"
#include "testbench/commands/init/fit.h"
#include "testbench/commands/init/guess.h"
#include "testbench/report/internal.h"
#include "testbench/report/print.h"
#include "testbench/supervisor/sim-pass.h"
#include "testbench/vector/text-file.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/interrupt.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define SIZE_PROBE "clrig_size_probe"

/* One source, on its way to a file. */
struct subject {
	const char *source;
	const struct init_options *options;
	struct trial_runner *runner;
	char *path;
	struct starter_program program; /* with absolute paths */
	struct vector *loaded;
	struct init_reply *description;
	struct kernel_source kernel_source;
	struct starter *starters;
	size_t count;
};

static void subject_clear(struct subject *subject)
{
	while (subject->count)
		starter_clear(&subject->starters[--subject->count]);
	free(subject->starters);
	description_free(subject->kernel_source.description);
	message_free(&init_reply_type, subject->description);
	vector_free(subject->loaded);
	starter_program_clear(&subject->program);
	free(subject->path);
}

static size_t read_size_probe(const struct init_reply *description)
{
	for (size_t i = 0; description && i < description->n_kernels; i++) {
		if (strcmp(description->kernels[i].name, SIZE_PROBE) == 0)
			return description->kernels[i].required_group[0];
	}
	return 0;
}

/* The device's compiler tells a type's size, as the work-group size of one more kernel. */
static size_t measure(const char *type, void *context)
{
	const struct subject *subject = context;
	const struct vector_program *loaded = &subject->loaded->program;
	struct starter_program program = {
		text_format("%s/size-probe.cl",
			    supervisor_get_scratch(subject->runner->supervisor)),
		loaded->options, loaded->include_dirs, loaded->n_include_dirs};
	char *text = text_format(
		"%s\n\nkernel __attribute__((reqd_work_group_size(sizeof(%s), 1, 1))) void " SIZE_PROBE
		"(void) {}\n",
		loaded->sources->text, type);
	char *error = NULL;
	struct init_reply *description =
		file_write(program.source, text, strlen(text)) == 0
			? trial_runner_describe(subject->runner, &program, &error)
			: NULL;
	size_t size = read_size_probe(description);

	message_free(&init_reply_type, description);
	free(error);
	free(text);
	free(program.source);
	return size;
}

static void gather_kernel_source(struct subject *subject)
{
	struct description *description =
		description_new(&subject->loaded->program, subject->description->extensions);

	subject->kernel_source.description = description;
	if (description_get_cause(description))
		fprintf(stderr,
			"clrig: %s: its typedefs, structs and dimensions are not known, so check the guesses: %s\n",
			subject->source, description_get_cause(description));
}

static bool is_wanted(const struct init_options *options, const char *kernel)
{
	for (size_t i = 0; i < options->n_kernels; i++) {
		if (fnmatch(options->kernels[i], kernel, 0) == 0)
			return true;
	}
	return !options->n_kernels;
}

static void start_kernel(struct subject *subject, const struct kernel_description *kernel)
{
	struct starter starter;
	char *error = NULL;

	if (guess(&starter, kernel, &subject->kernel_source, &error) == 0) {
		fit(&starter, &subject->program, subject->runner);
		*PUSH(subject->starters, subject->count) = starter;
	} else {
		fprintf(stderr, "clrig: %s: %s is left out: %s\n", subject->source, starter.kernel,
			error);
		starter_clear(&starter);
	}
	free(error);
}

static int start_kernels(struct subject *subject, char **error)
{
	char *names = NULL;
	size_t wanted = 0;

	for (size_t i = 0; i < subject->description->n_kernels; i++) {
		const struct kernel_description *kernel = &subject->description->kernels[i];
		const char *name = kernel->name;

		text_append(&names, "%s%s", i ? ", " : "", name);
		if (!subject->runner->closed && is_wanted(subject->options, name)) {
			wanted++;
			start_kernel(subject, kernel);
		}
	}
	if (!names)
		text_replace(error, "it has no kernel, at least with these options");
	else if (!wanted)
		text_replace(error, "--kernel matches none of %s", names);
	else if (!subject->count)
		text_replace(error, "no kernel is left");
	free(names);
	return subject->count ? 0 : -1;
}

static int read_subject(struct subject *subject, char **error)
{
	size_t size;
	char *text = text_file_read(subject->source, &size, error);

	free(text);
	if (!text || destination_check(subject->path, error) < 0 ||
	    destination_locate(&subject->program, NULL, subject->source, subject->options, error) <
		    0)
		return -1;
	subject->loaded = trial_runner_load(subject->runner, &subject->program, error);
	if (!subject->loaded)
		return -1;
	subject->description = trial_runner_describe(subject->runner, &subject->program, error);
	if (!subject->description)
		return -1;
	gather_kernel_source(subject);
	return start_kernels(subject, error);
}

static void warn_of_narrowing(const char *source, const struct starter *starter, const char *cause)
{
	if (cause)
		fprintf(stderr, "clrig: %s: the vector for %s leaves some sizes out: %s\n", source,
			starter->kernel, cause);
}

static void warn_of_margin(const char *source, const struct starter *starter,
			   const struct argument *argument)
{
	char *count = formula_spell(&argument->formula, starter->names);

	fprintf(stderr, "clrig: %s: %s needs %s elements of %s; check that this is no overrun\n",
		source, starter->kernel, count, argument->name);
	free(count);
}

static void warn(const char *source, const struct starter *starter)
{
	char *grown = NULL;

	if (starter->trouble)
		fprintf(stderr, "clrig: %s: the vector for %s needs editing: %s\n", source,
			starter->kernel, starter->trouble);
	warn_of_narrowing(source, starter, starter->narrowed_by);
	for (size_t i = 0; i < starter->n_variables; i++)
		warn_of_narrowing(source, starter, starter->ranges[i].narrowed_by);
	for (size_t i = 0; i < starter->n_arguments; i++) {
		const struct argument *argument = &starter->arguments[i];

		if (argument->narrowed_by)
			fprintf(stderr, "clrig: %s: the vector for %s leaves zeros in %s out: %s\n",
				source, starter->kernel, argument->name, argument->narrowed_by);
		if (argument_is_grown(argument, starter) && argument->formula.n_factors)
			warn_of_margin(source, starter, argument);
		else if (argument_is_grown(argument, starter) && argument->role == ROLE_LOCAL)
			fprintf(stderr,
				"clrig: %s: %s goes beyond %zu elements of local memory, so %s has %zu; check that this is no overrun\n",
				source, starter->kernel, argument_count_items(argument, starter),
				argument->name, argument->count);
		else if (argument_is_grown(argument, starter))
			text_append(&grown, "%s%s has %zu", grown ? ", " : "", argument->name,
				    argument->count);
	}
	if (grown)
		fprintf(stderr,
			"clrig: %s: %s goes beyond %zu elements, so %s; check that this is no overrun\n",
			source, starter->kernel, extents_multiply(&starter->data), grown);
	free(grown);
}

static void announce(const struct subject *subject)
{
	bool varies = true;

	for (size_t i = 0; i < subject->count; i++) {
		warn(subject->source, &subject->starters[i]);
		varies &= starter_varies(&subject->starters[i]);
	}

	char *command = install_path_command(varies ? "stress" : "record");

	text_append_path(&command, subject->path);
	if (strcmp(subject->path, "-") != 0)
		printf("wrote %s, with %zu vector%s; look it over, then run: %s\n", subject->path,
		       subject->count, text_plural(subject->count), command);
	free(command);
}

static enum trouble deliver(const struct subject *subject, char **error)
{
	struct starter_program program = {0};
	enum trouble trouble = destination_prepare(subject->path, error);

	if (!trouble && destination_locate(&program, subject->path, subject->source,
					   subject->options, error) < 0)
		trouble = TROUBLE_INPUT;
	if (!trouble) {
		char *text = starters_format(subject->starters, subject->count, &program);

		trouble = destination_write(subject->path, text, error);
		free(text);
	}
	if (!trouble)
		announce(subject);
	starter_program_clear(&program);
	return trouble;
}

static void init_source(const char *source, const struct init_options *options,
			struct trial_runner *runner)
{
	struct subject subject = {
		.source = source,
		.options = options,
		.runner = runner,
		.path = destination_choose(source, options->output),
		.kernel_source = {.global = options->global,
				  .local = options->local,
				  .measure = measure,
				  .context = &subject},
	};
	char *error = NULL;
	enum trouble trouble = read_subject(&subject, &error) < 0 ? TROUBLE_INPUT : TROUBLE_NONE;

	if (!trouble && !runner->closed)
		trouble = deliver(&subject, &error);
	if (trouble && !runner->closed)
		result_set_trouble(report_add(runner->report, source, source), trouble, "%s: %s",
				   source, error);
	subject_clear(&subject);
	free(error);
}

static void close_supervisor(struct supervisor *supervisor)
{
	supervisor_discard(supervisor, NULL);
	supervisor_finish(supervisor, 1, NULL);
}

static void init_all(char *const *sources, const struct init_options *options,
		     struct trial_runner *runner)
{
	struct rig_settings settings = sim_pass_get_settings(&options->settings);
	struct report *own = report_new("simulator", 0, false);

	settings.sim.warns_of_timeout = false;
	if (device_is_sim(options->settings.device))
		runner->simulator = runner->supervisor;
	else if (sim_pass_is_wanted(&options->settings, runner->report))
		runner->simulator = supervisor_new(&settings, own);
	for (; *sources && !runner->closed; sources++)
		init_source(*sources, options, runner);
	if (runner->simulator && runner->simulator != runner->supervisor)
		close_supervisor(runner->simulator);
	sim_pass_report(own, runner->report);
	report_free(own);
}

static void print_unchecked(const struct report *report)
{
	const char *sentence;
	json_t *is_limit;

	json_object_foreach(report->unchecked, sentence, is_limit) {
		if (!json_is_true(is_limit))
			print_lines(stderr, "clrig: unchecked: ", sentence);
	}
}

int init_sources(char *const *sources, const struct init_options *options)
{
	struct trial_runner runner = {.report = report_new("init", 0, false),
				      .timeout = options->settings.timeout};

	runner.supervisor = supervisor_new(&options->settings, runner.report);
	if (runner.supervisor) {
		init_all(sources, options, &runner);
		close_supervisor(runner.supervisor);
		print_unchecked(runner.report);
	}

	/* The report holds only what went wrong. */
	int status = EXIT_PASSED;

	if (report_count(runner.report) || interrupt_signal()) {
		report_write_trouble(runner.report, stderr);
		status = report_get_exit_status(runner.report);
	}
	report_free(runner.report);
	return status;
}
