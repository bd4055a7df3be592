#include "config.h"

#include "testbench/sim/runtime/build-options.h"

#include <stdlib.h>
#include <string.h>

#define WHITE_SPACE " \t\n\v\f\r"

/*
 * Copies the next word to @p to. Double quotes keep blanks together, and are dropped. Within them,
 * a backslash lets the name of a folder hold a quote or a backslash.
 * @return the rest of the text
 */
static const char *copy_word(char *to, const char *from, bool is_folder)
{
	from += strspn(from, WHITE_SPACE);
	for (bool is_quoted = false; *from && (is_quoted || !strchr(WHITE_SPACE, *from)); from++) {
		if (*from == '"')
			is_quoted = !is_quoted;
		else if (is_folder && is_quoted && *from == '\\' &&
			 (from[1] == '"' || from[1] == '\\'))
			*to++ = *++from;
		else
			*to++ = *from;
	}
	*to = '\0';
	return from;
}

/* By its real path, which means the same to the compiler, and at any later time. */
static void add_folder(struct message *request, const char *folder)
{
	char *path = realpath(folder, NULL);

	if (path)
		message_add_text(request, FIELD_FOLDER, path);
	free(path);
}

static void add_words(struct message *request, const char *text)
{
	char *word = malloc(strlen(text) + 1);

	request->is_incomplete |= !word;
	while (word && *(text += strspn(text, WHITE_SPACE))) {
		if (strncmp(text, "-I", 2) == 0) {
			text = copy_word(word, text + 2, true);
			add_folder(request, word);
			continue;
		}
		text = copy_word(word, text, false);
		if (strcmp(word, "-D") == 0 || strcmp(word, "-U") == 0)
			text = copy_word(word + 2, text, false);
		message_add_text(request, FIELD_OPTION, word);
	}
	free(word);
}

void build_options_add(struct message *request, const char *options, const char *const *folders)
{
	if (!folders)
		add_folder(request, ".");
	for (; folders && *folders; folders++)
		add_folder(request, *folders);
	add_words(request, options ?: "");
	add_words(request, getenv("POCL_EXTRA_BUILD_FLAGS") ?: "");
}
