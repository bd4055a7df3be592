#include "config.h"

#include "testbench/commands/capture/buffer-layout.h"

#include <stdlib.h>

bool region_changed(const struct region_record *region)
{
	return blob_exists(region->after) && !blob_equals(region->before, region->after);
}

bool step_may_write(const struct captured_step *step, size_t region)
{
	for (size_t i = 0; i < step->record.n_args; i++) {
		const struct arg_record *arg = &step->args[i].record;

		if (arg->kind == VALUE_MEMORY && arg->region == region && arg->writable &&
		    (!step->regions[region].read_only || step->record.kind != STEP_LAUNCH))
			return true;
	}
	return region_changed(&step->regions[region]);
}

bool arg_is_view(const struct captured_step *step, const struct captured_arg *arg)
{
	const struct region_record *region = &step->regions[arg->record.region];

	return !region->svm && arg->record.size != region->size;
}

/* NULL if it has several kinds of number. */
static const struct type *scalar_of(const struct type *type)
{
	for (size_t i = 1; i < type->n_leaves; i++) {
		if (type->leaves[i].scalar != type->leaves[0].scalar)
			return NULL;
	}
	return type_of(type->leaves[0].scalar, 1);
}

const struct type *type_to_fill(const struct type *type, size_t size)
{
	if (type && size % type->size)
		type = scalar_of(type);
	return type && size % type->size == 0 ? type : type_of(SCALAR_UCHAR, 1);
}

/* Among the first @p count places. */
static size_t find_place(struct layout *layout, size_t count, const struct region_record *region)
{
	for (size_t i = count; i-- > 0;) {
		if (layout->places[i].region->owner != region->owner)
			continue;
		if (blob_equals(layout->places[i].latest, region->before))
			return i;
		break;
	}
	PUSH(layout->places, layout->count)->region = region;
	return layout->count - 1;
}

static size_t *place_regions(struct layout *layout, const struct captured_step *step)
{
	size_t *indices = xcalloc(step->record.n_regions, sizeof(*indices));
	size_t earlier = layout->count;

	for (size_t i = 0; i < step->record.n_regions; i++) {
		indices[i] = find_place(layout, earlier, &step->regions[i]);

		struct place *place = &layout->places[indices[i]];
		const struct region_record *region = &step->regions[i];

		place->latest = region->after;
		place->written |= step_may_write(step, i);
		place->is_writable |= !region->read_only;
		place->is_misused |= step->record.kind == STEP_LAUNCH && region->read_only &&
				     region_changed(region);
	}
	return indices;
}

static char *make_unique_name(struct layout *layout, const char *stem)
{
	char *name = xstrdup(stem);

	for (size_t n = 2; json_object_get(layout->names, name); n++)
		text_replace(&name, "%s_%zu", stem, n);
	json_object_set_new_nocheck(layout->names, name, json_true());
	return name;
}

char *layout_claim_name(struct layout *layout, const struct captured_step *step, size_t index,
			const char *suffix)
{
	const char *given = step->args[index].name;
	char *stem = *given ? text_format("%s%s", given, suffix)
			    : text_format("arg%zu%s", index, suffix);
	char *name = make_unique_name(layout, stem);

	free(stem);
	return name;
}

/* Where kernels see it in different ways, it is compared as what they have in common. */
static void add_type(struct place *place, const struct type *type)
{
	if (!type || place->mixed || place->type == type)
		return;
	place->mixed =
		place->type && (!scalar_of(type) || scalar_of(type) != scalar_of(place->type));
	place->type = place->mixed ? NULL : place->type ? scalar_of(type) : type;
}

/* Arguments that are a whole place name it first, and then views name their parents. */
static void describe_places(struct layout *layout, const struct captured_step *step,
			    const size_t *indices, struct types *types, bool views)
{
	for (size_t i = 0; step->record.kind == STEP_LAUNCH && i < step->record.n_args; i++) {
		const struct captured_arg *arg = &step->args[i];

		if (arg->record.kind != VALUE_MEMORY || arg_is_view(step, arg) != views)
			continue;

		struct place *place = &layout->places[indices[arg->record.region]];
		const struct type *type =
			place->region->image_type ? NULL : types_find(types, step, arg);

		if (!place->name)
			place->name = layout_claim_name(layout, step, i, views ? "_parent" : "");
		add_type(place, type && arg->record.offset % type->size
					? type_to_fill(type, arg->record.offset)
					: type);
	}
}

void layout_make(struct layout *layout, const struct candidate *candidate, struct types *types)
{
	struct captured_step *const *steps = candidate->steps.steps;
	size_t count = candidate->steps.count;

	*layout = (struct layout){.of_step = xcalloc(count, sizeof(size_t *)),
				  .n_steps = count,
				  .names = json_object()};
	for (size_t i = 0; i < count; i++)
		layout->of_step[i] = place_regions(layout, steps[i]);
	for (size_t i = 0; i < 2 * count; i++)
		describe_places(layout, steps[i % count], layout->of_step[i % count], types,
				i >= count);
	for (size_t i = 0; i < layout->count; i++) {
		if (!layout->places[i].name)
			layout->places[i].name = make_unique_name(layout, "buffer");
	}
}

void layout_clear(struct layout *layout)
{
	for (size_t i = 0; i < layout->count; i++)
		free(layout->places[i].name);
	for (size_t i = 0; i < layout->n_steps; i++)
		free(layout->of_step[i]);
	free(layout->places);
	free(layout->of_step);
	json_decref(layout->names);
}
