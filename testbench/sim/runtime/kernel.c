#include "config.h"

#include "testbench/sim/runtime/kernel.h"

#include "testbench/sim/runtime/pages.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sim_globals {
	struct program_variable *first;
	bool lock;
};

static const struct {
	const char *prefix;
	void (*function)(struct builtin_call *call);
} builtins[] = {
#define BUILTIN(prefix, function) {prefix, function},
#include "testbench/sim/runtime/builtins.def"
#undef BUILTIN
};

static enum access_kind classify(const struct abi_site *site)
{
	if (site->kind == SITE_ATOMIC)
		return site->operation == ATOMIC_LOAD ? ACCESS_ATOMIC_READ : ACCESS_ATOMIC_WRITE;
	if (site->kind == SITE_STORE)
		return ACCESS_WRITE;
	return site->flags & SITE_SEEDS_EXCHANGE ? ACCESS_SEED_READ : ACCESS_READ;
}

static bool unpack(struct sim_kernel *kernel)
{
	const struct abi_tables *tables = kernel->tables;
	const char *start = (const char *)tables;

	kernel->objects = (const void *)(start + tables->objects);
	kernel->sites = (const void *)(start + tables->sites);
	kernel->frames = (const void *)(start + tables->frames);
	kernel->types = (const void *)(start + tables->types);
	kernel->strings = start + tables->strings;
	kernel->access_kinds = calloc(tables->n_sites, 1);
	kernel->builtins = calloc(tables->n_sites, sizeof(*kernel->builtins));
	if (!kernel->access_kinds || !kernel->builtins)
		return false;

	for (uint32_t i = 1; i < tables->n_sites; i++) {
		const struct abi_site *site = &kernel->sites[i];

		kernel->access_kinds[i] = classify(site);
		if (site->kind != SITE_BUILTIN)
			continue;
		for (size_t k = 0; !kernel->builtins[i] && k < sizeof(builtins) / sizeof(*builtins);
		     k++)
			if (!strncmp(kernel->strings + site->name, builtins[k].prefix,
				     strlen(builtins[k].prefix)))
				kernel->builtins[i] = builtins[k].function;
	}
	return true;
}

struct sim_kernel *sim_kernel_open(const char *path, char *error, size_t error_size)
{
	static uint64_t n_opened;
	struct sim_kernel *kernel = calloc(1, sizeof(*kernel));
	const char *cause = "out of memory";

	if (!kernel)
		goto fail;
	kernel->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!kernel->library) {
		cause = dlerror();
		goto fail;
	}
	kernel->serial = __atomic_add_fetch(&n_opened, 1, __ATOMIC_RELAXED);
	kernel->entry = (void (*)(struct abi_item *))dlsym(kernel->library, ABI_ENTRY);
	kernel->tables = dlsym(kernel->library, ABI_TABLES);
	kernel->addresses = dlsym(kernel->library, ABI_ADDRESSES);
	if (!kernel->entry || !kernel->tables || !kernel->addresses)
		cause = "the file is not a compiled kernel";
	else if (unpack(kernel))
		return kernel;
fail:
	snprintf(error, error_size, "%s", cause);
	sim_kernel_close(kernel);
	return NULL;
}

void sim_kernel_close(struct sim_kernel *kernel)
{
	if (!kernel)
		return;
	if (kernel->library)
		dlclose(kernel->library);
	free(kernel->access_kinds);
	free(kernel->builtins);
	free(kernel);
}

bool sim_kernel_get_mutant(const struct sim_kernel *kernel, size_t index, struct sim_mutant *mutant,
			   struct sim_frame *frame)
{
	const struct abi_tables *tables = kernel->tables;
	const struct abi_mutant *mutants = (const void *)((const char *)tables + tables->mutants);
	const char *strings = kernel->strings;

	if (index >= tables->n_mutants)
		return false;

	const struct abi_mutant *own = &mutants[index];
	const struct abi_frame *place = &kernel->frames[own->frame];

	*frame = (struct sim_frame){strings + place->function, strings + place->file,
				    strings + place->text, place->line};
	*mutant = (struct sim_mutant){
		.id = own->id,
		.counter = own->counter,
		.column = own->column,
		.line = frame->text,
		.change = strings + own->change,
		.original = strings + own->original,
		.replacement = strings + own->replacement,
	};
	return true;
}

struct sim_globals *sim_globals_new(void)
{
	return calloc(1, sizeof(struct sim_globals));
}

static void free_variable(struct program_variable *variable)
{
	sim_memory_free(variable->memory);
	pages_free(variable->data, variable->size);
	free(variable->name);
	free(variable);
}

void sim_globals_reset(struct sim_globals *globals)
{
	while (globals && globals->first) {
		struct program_variable *variable = globals->first;

		globals->first = variable->next;
		free_variable(variable);
	}
}

void sim_globals_free(struct sim_globals *globals)
{
	sim_globals_reset(globals);
	free(globals);
}

static struct program_variable *add_variable(struct sim_globals *globals, const char *name,
					     const void *initial, size_t size)
{
	struct program_variable *variable = malloc(sizeof(*variable));

	if (!variable)
		return NULL;
	*variable = (struct program_variable){
		.next = globals->first,
		.name = strdup(name),
		.size = size,
		.data = pages_alloc(size),
		.memory = sim_memory_new(size, true),
	};
	if (!variable->name || !variable->data || !variable->memory) {
		free_variable(variable);
		return NULL;
	}
	memcpy(variable->data, initial, size);
	return globals->first = variable;
}

static struct program_variable *find_variable(struct sim_globals *globals,
					      const struct sim_kernel *kernel, uint32_t object);

/* An initial value that points to another variable has the address of that one's initial value. */
static bool relocate(struct sim_globals *globals, const struct sim_kernel *kernel,
		     const struct program_variable *variable)
{
	uint8_t **words = variable->data;

	for (size_t i = 0; i < variable->size / sizeof(*words); i++) {
		for (uint32_t k = 1; words[i] && k < kernel->tables->n_objects; k++) {
			const struct abi_object *info = &kernel->objects[k];
			uintptr_t offset = (uintptr_t)words[i] - (uintptr_t)kernel->addresses[k];
			const struct program_variable *target;

			if (info->kind != OBJECT_VARIABLE || info->space != SPACE_GLOBAL ||
			    offset >= info->size)
				continue;
			target = find_variable(globals, kernel, k);
			if (!target)
				return false;
			words[i] = (uint8_t *)target->data + offset;
			break;
		}
	}
	return true;
}

static struct program_variable *find_variable(struct sim_globals *globals,
					      const struct sim_kernel *kernel, uint32_t object)
{
	const char *name = kernel->strings + kernel->objects[object].name;
	size_t size = kernel->objects[object].size;
	struct program_variable *variable = globals->first;

	while (variable && (variable->size != size || strcmp(variable->name, name) != 0))
		variable = variable->next;
	if (variable)
		return variable;
	variable = add_variable(globals, name, kernel->addresses[object], size);
	return variable && relocate(globals, kernel, variable) ? variable : NULL;
}

struct program_variable *globals_find(struct sim_globals *globals, const struct sim_kernel *kernel,
				      uint32_t object)
{
	struct program_variable *variable;

	spin_lock(&globals->lock);
	variable = find_variable(globals, kernel, object);
	spin_unlock(&globals->lock);
	return variable;
}
