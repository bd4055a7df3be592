#include "config.h"

#include "testbench/commands/capture/raw-bytes.h"

#include "util/file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum byte_state {
	BYTE_UNTRIED,
	BYTE_NEEDED,
	BYTE_UNUSED,
};

struct raw_byte {
	uint32_t step, arg, offset;
	uint16_t value; /* as captured */
	uint16_t state;
};

struct byte_list {
	struct raw_byte *items;
	size_t count;
};

/* Those that are zero already give nothing away. */
static struct byte_list find_bytes(const struct captured *steps)
{
	struct byte_list list = {0};

	for (uint32_t i = 0; i < steps->count; i++) {
		for (uint32_t k = 0; k < steps->steps[i]->record.n_args; k++) {
			const struct captured_arg *arg = &steps->steps[i]->args[k];
			const unsigned char *value = arg->value;

			for (uint32_t at = 0; arg->is_raw && at < arg->record.size; at++) {
				if (value[at])
					*PUSH(list.items, list.count) = (struct raw_byte){
						i, k, at, value[at], BYTE_UNTRIED};
			}
		}
	}
	return list;
}

/* It has no items after a failure. */
static struct byte_list read_list(const char *vector_path)
{
	char *path = text_format("%s.bytes", vector_path);
	size_t size = 0;
	void *items = file_read(path, SSIZE_MAX, &size);

	free(path);
	return (struct byte_list){items, items ? size / sizeof(struct raw_byte) : 0};
}

static bool write_list(const char *vector_path, struct byte_list list)
{
	char *path = text_format("%s.bytes", vector_path);
	int rc = file_write(path, list.items, list.count * sizeof(*list.items));

	free(path);
	return rc == 0;
}

bool raw_bytes_list(struct workspace *workspace, const struct candidate *candidate)
{
	struct byte_list list = find_bytes(&candidate->steps);
	bool is_written = list.count && write_list(candidate->staged, list);

	if (list.count && !is_written)
		workspace_fail(workspace, workspace->output);
	free(list.items);
	return is_written;
}

size_t raw_bytes_count_untried(const struct candidate *candidate)
{
	struct byte_list list = read_list(candidate->staged);
	size_t count = 0;

	for (size_t i = 0; i < list.count; i++)
		count += list.items[i].state == BYTE_UNTRIED;
	free(list.items);
	return count;
}

void raw_bytes_set_cleared(struct workspace *workspace, struct candidate *candidate, bool cleared)
{
	struct byte_list list = read_list(candidate->staged);

	if (!list.items)
		workspace_fail(workspace, workspace->output);
	for (size_t i = 0; i < list.count; i++) {
		const struct raw_byte *byte = &list.items[i];
		unsigned char *value = candidate->steps.steps[byte->step]->args[byte->arg].value;

		value[byte->offset] =
			cleared && byte->state == BYTE_UNUSED ? 0 : (unsigned char)byte->value;
	}
	candidate->raw_bytes_cleared = cleared && list.items;
	free(list.items);
}

void raw_bytes_warn(struct candidate *candidate)
{
	struct byte_list list = find_bytes(&candidate->steps);

	if (list.count && !candidate->raw_bytes_cleared)
		findings_append(
			&candidate->findings, RULE_UNKNOWN_PADDING,
			"the layout of argument %u of %s is not known, so any padding in it is stored, and may hold other memory of the program",
			list.items[0].arg, candidate->steps.steps[list.items[0].step]->name)
			->hint = xstrdup(
			"check its `bytes` before you share the vector; clrig clears them only in one that it confirms");
	free(list.items);
}

/* In the worker's own copy of the vector, which no other thread is running. */
static void set_byte(const struct vector *vector, const struct raw_byte *byte, bool is_zero)
{
	for (size_t i = 0; i < vector->n_steps; i++) {
		if (vector->steps[i].position != byte->step + 1)
			continue;

		const struct clrig_arg *arg =
			&clrig_job_get_step(vector->job, i)->launch.args[byte->arg];

		((unsigned char *)arg->value)[byte->offset] =
			is_zero ? 0 : (unsigned char)byte->value;
	}
}

/* The byte is listed as needed during its run, and so stays if the worker dies. */
static bool try_byte(const struct fixture *fixture, struct byte_list list, size_t index)
{
	const struct vector *vector = fixture_get_vector(fixture);
	struct findings findings = {0};

	list.items[index].state = BYTE_NEEDED;
	if (!write_list(vector->file, list))
		return false;
	for (size_t i = 0; i < list.count; i++)
		set_byte(vector, &list.items[i], i == index || list.items[i].state == BYTE_UNUSED);
	fixture_check(fixture, NULL, index, NULL, &findings);
	if (!findings_have_error(&findings))
		list.items[index].state = BYTE_UNUSED;
	findings_clear(&findings);
	return write_list(vector->file, list);
}

void raw_bytes_try_next(struct task_run *task_run)
{
	const char *path = fixture_get_vector(task_run->fixture)->file;
	struct byte_list list = read_list(path);
	size_t next = 0;

	while (next < list.count && list.items[next].state != BYTE_UNTRIED)
		next++;
	if (!list.items || (next < list.count && !try_byte(task_run->fixture, list, next)))
		task_run->machine_trouble = text_format("%s.bytes: %s", path, strerror(errno));
	free(list.items);
}
