/* Finding the word that somebody meant. */
#ifndef VECTOR_SPELLING_H
#define VECTOR_SPELLING_H

#include <stddef.h>

/*
 * Of @p words, which spaces or '|' separate, the one that takes the fewest edits to become @p text,
 * and at most @p most. Case is free. @return it, or NULL. Release it with free().
 */
char *spelling_find_nearest(const char *text, const char *words, size_t most);

#endif
