#include "config.h"

#include "testbench/vector/requires.h"

#include "testbench/protocol/sim-control.h"
#include "testbench/vector/device-info.h"
#include "testbench/vector/keyword.h"
#include "util/json.h"
#include "util/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static bool has_word(const char *words, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = words; length && (at = strstr(at, word)); at++)
		if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
			return true;
	return false;
}

/* Takes @p offered. */
static char *check_extensions(const json_t *wanted, const char *owner, char *offered)
{
	size_t count = json_is_array(wanted) ? json_array_size(wanted) : 1;
	char *reason = NULL;

	for (size_t i = 0; i < count && !reason; i++) {
		const char *name = json_string_value(
			json_is_array(wanted) ? json_array_get(wanted, i) : wanted);

		if (name && !has_word(offered, name))
			reason = text_format("the %s lacks %s", owner, name);
	}
	free(offered);
	return reason;
}

/* Reads "1.2" or "2" at the start of @p text. @return the version, or -1 */
static int scan_version(const char *text, char **end)
{
	long major, minor = 0;

	if (strspn(text, DIGITS) != 1)
		return -1;
	major = strtol(text, end, 10);
	if (**end == '.' && strspn(*end + 1, DIGITS) == 1)
		minor = strtol(*end + 1, end, 10);
	return (int)(10 * major + minor);
}

int version_parse(const char *text)
{
	char *end;
	int version = scan_version(text, &end);

	return version < 0 || *end ? -1 : version;
}

static int device_version(const struct clrig_device *device, cl_device_info query)
{
	char *text = device_text(device, query), *end;
	int version = scan_version(text + strcspn(text, DIGITS), &end);

	free(text);
	return version;
}

/* An OpenCL 3.0 device that lacks parts of OpenCL C 2.0 reports 1.2, and lists 3.0 separately. */
static bool lists_c_version(const struct clrig_device *device, int wanted)
{
	size_t size;
	cl_name_version *all = device_query(device, CL_DEVICE_OPENCL_C_ALL_VERSIONS, &size);
	bool listed = false;

	for (size_t i = 0; i < size / sizeof(*all); i++)
		listed |= (int)(10 * CL_VERSION_MAJOR(all[i].version) +
				CL_VERSION_MINOR(all[i].version)) == wanted;
	free(all);
	return listed;
}

static char *check_version(const struct clrig_device *device, cl_device_info query,
			   const json_t *wanted)
{
	const char *min =
		json_string_value(json_is_object(wanted) ? json_object_get(wanted, "min") : wanted);
	const char *max = json_get_text(wanted, "max");
	bool is_c = query == CL_DEVICE_OPENCL_C_VERSION;
	const char *what = is_c ? "OpenCL C" : "OpenCL";
	int version = device_version(device, query);

	if (min && version < version_parse(min) &&
	    !(is_c && lists_c_version(device, version_parse(min))))
		return text_format("needs %s %s, but the device has %d.%d", what, min, version / 10,
				   version % 10);
	if (max && version > version_parse(max))
		return text_format("needs %s %s at most, but the device has %d.%d", what, max,
				   version / 10, version % 10);
	return NULL;
}

static char *check_name(const struct clrig_device *device, const char *key, const char *pattern)
{
	bool is_device = text_starts_with(key, "device");
	const char *name =
		is_device ? clrig_device_get_name(device) : clrig_device_get_platform_name(device);
	bool matches;

	if (text_ends_with(key, "_regex"))
		matches = text_matches(name, pattern, 0);
	else
		matches = is_device ? device_matches(device, pattern)
				    : platform_matches(device, pattern);
	return matches ? NULL
		       : text_format("needs a %s that matches '%s', not %s",
				     is_device ? "device" : "platform", pattern, name);
}

static char *check_limit(const struct clrig_device *device, cl_device_info query, uint64_t least)
{
	uint64_t value = device_number(device, query);

	if (value >= least)
		return NULL;
	return text_format("needs a %s of %" PRIu64 ", but the device has %" PRIu64,
			   keyword_name(keywords_limit, query), least, value);
}

static char *check_item_sizes(const struct clrig_device *device, const json_t *wanted)
{
	size_t size;
	size_t *sizes = device_query(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, &size);
	char *reason = NULL;

	for (size_t i = 0; i < json_array_size(wanted) && !reason; i++) {
		size_t least = (size_t)json_integer_value(json_array_get(wanted, i));
		size_t value = i < size / sizeof(*sizes) ? sizes[i] : 0;

		if (value < least)
			reason = text_format(
				"needs %zu work-items in dimension %zu of a group, but the device has %zu",
				least, i, value);
	}
	free(sizes);
	return reason;
}

static char *check_image_support(const struct clrig_device *device)
{
	return device_number(device, CL_DEVICE_IMAGE_SUPPORT) ? NULL
							      : xstrdup("the device has no images");
}

static char *check_svm(const struct clrig_device *device)
{
	if (device_number(device, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)
		return NULL;
	return xstrdup("the device has no shared virtual memory");
}

static char *check_requirement(const struct clrig_device *device, const char *key,
			       const json_t *value)
{
	unsigned int query;

	if (strcmp(key, "extensions") == 0)
		return check_extensions(value, "device", device_extensions(device));
	if (strcmp(key, "platform_extensions") == 0)
		return check_extensions(value, "platform", platform_extensions(device));
	if (strcmp(key, "opencl") == 0)
		return check_version(device, CL_DEVICE_VERSION, value);
	if (strcmp(key, "opencl_c") == 0)
		return check_version(device, CL_DEVICE_OPENCL_C_VERSION, value);
	if (strcmp(key, "max_work_item_sizes") == 0)
		return check_item_sizes(device, value);
	if (strcmp(key, "images") == 0)
		return json_is_true(value) ? check_image_support(device) : NULL;
	if (strcmp(key, "svm") == 0)
		return json_is_true(value) ? check_svm(device) : NULL;
	if (has_word("device device_regex platform platform_regex", key) && json_is_string(value))
		return check_name(device, key, json_string_value(value));
	if (keyword_find(keywords_limit, key, &query) && json_is_integer(value))
		return check_limit(device, query, (uint64_t)json_integer_value(value));
	return text_format("the requirement '%s' is not understood", key);
}

static bool has_format(const struct clrig_device *device, const struct clrig_buffer *buffer)
{
	static const cl_mem_flags flags[] = {
		[CLRIG_ACCESS_READ_WRITE] = CL_MEM_READ_WRITE,
		[CLRIG_ACCESS_READ] = CL_MEM_READ_ONLY,
		[CLRIG_ACCESS_WRITE] = CL_MEM_WRITE_ONLY,
	};
	cl_context context = clrig_device_get_context(device);
	const struct clrig_image *image = &buffer->image;
	cl_image_format *formats;
	bool found = false;
	cl_uint count;

	if (clGetSupportedImageFormats(context, flags[buffer->access], image->type, 0, NULL,
				       &count) != CL_SUCCESS)
		return false;
	formats = xcalloc(count, sizeof(*formats));
	if (clGetSupportedImageFormats(context, flags[buffer->access], image->type, count, formats,
				       NULL) != CL_SUCCESS)
		count = 0;
	for (cl_uint i = 0; i < count; i++)
		found |= memcmp(&formats[i], &image->format, sizeof(*formats)) == 0;
	free(formats);
	return found;
}

static char *check_view(const struct clrig_device *device, size_t offset)
{
	uint64_t alignment = device_number(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT;

	if (!alignment || offset % alignment == 0)
		return NULL;
	return text_format("a view starts at byte %zu, but the device needs a multiple of %" PRIu64,
			   offset, alignment);
}

/* A vector that expects the device's refusal, as @p status, runs so as to see it. */
static char *check_buffer(const struct clrig_device *device, const struct clrig_buffer *buffer,
			  int status)
{
	const struct clrig_image *image = &buffer->image;
	char *reason;

	if (buffer->kind == CLRIG_BUFFER_SVM)
		return check_svm(device);
	if (buffer->kind == CLRIG_BUFFER_VIEW && status != CL_MISALIGNED_SUB_BUFFER_OFFSET)
		return check_view(device, buffer->offset);
	if (buffer->kind != CLRIG_BUFFER_IMAGE)
		return NULL;
	reason = check_image_support(device);
	if (reason || status == CL_IMAGE_FORMAT_NOT_SUPPORTED || has_format(device, buffer))
		return reason;
	return text_format(
		"the device has no %s images of %s %s",
		keyword_describe(keywords_image_type, image->type),
		keyword_describe(keywords_image_order, image->format.image_channel_order),
		keyword_describe(keywords_image_channel, image->format.image_channel_data_type));
}

static bool uses_sampler(const struct clrig_step *step)
{
	for (size_t i = 0; step->kind == CLRIG_STEP_LAUNCH && i < step->launch.n_args; i++)
		if (step->launch.args[i].kind == CLRIG_ARG_SAMPLER)
			return true;
	return false;
}

static char *check_spirv(const struct clrig_device *device)
{
	char *languages = device_text(device, CL_DEVICE_IL_VERSION);
	char *reason =
		strstr(languages, "SPIR-V") ? NULL : xstrdup("the device does not take SPIR-V");

	free(languages);
	return reason;
}

static char *check_job(const struct clrig_device *device, const struct clrig_job *job, int status)
{
	char *reason = NULL;

	for (size_t i = 0; !reason && i < clrig_job_count_buffers(job); i++)
		reason = check_buffer(device, clrig_job_get_buffer(job, i), status);
	for (size_t i = 0; !reason && i < clrig_job_count_steps(job); i++)
		if (uses_sampler(clrig_job_get_step(job, i)))
			reason = check_image_support(device);
	return reason;
}

char *requires_unmet(const struct vector *vector, const struct clrig_device *device, bool is_sim)
{
	char *reason = NULL;
	const char *key;
	json_t *value;

	json_object_foreach(vector->requires, key, value) {
		if (is_sim && text_equal(key, "device") &&
		    text_equal(json_string_value(value), SIM_DEVICE_NAME))
			continue;
		reason = check_requirement(device, key, value);
		if (reason)
			return reason;
	}
	if (vector->program.blob_is_spirv)
		reason = check_spirv(device);
	return reason || !vector->job ? reason : check_job(device, vector->job, vector->status);
}
