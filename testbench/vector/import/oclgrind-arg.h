/* The words of a .sim file, and the arguments that they describe: <size=16 fill=0 dump> */
#ifndef IMPORT_OCLGRIND_ARG_H
#define IMPORT_OCLGRIND_ARG_H

#include "testbench/vector/vector.h"

/* Start it with `rest` and a `rest_line` of 1. Release `word` and `error` with free(). */
struct oclgrind_script {
	const char *rest;
	int rest_line;
	char *word; /* the last that was taken */
	int line;   /* of that word, and so of an error */
	char *error;
};

struct oclgrind_arg {
	enum clrig_arg_kind kind;
	size_t size;
	struct array array; /* of a buffer or a value; without data for `noinit` */
	enum clrig_access access;
	bool is_dumped;
	int line;
};

/* @return the next word, which lasts until the one after; "" at the end. `<` and `>` are words. */
const char *oclgrind_take_word(struct oclgrind_script *script);

/* Decimal digits only. */
bool oclgrind_parse_size(const char *word, size_t *size);

/* Reads a header and its values. Release arg->array.data with free(), also after a failure. */
int oclgrind_arg_read(struct oclgrind_script *script, const struct clrig_parameter *parameter,
		      size_t max_bytes, struct oclgrind_arg *arg);

#endif
