#include "config.h"

#include "testbench/layer/simulate/recipe.h"

#include "util/digest.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add(struct recipe *recipe, struct recipe_text text)
{
	*LAYER_PUSH(recipe->texts, recipe->count) = (struct recipe_text){
		layer_copy_text(text.text ?: ""), layer_copy_text(text.label ?: ""),
		layer_copy_text(text.directory), text.stack, layer_copy_text(text.path)};
}

void recipe_add_header(struct recipe *recipe, const char *text, const char *name, uint32_t stack)
{
	add(recipe, (struct recipe_text){(char *)text, (char *)name, NULL, .stack = stack});
}

void recipe_add_source(struct recipe *recipe, const char *text, const char *options,
		       const char *directory, uint32_t stack)
{
	char *here = directory ? NULL : getcwd(NULL, 0);

	add(recipe, (struct recipe_text){(char *)text, (char *)options,
					 (char *)(directory ?: here ?: "."), .stack = stack});
	free(here);
}

void recipe_add_all(struct recipe *recipe, const struct recipe *more)
{
	for (size_t i = 0; i < more->count; i++)
		add(recipe, more->texts[i]);
}

static void set_last_path(struct recipe *recipe, const char *path)
{
	recipe->texts[recipe->count - 1].path = layer_copy_text(path);
}

void recipe_add_described(struct recipe *recipe, const struct sim_recipe *described)
{
	for (size_t i = 0; i < described->n_sources; i++) {
		for (size_t k = 0; k < described->n_headers; k++) {
			recipe_add_header(recipe, described->headers[k].text,
					  described->headers[k].label, 0);
			set_last_path(recipe, described->headers[k].path);
		}
		recipe_add_source(recipe, described->sources[i].text, described->sources[i].label,
				  NULL, 0);
		set_last_path(recipe, described->sources[i].path);
	}
}

void recipe_clear(struct recipe *recipe)
{
	for (size_t i = 0; i < recipe->count; i++) {
		free(recipe->texts[i].text);
		free(recipe->texts[i].label);
		free(recipe->texts[i].directory);
		free(recipe->texts[i].path);
	}
	free(recipe->texts);
	*recipe = (struct recipe){0};
}

uint64_t recipe_digest(const struct recipe *recipe)
{
	uint64_t digest = 0;

	for (size_t i = 0; i < recipe->count; i++)
		digest = digest_text(digest_text(digest, recipe->texts[i].text),
				     recipe->texts[i].label);
	return digest;
}

/* Three strings for each text, the last of them empty for a header. */
char *recipe_pack(const struct recipe *recipe, size_t *size)
{
	char *bytes = NULL;

	*size = 0;
	for (size_t i = 0; i < recipe->count; i++) {
		const struct recipe_text *text = &recipe->texts[i];
		const char *fields[] = {text->text, text->label, text->directory ?: ""};

		for (size_t k = 0; k < COUNT_OF(fields); k++) {
			size_t length = strlen(fields[k]) + 1;

			bytes = layer_resize(bytes, *size + length);
			memcpy(bytes + *size, fields[k], length);
			*size += length;
		}
	}
	return bytes;
}

void recipe_unpack(struct recipe *recipe, const char *bytes, size_t size, uint32_t stack)
{
	struct recipe whole = {0};
	size_t at = 0;

	while (at < size) {
		char *fields[3] = {0};

		for (size_t k = 0; k < COUNT_OF(fields) && at < size; k++) {
			fields[k] = (char *)bytes + at;
			at += strlen(fields[k]) + 1;
		}
		if (!fields[2])
			at = SIZE_MAX;
		else
			add(&whole,
			    (struct recipe_text){fields[0], fields[1],
						 *fields[2] ? fields[2] : NULL, .stack = stack});
	}
	if (at == size)
		recipe_add_all(recipe, &whole);
	recipe_clear(&whole);
}
