#include "config.h"

#include "testbench/worker/build-log.h"

#include "util/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARK "<source "

static void write_name(const struct vector_program *source, size_t number, FILE *out)
{
	if (source->sources[number - 1].path)
		fputs(source->sources[number - 1].path, out);
	else if (source->n_sources == 1)
		fputs("<program text>", out);
	else
		fprintf(out, "<text of source %zu>", number);
}

char *build_log_get(const struct clrig_program *program, const struct vector_program *source)
{
	if (!program)
		return NULL;

	const char *log = clrig_program_get_log(program);
	char *text, *end;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (const char *mark = log; (mark = strstr(mark, MARK)); mark = end) {
		size_t number = strtoul(mark + strlen(MARK), &end, 10);

		if (*end != '>' || number < 1 || number > source->n_sources)
			continue;
		fwrite(log, 1, (size_t)(mark - log), out);
		write_name(source, number, out);
		log = end + 1;
	}
	fputs(log, out);
	fclose(out);
	return must(text);
}
