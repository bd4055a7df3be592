#include "config.h"

#include "testbench/worker/simulation.h"

#include "testbench/finding/finding-record.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct ranges {
	struct host_range *items;
	size_t count;
};

struct session {
	struct sim_session shared;
	struct ranges unwritten, checked;
	struct journal_record *records; /* copies of its findings, one for each key */
	size_t n_records;
};

static struct {
	struct worker_api *layer;
	struct worker_shm *worker_shm;
	char *host_file, *home;
	struct session others; /* of the threads that have none of their own */

	pthread_mutex_t records_lock;
	pthread_mutex_t reader_lock; /* for the rest */
	struct journal *journal;
	struct symbols *symbols;
} simulator = {.records_lock = PTHREAD_MUTEX_INITIALIZER, .reader_lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local struct session *own;
static _Thread_local struct sim_feedback own_feedback;
static _Thread_local struct sim_mutation *own_mutation;

static void note_progress(void)
{
	worker_shm_tick(simulator.worker_shm);
}

static void note_compiling(bool begins)
{
	atomic_fetch_add(&simulator.worker_shm->compiling, begins ? 1 : -1);
	note_progress();
}

static void keep_record(void *context, const void *payload, size_t size)
{
	struct session *session = context;
	const struct violation_record *head = payload;
	size_t known = 0;

	pthread_mutex_lock(&simulator.records_lock);
	while (known < session->n_records &&
	       ((const struct violation_record *)session->records[known].data)->key != head->key)
		known++;
	if (known == session->n_records)
		*PUSH(session->records, session->n_records) =
			(struct journal_record){.data = xmemdup(payload, size), .size = size};
	pthread_mutex_unlock(&simulator.records_lock);
}

static void begin(struct session *session, const struct sim_settings *settings)
{
	session->shared.settings = settings ? *settings : simulator.layer->clients.sim;
	session->shared.report = keep_record;
	session->shared.context = session;
	simulator.layer->simulator->begin(&session->shared);
}

static bool has_sessions(void)
{
	return simulator.layer && simulator.layer->clients.armed_by == ARMED_BY_NOBODY;
}

bool simulation_open(struct worker_api *layer, struct worker_shm *worker_shm, const char *host_file,
		     bool is_warm_up)
{
	if (!layer || !layer->simulator)
		return false;
	simulator.layer = layer;
	simulator.worker_shm = worker_shm;
	simulator.host_file = xstrdup(host_file);
	simulator.home = getcwd(NULL, 0);
	layer->note_progress = note_progress;
	layer->note_compiling = note_compiling;
	simulator.others.shared.is_of_process = true;
	simulator.others.shared.is_warm_up = is_warm_up;
	if (has_sessions() && layer->clients.sim_mode == SIM_MODE_ALWAYS)
		begin(&simulator.others, NULL);
	return true;
}

bool simulation_runs_everything(void)
{
	return has_sessions() && simulator.layer->clients.sim_mode == SIM_MODE_ALWAYS &&
	       simulator.layer->clients.sim_has_compiler && !simulator.others.shared.is_warm_up;
}

struct sim_settings simulation_get_settings(void)
{
	return simulator.layer->clients.sim;
}

bool simulation_has_budget(void)
{
	return simulator.layer && simulator.layer->clients.sim.budget;
}

/* Builds. */

static char *join_options(const struct vector_program *program, const char *more)
{
	char *options = xstrdup("");

	for (size_t i = 0; i < program->n_include_dirs; i++) {
		text_append(&options, " -I\"");
		for (const char *c = program->include_dirs[i]; *c; c++)
			text_append(&options, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
		text_append(&options, "\"");
	}
	text_append(&options, " %s %s", program->options ?: "", more ?: "");
	return options;
}

void simulation_describe_builds(const struct vector_program *program)
{
	static _Thread_local struct sim_recipe recipe;

	if (!simulator.layer)
		return;
	simulator.layer->simulator->describe_builds(NULL);
	for (size_t i = 0; i < recipe.n_sources; i++)
		free((char *)recipe.sources[i].label);
	free((void *)recipe.sources);
	free((void *)recipe.headers);
	recipe = (struct sim_recipe){0};
	if (!program || !program->n_sources)
		return;

	struct sim_text *sources = xcalloc(program->n_sources, sizeof(*sources));
	struct sim_text *headers = xcalloc(program->n_headers + 1, sizeof(*headers));

	for (size_t i = 0; i < program->n_sources; i++)
		sources[i] = (struct sim_text){program->sources[i].text,
					       join_options(program, program->sources[i].options),
					       program->sources[i].path ?: program->file};
	for (size_t i = 0; i < program->n_headers; i++)
		headers[i] = (struct sim_text){program->headers[i].text, program->headers[i].name,
					       program->headers[i].path ?: program->file};
	recipe = (struct sim_recipe){sources, headers, program->n_sources, program->n_headers};
	simulator.layer->simulator->describe_builds(&recipe);
}

/* Sessions. */

void simulation_begin(const struct sim_settings *settings)
{
	if (!has_sessions())
		return;
	own = xcalloc(1, sizeof(*own));
	own->shared.feedback = own_feedback;
	own->shared.mutation = own_mutation;
	begin(own, settings);
}

void simulation_set_feedback(const struct sim_feedback *feedback)
{
	own_feedback = feedback ? *feedback : (struct sim_feedback){0};
}

void simulation_set_mutation(struct sim_mutation *mutation, bool is_for_driver)
{
	own_mutation = mutation;
	if (is_for_driver)
		simulator.others.shared.mutation = mutation;
}

static void add_range(struct ranges *ranges, const char *start, size_t size)
{
	struct host_range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;

	if (last && (const char *)last->start + last->size == start)
		last->size += size;
	else
		*PUSH(ranges->items, ranges->count) = (struct host_range){start, size};
}

/* Padding is nobody's to write. @p selected may be NULL for all. */
static void check_elements(const struct type *type, const char *data, size_t count,
			   const bool *selected)
{
	if (!selected && !type_has_padding(type)) {
		add_range(&own->checked, data, count * type->size);
		return;
	}
	for (size_t i = 0; i < count; i++)
		for (size_t k = 0; (!selected || selected[i]) && k < type->n_leaves; k++)
			add_range(&own->checked, data + i * type->size + type->leaves[k].offset,
				  scalar_size(type->leaves[k].scalar));
}

static void check_expected(const struct vector *vector, const struct expectation *expectation,
			   const void *data)
{
	const struct array *whole = &vector->buffers[expectation->buffer].array;
	size_t count = whole->count;

	/* How many are valid is not known until the values have been recorded. */
	if (expectation->length_buffer != CLRIG_NONE)
		count = expectation->values.data && expectation->values.count <= count
				? expectation->values.count
				: 0;
	check_elements(whole->type, data, count, expectation->selected);
}

/* The layer has not yet seen a command of this session. */
static void share_ranges(const struct vector *vector)
{
	struct sim_session *shared = &own->shared;

	shared->unwritten = own->unwritten.items;
	shared->n_unwritten = own->unwritten.count;
	shared->checked = own->checked.items;
	shared->n_checked = own->checked.count;
	/* A driver may fetch results by way of any memory. */
	shared->checks_only_some = shared->omits_host = vector->job != NULL;
}

void simulation_note_buffer(const struct vector *vector, size_t buffer, const void *data)
{
	const struct array *array = &vector->buffers[buffer].array;

	if (!own)
		return;
	if (!array->data)
		add_range(&own->unwritten, data, array_bytes(array));
	for (size_t i = 0; i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];

		if (expectation->step == CLRIG_NONE && expectation->buffer == buffer)
			check_expected(vector, expectation, data);
	}
	/* Any buffer may become an output of a vector that is yet to be recorded. */
	if (!vector->n_expectations && !vector->buffers[buffer].scratch)
		check_elements(array->type, data, array->count, NULL);
	share_ranges(vector);
}

void simulation_note_snapshot(const struct vector *vector, size_t expectation, const void *data)
{
	if (!own)
		return;
	check_expected(vector, &vector->expectations[expectation], data);
	share_ranges(vector);
}

/* Findings. */

/* Release the list, and not its paths, with free(). */
static const char **list_files(const struct vector *vector)
{
	const struct vector_program *program = vector && vector->job ? &vector->program : NULL;
	const char **paths = NULL;
	size_t count = 0;

	for (size_t i = 0; program && i < program->n_sources + program->n_headers; i++) {
		const struct vector_source *source =
			i < program->n_sources ? &program->sources[i]
					       : &program->headers[i - program->n_sources];

		if (source->path || vector->file)
			*PUSH(paths, count) = source->path ?: vector->file;
	}
	if (!program && simulator.host_file)
		*PUSH(paths, count) = simulator.host_file;
	*PUSH(paths, count) = NULL;
	return paths;
}

/* The journal has the stacks that the records refer to. */
static bool catch_up(void)
{
	struct journal_record record;
	char *error = NULL;

	if (!simulator.journal)
		simulator.journal = journal_read_newest(getenv(JOURNAL_FOLDER_VARIABLE), getpid());
	if (!simulator.symbols)
		simulator.symbols = symbols_new();
	while (simulator.journal && journal_next(simulator.journal, &record, &error) > 0)
		;
	free(error);
	return simulator.journal != NULL;
}

const struct site *simulation_locate(const struct vector *vector, uint32_t stack)
{
	struct kernel_files files = {list_files(vector), simulator.home};
	struct backtrace backtrace = {0};

	pthread_mutex_lock(&simulator.reader_lock);
	if (catch_up())
		backtrace =
			kernel_sites_backtrace(simulator.symbols, simulator.journal, stack, &files);
	pthread_mutex_unlock(&simulator.reader_lock);

	const struct site *site = backtrace.count ? backtrace.frames[0] : NULL;

	free(backtrace.frames);
	free((void *)files.paths);
	return site;
}

/* The vector's name for what the kernel calls its parameter, if all of its launches agree. */
static const char *name_buffer(const struct vector *vector, const char *kernel, int64_t argument)
{
	const char *name = NULL;

	for (size_t i = 0; vector && vector->job && argument >= 0 && i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);

		if (step->kind != CLRIG_STEP_LAUNCH || !text_equal(step->launch.kernel, kernel) ||
		    (size_t)argument >= step->launch.n_args)
			continue;

		const struct clrig_arg *arg = &step->launch.args[argument];

		if (arg->kind != CLRIG_ARG_BUFFER ||
		    (name && name != vector->buffers[arg->buffer].name))
			return NULL;
		name = vector->buffers[arg->buffer].name;
	}
	return name;
}

static void read_record(struct journal_record record, const struct vector *vector,
			const struct kernel_files *files, struct findings *findings)
{
	struct findings one = {0};
	const struct violation_record *head =
		catch_up() ? finding_record_read(&one, simulator.symbols, simulator.journal, record,
						 files)
			   : NULL;

	if (!head) {
		findings_append(
			findings, RULE_MACHINE,
			"the simulator found something, but the layer's journal cannot be read");
		return;
	}

	const char *buffer = name_buffer(vector, one.items->kernel, head->kernel_argument);

	if (buffer && !text_equal(buffer, one.items->subject)) {
		text_replace(&one.items->detail, "the vector gives buffer %s as argument %jd\n",
			     buffer, (intmax_t)head->kernel_argument);
		text_replace(&one.items->subject, "%s", buffer);
	}
	findings_merge(findings, &one);
}

static void take_findings(struct session *session, const struct vector *vector,
			  struct findings *findings)
{
	pthread_mutex_lock(&simulator.records_lock);

	struct journal_record *records = session->records;
	size_t count = session->n_records;

	session->records = NULL;
	session->n_records = 0;
	pthread_mutex_unlock(&simulator.records_lock);
	if (!count)
		return;

	struct kernel_files files = {list_files(vector), simulator.home};

	pthread_mutex_lock(&simulator.reader_lock);
	for (size_t i = 0; i < count; i++) {
		read_record(records[i], vector, &files, findings);
		free((void *)records[i].data);
	}
	pthread_mutex_unlock(&simulator.reader_lock);
	free((void *)files.paths);
	free(records);
}

struct sim_counts simulation_end(const struct vector *vector, struct findings *findings)
{
	struct findings found = {0};

	if (!own)
		return (struct sim_counts){0};
	simulator.layer->simulator->end(&own->shared);
	take_findings(own, vector, &found);
	if (!vector || !vector->job)
		take_findings(&simulator.others, NULL, &found);
	for (size_t i = 0; i < found.count; i++)
		found.items[i].count = 1; /* runs, not pairs of sites */
	findings_merge(findings, &found);

	struct sim_counts counts = own->shared.counts;

	free(own->unwritten.items);
	free(own->checked.items);
	free(own);
	own = NULL;
	return counts;
}
