#include "config.h"

#include "testbench/vector/import/piglit-config.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/text-file.h"
#include "util/file.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_STANDARD 12 /* versions are written as ten times their number */

static const struct piglit_setting *find(const struct piglit_config *config, const char *key)
{
	return piglit_section_find(config->section, key);
}

static int check_only_program(struct piglit_script *script, const struct piglit_config *config,
			      int line)
{
	return config->program ? PIGLIT_FAIL(script, line, "a second program; a file has one") : 0;
}

static int read_program_file(struct piglit_script *script, struct piglit_config *config,
			     const char *key, bool is_binary)
{
	const struct piglit_setting *setting = find(config, key);

	if (!setting)
		return 0;
	if (check_only_program(script, config, setting->line) < 0)
		return -1;

	char *path = path_beside(script->path, setting->value), *cause = NULL;
	size_t *size = &config->program_size;

	config->is_binary = is_binary;
	config->program_path = path;
	config->program = is_binary ? regular_file_read(path, LIMIT_BUFFER, size, &cause)
				    : text_file_read(path, size, &cause);
	if (config->program && *size > 0)
		return 0;
	piglit_explain(script, setting->line, "%s: %s", path, cause ? cause : "it is empty");
	free(cause);
	return -1;
}

static int read_program_section(struct piglit_script *script, struct piglit_config *config,
				const struct piglit_section *section)
{
	if (check_only_program(script, config, section->line) < 0)
		return -1;

	/* With #line, the compiler's messages count lines as the file does. */
	config->is_binary = section->kind == PIGLIT_BINARY;
	config->program = config->is_binary
				  ? xstrdup(section->body)
				  : text_format("#line %d\n%s", section->line + 1, section->body);
	config->program_size = strlen(config->program);
	return 0;
}

static int read_program(struct piglit_script *script, struct piglit_config *config)
{
	if (script->source) {
		config->program = xstrdup(script->source);
		config->program_size = strlen(script->source);
		config->program_path = xstrdup(script->path);
	}
	if (read_program_file(script, config, "program_source_file", false) < 0 ||
	    read_program_file(script, config, "program_binary_file", true) < 0)
		return -1;
	for (size_t i = 0; i < script->n_sections; i++) {
		if (script->sections[i].body &&
		    read_program_section(script, config, &script->sections[i]) < 0)
			return -1;
	}
	if (!config->program)
		return PIGLIT_FAIL(script, config->section->line,
				   "no program: add program_source_file or [program source]");
	return 0;
}

static void require(struct piglit_config *config, const char *key, json_t *value)
{
	json_object_set_new(config->requirements, key, must(value));
}

/*
 * piglit always names the standard, since runtimes differ in their default, and a maximum lowers
 * it instead of skipping. There is no option for 1.0.
 */
static void choose_standard(struct piglit_config *config, size_t min, size_t max)
{
	size_t standard = min > USUAL_STANDARD ? min : USUAL_STANDARD;

	if (max != 0 && max < standard)
		standard = max;
	if (standard > 10 && !(config->options && strstr(config->options, "-cl-std")))
		text_append(&config->options, "%s-cl-std=CL%zu.%zu", config->options ? " " : "",
			    standard / 10, standard % 10);
}

static int read_versions(struct piglit_script *script, struct piglit_config *config)
{
	const struct piglit_setting *options = find(config, "build_options");
	const struct piglit_setting *max_setting = find(config, "clc_version_max");
	size_t min = 0, max = 0;

	if (piglit_read_sizes(script, find(config, "clc_version_min"), &min, 1) < 0 ||
	    piglit_read_sizes(script, max_setting, &max, 1) < 0)
		return -1;
	if (max != 0 && max < min)
		return PIGLIT_FAIL(script, max_setting->line,
				   "clc_version_max is below clc_version_min");
	if (min > 10)
		require(config, "opencl_c", json_sprintf("%zu.%zu", min / 10, min % 10));
	config->options = options ? xstrdup(options->value) : NULL;
	choose_standard(config, min, max);
	return 0;
}

static int require_match(struct piglit_script *script, struct piglit_config *config,
			 const char *key)
{
	const struct piglit_setting *setting = find(config, key);
	regex_t regex;

	if (!setting)
		return 0;
	if (regcomp(&regex, setting->value, REG_EXTENDED | REG_NOSUB) != 0)
		return PIGLIT_FAIL(script, setting->line, "'%.60s' is not a regular expression",
				   setting->value);
	regfree(&regex);
	require(config, key, json_string_nocheck(setting->value));
	return 0;
}

/* Adds each word of the setting @p key, after @p prefix, to the requirement @p list. */
static void require_each(struct piglit_config *config, const char *key, const char *list,
			 const char *prefix)
{
	const struct piglit_setting *setting = find(config, key);

	if (!setting)
		return;
	if (!json_object_get(config->requirements, list))
		require(config, list, json_array());

	char *words = xstrdup(setting->value), *rest = words;

	for (const char *word; *(word = piglit_take_word(&rest));) {
		char *name = text_format("%s%s", prefix, word);

		json_array_append_new(json_object_get(config->requirements, list),
				      must(json_string_nocheck(name)));
		free(name);
	}
	free(words);
}

static int read_requirements(struct piglit_script *script, struct piglit_config *config)
{
	bool images = false;

	if (require_match(script, config, "platform_regex") < 0 ||
	    require_match(script, config, "device_regex") < 0 ||
	    piglit_read_bool(script, find(config, "need_image_support"), &images) < 0)
		return -1;
	if (images)
		require(config, "images", json_true());
	require_each(config, "require_platform_extensions", "platform_extensions", "");
	require_each(config, "require_device_extensions", "extensions", "");
	require_each(config, "require_device_features", "extensions", "__opencl_c_");
	return 0;
}

int piglit_config_read(struct piglit_script *script, struct piglit_config *config)
{
	const struct piglit_section *section = script->sections;

	while (section->kind != PIGLIT_CONFIG)
		section++;
	*config = (struct piglit_config){.section = section, .requirements = must(json_object())};
	if (read_program(script, config) < 0 || read_versions(script, config) < 0 ||
	    read_requirements(script, config) < 0)
		return -1;
	return piglit_read_bool(script, find(config, "expect_build_fail"),
				&config->expect_build_fail);
}

void piglit_config_clear(struct piglit_config *config)
{
	free(config->program);
	free(config->program_path);
	free(config->options);
	json_decref(config->requirements);
}

void piglit_config_apply(const struct piglit_config *config, struct vector *vector)
{
	struct vector_program *program = &vector->program;

	vector->requires = must(json_deep_copy(config->requirements));
	program->options = xstrdup(config->options);
	program->line = config->section->line;
	if (config->is_binary) {
		program->blob = xmemdup(config->program, config->program_size);
		program->blob_size = config->program_size;
		return;
	}

	char *dir = path_dir(config->program_path ? config->program_path : vector->file);

	*PUSH(program->sources, program->n_sources) = (struct vector_source){
		.path = xstrdup(config->program_path),
		.text = xstrdup(config->program),
	};
	*PUSH(program->include_dirs, program->n_include_dirs) = path_absolute(dir);
	free(dir);
}
