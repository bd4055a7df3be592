#include "config.h"

#include "testbench/vector/source/preprocess.h"

#include "testbench/protocol/option-words.h"
#include "util/child.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define PREPROCESS                                                                          \
	"${CC:-cc} -E -P -w -undef -nostdinc -x c -D__ENDIAN_LITTLE__ -D__IMAGE_SUPPORT__ " \
	"-D__OPENCL_VERSION__=120 -D__OPENCL_C_VERSION__=120 -DCL_VERSION_1_0=100 "         \
	"-DCL_VERSION_1_1=110 -DCL_VERSION_1_2=120 -DCL_VERSION_2_0=200 -DCL_VERSION_3_0=300"

static void append_option(char **command, char letter, struct word value)
{
	char *option = text_format("-%c%.*s", letter, (int)value.length, value.start);

	if (value.length)
		text_append_word(command, option);
	free(option);
}

static void append_folder(char **command, const char *folder)
{
	append_option(command, 'I', (struct word){folder, strlen(folder)});
}

static void append_macros(char **command, const char *options)
{
	for (struct word word; options && (word = word_next(&options)).length;) {
		if (word_take_option(&word, 'D', &options))
			append_option(command, 'D', word);
		else if (word_take_option(&word, 'U', &options))
			append_option(command, 'U', word);
	}
}

char *preprocess(const struct vector_program *program, size_t source, const char *path,
		 const char *headers, const char *extensions)
{
	char *command = xstrdup(PREPROCESS), *text;

	for (struct word word; (word = word_next(&extensions)).length;)
		append_option(&command, 'D', word);
	if (headers)
		append_folder(&command, headers);
	for (size_t i = 0; i < program->n_include_dirs; i++)
		append_folder(&command, program->include_dirs[i]);
	append_macros(&command, program->options);
	append_macros(&command, program->sources[source].options);
	text_append_path(&command, path);
	text_append(&command, " 2>/dev/null");
	child_run_shell(command, &text);
	free(command);
	if (*text)
		return text;
	free(text);
	return NULL;
}
