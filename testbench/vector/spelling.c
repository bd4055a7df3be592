#include "config.h"

#include "testbench/vector/spelling.h"

#include "util/alloc.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LENGTH 64

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours; case is free. */
static size_t count_edits(const char *a, size_t n_a, const char *b, size_t n_b)
{
	size_t edits[MAX_LENGTH + 1][MAX_LENGTH + 1];

	if (n_a > MAX_LENGTH || n_b > MAX_LENGTH)
		return SIZE_MAX;
	for (size_t i = 0; i <= n_a; i++) {
		for (size_t j = 0; j <= n_b; j++) {
			size_t best = i + j;

			if (i && j)
				best = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
					     edits[i - 1][j - 1] +
						     !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = least(best, edits[i - 2][j - 2] + 1);
			edits[i][j] = best;
		}
	}
	return edits[n_a][n_b];
}

char *spelling_find_nearest(const char *text, const char *words, size_t most)
{
	size_t fewest = most + 1, n_text = strlen(text);
	char *nearest = NULL;

	for (const char *word = words; *word; word += *word != '\0') {
		size_t length = strcspn(word, " |");
		bool may_be_nearer = length < n_text + fewest && n_text < length + fewest;
		size_t edits = may_be_nearer ? count_edits(text, n_text, word, length) : fewest;

		if (edits < fewest) {
			fewest = edits;
			free(nearest);
			nearest = must(strndup(word, length));
		}
		word += length;
	}
	return nearest;
}
