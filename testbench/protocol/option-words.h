/* Splitting build options into words, for the client and for clrig. */
#ifndef PROTOCOL_OPTION_WORDS_H
#define PROTOCOL_OPTION_WORDS_H

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>

struct word {
	const char *start;
	size_t length; /* 0 at the end */
};

/* Takes the next word off @p text. Blanks between quotes are part of it, as are the quotes. */
static inline struct word word_next(const char **text)
{
	const char *at = *text;
	char quote = 0;

	while (isspace((unsigned char)*at))
		at++;

	const char *start = at;

	for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
		if (*at == '\\' && at[1])
			at++;
		else if (*at == quote)
			quote = 0;
		else if (!quote && (*at == '"' || *at == '\''))
			quote = *at;
	}
	*text = at;
	return (struct word){start, (size_t)(at - start)};
}

/* Whether @p word is the option -@p letter; if so, it becomes the value, which may stand apart. */
static inline bool word_take_option(struct word *word, char letter, const char **text)
{
	if (word->length < 2 || word->start[0] != '-' || word->start[1] != letter)
		return false;
	*word = word->length > 2 ? (struct word){word->start + 2, word->length - 2}
				 : word_next(text);
	return true;
}

#endif
