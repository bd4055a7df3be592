#include "config.h"

#include "testbench/layer/simulate/kernel-findings.h"

#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/simulate/written-bytes.h"
#include "util/digest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LABEL_SIZE 160
#define HINT_SIZE 512
#define MAX_RECENT 256
#define MAX_UNCHECKED 64

/* What the journal already has. The first of each has the number 1. */
struct known {
	uint64_t *digests;
	size_t count;
};

static struct known known_sources, known_stacks, known_unchecked;

/* What the host made of one argument. */
struct host_argument {
	struct side side; /* where its memory object was created, or else where it was set */
	const char *noun; /* of its memory object; or NULL */
	size_t origin, size;
	struct upload upload;
};

/* The latest launch of a kernel. */
static struct recent {
	char *name;
	struct simulated_program *program;
	struct side side;
	struct host_argument *arguments;
	size_t n_arguments;
	uint64_t serial;
} recent[MAX_RECENT];

void kernel_findings_forked(void)
{
	known_sources.count = known_stacks.count = known_unchecked.count = 0;
}

static uint32_t number_of(struct known *known, uint64_t digest, bool *is_new)
{
	size_t i = 0;

	while (i < known->count && known->digests[i] != digest)
		i++;
	*is_new = i == known->count;
	if (*is_new)
		*LAYER_PUSH(known->digests, known->count) = digest;
	return (uint32_t)i + 1;
}

static struct iovec part_of(const char *text)
{
	text = text ?: "";
	return (struct iovec){(char *)text, strlen(text) + 1};
}

void kernel_findings_note_unchecked(const char *kernel, const char *cause)
{
	bool is_new = false;

	if (known_unchecked.count < MAX_UNCHECKED)
		number_of(&known_unchecked, digest_text(digest_text(0, kernel), cause), &is_new);
	if (is_new)
		journal_write_parts(JOURNAL_UNCHECKED_KERNEL,
				    (struct iovec[]){part_of(kernel), part_of(cause)}, 2);
}

static struct host_argument describe_argument(const struct arg *arg)
{
	const struct object *object = arg->object;
	const struct mem *mem = (const struct mem *)object;

	if (!object || (object->kind != OBJECT_MEM && object->kind != OBJECT_SVM))
		return (struct host_argument){{NULL, arg->thread, arg->stack}, .size = arg->size};
	return (struct host_argument){side_of_creation(object), object_noun(object), mem->origin,
				      mem->size, written_bytes_get_upload(mem)};
}

/* The kernel's own, or else the one that has gone unused the longest. */
static struct recent *place_for(const struct kernel *kernel)
{
	uint64_t digest = simulated_kernel_of(kernel)->program->digest;
	struct recent *oldest = recent;

	for (struct recent *entry = recent; entry < recent + MAX_RECENT; entry++) {
		if (!entry->name ||
		    (entry->program->digest == digest && strcmp(entry->name, kernel->name) == 0))
			return entry;
		oldest = entry->serial < oldest->serial ? entry : oldest;
	}
	return oldest;
}

void kernel_findings_note_launch(const struct command *command)
{
	const struct kernel *kernel = command->launch.kernel;
	struct recent *entry = place_for(kernel), former = *entry;

	*entry = (struct recent){
		.name = layer_copy_text(kernel->name),
		.program = simulated_program_pin(simulated_kernel_of(kernel)->program),
		.side = side_of_command(command),
		.arguments = layer_alloc(kernel->n_args * sizeof(*entry->arguments)),
		.n_arguments = kernel->n_args,
		.serial = command->serial,
	};
	for (cl_uint i = 0; i < kernel->n_args; i++)
		entry->arguments[i] = describe_argument(command->launch.args[i]);
	simulated_program_unpin(former.program);
	free(former.arguments);
	free(former.name);
}

/* Sources and stacks. */

static bool has_line(const char *text, const struct sim_frame *frame)
{
	for (unsigned int line = 1; text && line < frame->line; line++)
		text = strchr(text, '\n') ? strchr(text, '\n') + 1 : NULL;
	return text && memmem(text, strcspn(text, "\n"), frame->text, strlen(frame->text));
}

/* The text that a frame's line counts in, unless that is a file which the compiler read. */
static const struct recipe_text *find_text(const struct recipe *recipe,
					   const struct sim_frame *frame, bool must_have_line)
{
	for (size_t i = 0; i < recipe->count; i++) {
		const struct recipe_text *text = &recipe->texts[i];
		bool is_named = recipe_text_is_header(text)
					? *frame->file && strcmp(basename(frame->file),
								 basename(text->label)) == 0
					: !*frame->file;

		if (is_named && (!must_have_line || has_line(text->text, frame)))
			return text;
	}
	return NULL;
}

static uint32_t write_source(const struct recipe *recipe, const struct sim_frame *frame)
{
	const struct recipe_text *text =
		find_text(recipe, frame, true) ?: find_text(recipe, frame, false);
	const struct recipe_text *last = recipe->count ? &recipe->texts[recipe->count - 1] : NULL;
	struct kernel_source_record record = {text ? text->stack : last ? last->stack : 0};
	struct iovec parts[] = {{&record, sizeof(record)},
				part_of(last ? last->directory : NULL),
				part_of(text ? text->text : NULL)};
	bool is_new;
	uint32_t number = number_of(
		&known_sources, digest_text(digest_text(0, parts[1].iov_base), parts[2].iov_base),
		&is_new);

	if (is_new)
		journal_write_parts(JOURNAL_KERNEL_SOURCE, parts, COUNT_OF(parts));
	return number;
}

static void append(struct iovec *bytes, struct iovec more)
{
	bytes->iov_base = layer_resize(bytes->iov_base, bytes->iov_len + more.iov_len);
	memcpy((char *)bytes->iov_base + bytes->iov_len, more.iov_base, more.iov_len);
	bytes->iov_len += more.iov_len;
}

uint32_t kernel_findings_write_stack(const struct recipe *recipe, const struct sim_side *side)
{
	struct iovec bytes = {0};
	bool is_new;

	for (size_t i = 0; i < side->n_frames; i++) {
		const struct sim_frame *frame = &side->frames[i];
		struct kernel_frame_record record = {write_source(recipe, frame), frame->line};

		append(&bytes, (struct iovec){&record, sizeof(record)});
		append(&bytes, part_of(frame->function));
		append(&bytes, part_of(frame->file));
		append(&bytes, part_of(frame->text));
	}

	uint32_t number =
		number_of(&known_stacks, digest_bytes(0, bytes.iov_base, bytes.iov_len), &is_new);

	if (is_new)
		journal_write_parts(JOURNAL_KERNEL_STACK, &bytes, 1);
	free(bytes.iov_base);
	return number | KERNEL_STACK_BIT;
}

/* A violation in the making. */
struct draft {
	struct violation violation;
	size_t n_sides;
	char labels[VIOLATION_MAX_SIDES][LABEL_SIZE];
	char hint[HINT_SIZE];
};

/* @return room for its label */
static char *add_side(struct draft *draft, uint32_t thread, uint32_t stack)
{
	char *label = draft->labels[draft->n_sides];

	draft->violation.sides[draft->n_sides++] = (struct side){label, thread, stack};
	return label;
}

static void add_kernel_side(struct draft *draft, const struct recipe *recipe,
			    const struct sim_side *side)
{
	char *label = add_side(draft, 0, kernel_findings_write_stack(recipe, side));
	const size_t *id = side->global_id;

	if (!side->has_item)
		snprintf(label, LABEL_SIZE, "%s", side->label);
	else if (!id[1] && !id[2])
		snprintf(label, LABEL_SIZE, "%s, by work-item %zu", side->label, id[0]);
	else
		snprintf(label, LABEL_SIZE, "%s, by work-item (%zu, %zu, %zu)", side->label, id[0],
			 id[1], id[2]);
}

static void add_upload(struct draft *draft, const struct host_argument *argument)
{
	const struct upload *upload = &argument->upload;
	size_t start = upload->start - argument->origin, end = upload->end - argument->origin;

	if (!upload->side.label || upload->start < argument->origin || end > argument->size ||
	    end - start == argument->size || start == end)
		return;
	snprintf(add_side(draft, upload->side.thread, upload->side.stack), LABEL_SIZE,
		 "bytes %zu to %zu written by %s", start, end - 1, upload->side.label);
	snprintf(
		draft->hint, HINT_SIZE,
		"the last transfer to this %s has only %zu of its %zu bytes; a transfer's size counts bytes, not elements",
		argument->noun, end - start, argument->size);
	draft->violation.hint = draft->hint;
}

/* The host decided the size, the flags and the contents of an argument, so it may be at fault. */
static void add_argument_sides(struct draft *draft, const struct host_argument *argument,
			       const struct sim_finding *finding)
{
	if (finding->rule != RULE_OUT_OF_BOUNDS && finding->rule != RULE_ARGUMENT_LAYOUT &&
	    finding->rule != RULE_ACCESS_FLAGS && !finding->never_written)
		return;
	if (finding->never_written && argument->noun)
		add_upload(draft, argument);

	char *label = add_side(draft, argument->side.thread, argument->side.stack);

	if (argument->noun)
		snprintf(label, LABEL_SIZE, "%s of %zu bytes created", argument->noun,
			 argument->size);
	else
		snprintf(label, LABEL_SIZE, "argument %d set, with %zu bytes", finding->argument,
			 argument->size);
}

/* Kernels of several programs may have one name. The newest that has the finding's line is taken.
 */
static const struct recent *find_launch(const struct sim_finding *finding)
{
	const struct recent *best = NULL;
	bool best_has_line = false;

	for (const struct recent *entry = recent; entry < recent + MAX_RECENT; entry++) {
		if (!entry->name || strcmp(entry->name, finding->kernel) != 0)
			continue;

		bool has = finding->n_sides &&
			   find_text(&entry->program->recipe, finding->sides[0].frames, true);

		if (!best || has > best_has_line ||
		    (has == best_has_line && entry->serial > best->serial)) {
			best = entry;
			best_has_line = has;
		}
	}
	return best;
}

static void add_host_sides(struct draft *draft, const struct command *command,
			   const struct recent *launch, const struct sim_finding *finding)
{
	if (launch && finding->argument >= 0 && (size_t)finding->argument < launch->n_arguments)
		add_argument_sides(draft, &launch->arguments[finding->argument], finding);
	if (launch)
		draft->violation.sides[draft->n_sides++] = side_labelled(launch->side, "launched");
	if (!command->launch.kernel)
		draft->violation.sides[draft->n_sides++] =
			side_labelled(side_of_command(command), "read by the host");
}

void kernel_findings_report(const struct command *command, const struct scope *scope,
			    const struct sim_finding *finding)
{
	static const struct recipe no_recipe;
	const struct kernel *kernel = command->launch.kernel;
	const struct recent *entry = kernel ? place_for(kernel) : find_launch(finding);
	const struct recent *launch = entry && entry->name ? entry : NULL;
	const struct sim_session *session = scope->session;
	bool is_error = finding->severity == SEVERITY_ERROR &&
			!(finding->is_time_limit && session && session->settings.warns_of_timeout);
	struct draft draft = {.violation = {
				      .rule = finding->rule,
				      .level = is_error ? LEVEL_ERROR : LEVEL_WARNING,
				      .hint = finding->hint,
				      .subject = finding->subject,
				      .kernel = finding->kernel,
				      .type = finding->type,
				      .kernel_argument = finding->argument,
				      .sink = session ? session->report : NULL,
				      .sink_context = session ? session->context : NULL,
			      }};

	for (size_t i = 0; i < finding->n_sides; i++)
		add_kernel_side(&draft, launch ? &launch->program->recipe : &no_recipe,
				&finding->sides[i]);
	if (!session || !session->omits_host) {
		add_host_sides(&draft, command, launch, finding);
		draft.violation.may_be_hosts = finding->never_written || finding->is_aliased;
	}
	violation_report(&draft.violation, "%s", finding->message);
}
