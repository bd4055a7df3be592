/*
 * The target is spir64, which keeps address spaces apart and passes every value as it is. The
 * macros, the language and the search for headers are PoCL's. Clang declares only the built-ins
 * that the source names, which takes a fraction of the time of PoCL's headers.
 */
#include "config.h"

#include "testbench/sim/compiler/front-end.h"

#include "testbench/sim/compiler/counters.h"
#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/module.h"
#include "util/digest.h"
#include "util/plain-file.h"

#include <inttypes.h>
#include <jansson.h>
#include <llvm-c/BitWriter.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

#define MAX_HEADER_BYTES (64 << 20)

/* Only clang 17 and later have types of their own for images and the like. */
#define HAS_TARGET_TYPES (LLVM_VERSION_MAJOR >= 17)

static const char usual_extensions[] =
	"cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
	"cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
	"cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics "
	"cl_khr_int64_extended_atomics cl_khr_3d_image_writes cl_khr_fp64";

static const char usual_features[] =
	"__opencl_c_images __opencl_c_read_write_images __opencl_c_atomic_order_acq_rel "
	"__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device __opencl_c_int64";

/* What the simulator has, whether or not the device does. */
static const char added_extensions[] =
	"cl_khr_subgroups cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative "
	"__opencl_c_subgroups __opencl_c_work_group_collective_functions "
	"__opencl_c_atomic_scope_all_devices __opencl_c_program_scope_global_variables "
	"__opencl_c_generic_address_space";

static const char *const fixed_arguments[] = {
	SIM_CLANG,
	"-cc1",
	"-triple",
	"spir64-unknown-unknown",
	"-x",
	"cl",
	HAS_TARGET_TYPES ? "-emit-llvm" : "-emit-llvm-bc",
	"-o",
	"-",
	"-disable-free",
	"-disable-llvm-verifier",
	"-w",
	"-ferror-limit",
	"1",
	"-fno-caret-diagnostics",
	/* -O1 brings lifetime markers, and debug info for variables that nothing uses. */
	"-O1",
	"-disable-llvm-passes",
	"-relaxed-aliasing",
	"-no-enable-noundef-analysis",
	"-fno-builtin",
	"-fno-finite-loops",
	"-fno-elide-constructors", /* a struct that is returned keeps its own name */
	"-femit-all-decls",	   /* a function that nothing calls is code that was not reached */
	"-fblocks",
	"-fforce-enable-int128",
	"-cl-kernel-arg-info",
	"-debug-info-kind=standalone",
	"-dwarf-version=4",
	"-debugger-tuning=gdb",
	"-fdebug-compilation-dir=.",
	"-internal-isystem",
	SIM_CLANG_HEADERS,
	"-finclude-default-header",
	"-U__SPIR__",
	"-U__SPIR",
	"-U__SPIR64__",
	"-U__SPIR64",
	"-Dinline=",
	"-Dcl_khr_int64",
	"-DPOCL_DEVICE_ADDRESS_BITS=64",
	"-D__ENDIAN_LITTLE__=1",
	"-D__IMAGE_SUPPORT__=1",
};

/* The other options that a device takes change nothing that the simulator wants changed. */
static const char *const passed_options[] = {
	"-cl-single-precision-constant", "-cl-mad-enable",	 "-cl-no-signed-zeros",
	"-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-fast-relaxed-math",
};

/* Where PoCL's headers differ from clang's. */
static const char prelude[] = "#undef FP_ILOGB0\n"
			      "#undef FP_ILOGBNAN\n"
			      "#define FP_ILOGB0 INT_MIN\n"
			      "#define FP_ILOGBNAN INT_MAX\n";

struct command {
	char **argv;
	size_t count;
	bool has_features; /* the language is OpenCL C 3.0 or later */
};

static void add(struct command *command, const char *argument)
{
	*PUSH(command->argv, command->count) = xstrdup(argument);
}

static void add_pair(struct command *command, const char *option, const char *value)
{
	add(command, option);
	add(command, value);
}

static void add_language(struct command *command, const char *chosen, unsigned int version)
{
	if (chosen && strlen(chosen) == strlen("CL1.2"))
		version = (unsigned int)(chosen[2] - '0') * 100 +
			  (unsigned int)(chosen[4] - '0') * 10;
	if (version == 210 || version == 220) /* these have no language of their own */
		version = 200;
	add(command, text_format("-cl-std=CL%u.%u", version / 100, version / 10 % 10));
	add(command, text_format("-D__OPENCL_C_VERSION__=%u", version));
	command->has_features = version >= 300;
}

static void add_options(struct command *command, const struct message *request,
			const struct message_dialect *dialect)
{
	const char *language = NULL;

	for (struct field field = {0}; message_next(request, &field);) {
		const char *word = field.data;

		if (field.tag == FIELD_FOLDER)
			add_pair(command, "-I", word);
		if (field.tag != FIELD_OPTION)
			continue;
		if ((text_starts_with(word, "-D") || text_starts_with(word, "-U")) && word[2]) {
			add(command, word);
		} else if (text_starts_with(word, "-cl-std=")) {
			language = strchr(word, '=') + 1;
		} else if (strcmp(word, "-cl-denorms-are-zero") == 0) {
			add(command, "-fdenormal-fp-math=positive-zero");
		}
		for (size_t i = 0; i < ARRAY_SIZE(passed_options); i++)
			if (strcmp(word, passed_options[i]) == 0)
				add(command, word);
	}
	add_language(command, language, dialect->c_version);
	add(command, text_format("-D__OPENCL_VERSION__=%u", dialect->version));
	add(command,
	    text_format("-DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE=%zu", dialect->max_variable_size));
}

static void add_extensions(struct command *command, const char *extensions)
{
	char *rest = xstrdup(extensions), *enabled = xstrdup("-cl-ext=-all");

	for (const char *name; (name = strsep(&rest, " "));) {
		if (!*name || (!command->has_features && text_starts_with(name, "__opencl_c_")))
			continue;
		add(command, text_format("-D%s=1", name));
		text_append(&enabled, ",+%s", name);
	}
	add(command, enabled);
}

static void add_virtual_file(json_t *files, struct message *unit, const char *path,
			     const struct field *text)
{
	char *real_path = job_make_file(text->data, text->size, NULL);
	json_t *file = json_pack("{s:s, s:s, s:s}", "type", "file", "name", path,
				 "external-contents", real_path);

	if (json_array_append_new(files, file) < 0)
		job_fail("the name of a header is not UTF-8");
	message_add_text(unit, FIELD_FILE_NAME, path);
	message_add(unit, FIELD_FILE_TEXT, text->data, text->size);
}

/* Clang sees the source and the given headers through an overlay, so nothing is written to disk. */
static void add_texts(struct command *command, struct message *unit, const struct message *request)
{
	struct field source = message_find(request, FIELD_SOURCE), field = {0};
	uint64_t digest = digest_bytes(0, source.data, source.size);
	char *folder = text_format(VIRTUAL_FOLDER "%016" PRIx64, digest), *path = NULL;
	json_t *files = json_array();

	add(command, text_format("%s.cl", folder));
	add_virtual_file(files, unit, command->argv[command->count - 1], &source);
	while (message_next(request, &field)) {
		if (field.tag == FIELD_HEADER_NAME)
			path = text_format("%s/%s", folder, field.data);
		else if (field.tag == FIELD_HEADER_TEXT && path)
			add_virtual_file(files, unit, path, &field);
	}
	if (path)
		add_pair(command, "-I", folder);

	char *overlay = must(json_dumps(
		json_pack("{s:i, s:b, s:o}", "version", 0, "use-external-names", 0, "roots", files),
		0));

	add_pair(command, "-ivfsoverlay", job_make_file(overlay, strlen(overlay), NULL));
}

/* @p list has a path on each line, escaped as in a C string. */
static void add_included_files(struct message *unit, char *list)
{
	json_t *seen = json_object();

	for (char *path; (path = strsep(&list, "\n"));) {
		size_t size = 0;
		char *to = path;

		for (const char *from = path; *from; from++)
			*to++ = *(*from == '\\' && from[1] ? ++from : from);
		*to = '\0';
		if (text_starts_with(path, SIM_CLANG_HEADERS) ||
		    text_starts_with(path, "/proc/self/") || json_object_get(seen, path))
			continue;
		json_object_set_new_nocheck(seen, path, json_true());

		char *text = plain_file_read(path, MAX_HEADER_BYTES, &size);

		if (text) {
			message_add_text(unit, FIELD_FILE_NAME, path);
			message_add(unit, FIELD_FILE_TEXT, text, size);
		}
		free(text);
	}
}

/* LLVM cannot change a value's type, so this is done in the text. */
static void add_code_with_pointer_types(struct message *unit, char *code)
{
	static const char start[] = "target(\"spirv.";
	char *to = code;

	for (const char *from = code; *from;) {
		if (!text_starts_with(from, start)) {
			*to++ = *from++;
			continue;
		}

		const char *name = from + strlen(start);
		const char *type = text_starts_with(name, "Image")     ? "ptr addrspace(1)"
				   : text_starts_with(name, "Sampler") ? "ptr addrspace(2)"
								       : "ptr";

		from = strchrnul(from, ')');
		from += *from != '\0';
		to = mempcpy(to, type, strlen(type));
	}
	*to = '\0';

	LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module_parse(code));

	message_add(unit, FIELD_BITCODE, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
}

/* @return NULL, or clang's complaint */
static char *run_clang(const struct command *base, const char *extensions, bool declares_all,
		       struct message *unit)
{
	struct command command = {.has_features = base->has_features};
	int output, includes;

	for (size_t i = 0; i < base->count; i++)
		add(&command, base->argv[i]);
	if (!declares_all)
		add(&command, "-fdeclare-opencl-builtins");
	add_extensions(&command, extensions);
	add_pair(&command, "-header-include-file", job_make_file("", 0, &includes));
	add(&command, NULL);
	free(job_make_file("", 0, &output));

	char *complaint = job_run_tool(command.argv, output);

	if (complaint)
		return complaint;

	struct message code = job_read_file(output);

	add_included_files(unit, job_read_file(includes).data);
	if (HAS_TARGET_TYPES)
		add_code_with_pointer_types(unit, code.data);
	else
		message_add(unit, FIELD_BITCODE, code.data, code.size);
	counters_add_map(unit);
	return NULL;
}

static _Noreturn void fail_with(const char *complaint)
{
	const char *place;

	while (text_starts_with(complaint, "In file included from") && strchr(complaint, '\n'))
		complaint = strchr(complaint, '\n') + 1;
	place = text_starts_with(complaint, VIRTUAL_FOLDER) ? complaint + strlen(VIRTUAL_FOLDER)
							    : NULL;
	if (place)
		place += strcspn(place, "/:");
	if (place && *place)
		job_fail("clang cannot compile it: %s%s", *place == ':' ? "line " : "", place + 1);
	job_fail("clang cannot compile it: %s", complaint);
}

/* OpenCL C 3.0 needs features too, and clang insists on two of them with their extensions. */
static const char *add_features(const char *extensions)
{
	if (strstr(extensions, "__opencl_c_images"))
		return extensions;
	return text_format(
		"%s %s %s %s", extensions, usual_features,
		strstr(extensions, "cl_khr_fp64") ? "__opencl_c_fp64" : "",
		strstr(extensions, "cl_khr_3d_image_writes") ? "__opencl_c_3d_image_writes" : "");
}

struct message front_end_compile(const struct message *request)
{
	struct message_dialect dialect = {.version = 300, .c_version = 300};
	struct field given = message_find(request, FIELD_DIALECT);
	const char *extensions =
		add_features(message_find(request, FIELD_EXTENSIONS).data ?: usual_extensions);
	char *all = text_format("%s %s", extensions, added_extensions);
	struct command command = {0};
	struct message unit = {0};

	if (given.size == sizeof(dialect))
		memcpy(&dialect, given.data, sizeof(dialect));
	for (size_t i = 0; i < ARRAY_SIZE(fixed_arguments); i++)
		add(&command, fixed_arguments[i]);
	add_pair(&command, "-include", job_make_file(prelude, strlen(prelude), NULL));
	add_texts(&command, &unit, request);
	add_options(&command, request, &dialect);

	/*
	 * The device's own extensions come first, so that each #if goes as it does there. A few
	 * built-ins are declared only in clang's whole header.
	 */
	if (!run_clang(&command, extensions, false, &unit))
		return unit;

	char *complaint = run_clang(&command, all, false, &unit);

	if (complaint && run_clang(&command, extensions, true, &unit))
		fail_with(complaint);
	return unit;
}
