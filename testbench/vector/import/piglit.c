#include "config.h"

#include "testbench/vector/import/piglit.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/import/piglit-config.h"
#include "testbench/vector/import/piglit-test.h"
#include "util/file.h"

#include <stdlib.h>

struct importer {
	struct piglit_script script;
	struct piglit_config config;
	struct vector_file *file;
	char *stem;
	size_t n_tests;
	size_t bytes_left;
};

static void add_error(struct importer *importer, const char *name)
{
	const struct piglit_script *script = &importer->script;

	vector_file_add_error(importer->file, name, script->path, script->error_line,
			      script->error);
}

static void add_vector(struct importer *importer, struct vector *vector)
{
	PUSH(importer->file->entries, importer->file->count)->vector = vector;
}

static struct vector *new_vector(const struct importer *importer, const char *name, int line)
{
	struct vector *vector = vector_new();

	vector->name = xstrdup(name);
	vector->file = xstrdup(importer->script.path);
	vector->line = vector->status_line = line;
	vector->document = importer->n_tests;
	vector->lenient = true;
	clrig_job_new(&vector->job);
	must(vector->job);
	piglit_config_apply(&importer->config, vector);
	return vector;
}

static char *name_test(const struct importer *importer, const struct piglit_section *section)
{
	const struct piglit_setting *name = piglit_section_find(section, "name");

	return name ? text_format("%s/%s", importer->stem, name->value)
		    : text_format("%s/test %zu", importer->stem, importer->n_tests + 1);
}

static int add_launch(struct importer *importer, const struct piglit_test *test, const char *name,
		      size_t output)
{
	size_t bytes = test->bytes + importer->config.program_size;

	if (bytes > importer->bytes_left)
		return PIGLIT_FAIL(&importer->script, test->section->line,
				   "the test takes the file over its size limit");
	importer->bytes_left -= bytes;

	struct vector *vector = new_vector(importer, name, test->section->line);

	if (piglit_test_apply(&importer->script, test, output, vector) < 0) {
		vector_free(vector);
		return -1;
	}
	add_vector(importer, vector);
	return 0;
}

static size_t count_outputs(const struct piglit_test *test)
{
	size_t count = 0;

	for (size_t i = 0; i < test->n_slots; i++)
		count += test->slots[i].out.line != 0;
	return count;
}

/* Under expect_test_fail each output has to be wrong, so each is a known failure of its own. */
static int add_known_failures(struct importer *importer, const struct piglit_test *test,
			      const char *name)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < test->n_slots; i++) {
		if (!test->slots[i].out.line)
			continue;

		char *own = count_outputs(test) > 1 ? text_format("%s (arg%zu)", name, i)
						    : xstrdup(name);

		rc = add_launch(importer, test, own, i);
		free(own);
	}
	return rc;
}

static int import_test(struct importer *importer, struct piglit_test *test, const char *name)
{
	if (importer->config.expect_build_fail)
		return PIGLIT_FAIL(&importer->script, test->section->line,
				   "a file with expect_build_fail cannot have tests");
	if (piglit_test_read(&importer->script, importer->bytes_left, test) < 0)
		return -1;
	if (test->expect_fail && count_outputs(test) > 0)
		return add_known_failures(importer, test, name);
	return add_launch(importer, test, name, CLRIG_NONE);
}

static void add_test(struct importer *importer, const struct piglit_section *section)
{
	struct piglit_test test = {.section = section, .defaults = importer->config.section};
	char *name = name_test(importer, section);

	if (import_test(importer, &test, name) < 0)
		add_error(importer, name);
	importer->n_tests++;
	piglit_test_clear(&test);
	free(name);
}

/* A file without tests checks only whether its program builds. */
static void add_build_test(struct importer *importer)
{
	struct vector *vector =
		new_vector(importer, importer->stem, importer->config.section->line);

	vector->any_failure = importer->config.expect_build_fail;
	add_vector(importer, vector);
}

static void add_tests(struct importer *importer)
{
	for (size_t i = 0; i < importer->script.n_sections; i++) {
		if (importer->script.sections[i].kind == PIGLIT_TEST)
			add_test(importer, &importer->script.sections[i]);
	}
	if (importer->n_tests == 0)
		add_build_test(importer);
}

void piglit_parse(const char *path, const char *text, size_t size, struct vector_file *file)
{
	struct importer importer = {
		.file = file,
		.stem = path_stem(path),
		.bytes_left = LIMIT_LOADED,
	};

	if (piglit_script_parse(&importer.script, path, text, size) < 0 ||
	    piglit_config_read(&importer.script, &importer.config) < 0)
		add_error(&importer, importer.stem);
	else
		add_tests(&importer);

	piglit_config_clear(&importer.config);
	piglit_script_clear(&importer.script);
	free(importer.stem);
}
