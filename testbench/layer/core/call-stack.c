#include "config.h"

#include "testbench/layer/core/call-stack.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/unwind.h"
#include "util/digest.h"
#include "util/rng.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#define BUCKETS 4096

/* A file. It keeps its number when it is unloaded, or loaded elsewhere. */
struct module {
	char *path;
	char *name; /* as the dynamic linker first had it */
	uint64_t hash;
	bool is_program;
};

/* Where a module's code is now. */
struct region {
	uintptr_t start, end, bias;
	char *name;	 /* as the dynamic linker has it */
	uint32_t module; /* 0 until a frame is found in it */
};

struct stack {
	struct journal_frame *frames;
	size_t n_frames;
	uint64_t hash;
	uint32_t next_in_bucket;
};

static struct module *modules;
static struct region *regions;
static struct stack *stacks;
static size_t n_modules, n_regions, n_stacks;
static size_t modules_written, stacks_written;
static uint32_t buckets[BUCKETS];
static unsigned long long loads_seen;
/* A digest of the regions, which comes back when a driver is loaded again in the same place. */
static uint64_t layout;

void stack_prepare(void)
{
	unwind_prepare();
}

void stack_write_new(void)
{
	if (!journal_begin())
		return;
	while (modules_written < n_modules) {
		const char *path = modules[modules_written++].path;

		journal_write(JOURNAL_MODULE, path, strlen(path) + 1, NULL, 0);
	}
	while (stacks_written < n_stacks) {
		const struct stack *stack = &stacks[stacks_written++];

		journal_write(JOURNAL_STACK, stack->frames,
			      stack->n_frames * sizeof(*stack->frames), NULL, 0);
	}
}

void stack_forked(void)
{
	modules_written = stacks_written = 0;
}

static uint32_t module_for(const char *name)
{
	/* realpath() is slow, and each load of a library comes here again for all the others. */
	for (size_t i = 0; i < n_modules; i++)
		if ((!name[0] || name[0] == '/') && strcmp(modules[i].name, name) == 0)
			return (uint32_t)i + 1;

	char *path = realpath(name[0] ? name : "/proc/self/exe", NULL);
	struct module *module;

	if (!path)
		path = layer_copy_text(name);
	for (size_t i = 0; i < n_modules; i++) {
		if (strcmp(modules[i].path, path) == 0) {
			free(path);
			return (uint32_t)i + 1;
		}
	}
	module = LAYER_PUSH(modules, n_modules);
	module->path = path;
	module->name = layer_copy_text(name);
	module->is_program = !name[0];
	/* By name alone, since a driver may be built in another scratch folder each time. */
	for (const char *c = basename(path); *c; c++)
		module->hash = rng_derive(module->hash, (unsigned char)*c);
	return (uint32_t)n_modules;
}

static int count_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
	(void)size;
	*(unsigned long long *)loads = info->dlpi_adds + info->dlpi_subs;
	return 1;
}

static int add_regions(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	for (unsigned i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
		uintptr_t start = info->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			*LAYER_PUSH(regions, n_regions) = (struct region){
				.start = start,
				.end = start + segment->p_memsz,
				.bias = info->dlpi_addr,
				.name = layer_copy_text(info->dlpi_name),
			};
	}
	return 0;
}

static void refresh_regions(void)
{
	unsigned long long loads = 0;

	dl_iterate_phdr(count_loads, &loads);
	if (loads == loads_seen)
		return;
	loads_seen = loads;
	while (n_regions)
		free(regions[--n_regions].name);
	dl_iterate_phdr(add_regions, NULL);
	layout = 0;
	for (size_t i = 0; i < n_regions; i++)
		layout = digest_text(layout + regions[i].start, regions[i].name) + regions[i].end;
}

static bool region_has(const struct region *region, uintptr_t address)
{
	return address >= region->start && address <= region->end;
}

static struct region *region_of(uintptr_t address)
{
	static size_t last; /* neighbouring frames are mostly in one module */

	if (last < n_regions && region_has(&regions[last], address))
		return &regions[last];
	for (last = 0; last < n_regions; last++)
		if (region_has(&regions[last], address))
			return &regions[last];
	return NULL;
}

static uint64_t hash_frames(const struct journal_frame *frames, size_t count)
{
	uint64_t hash = 1;

	for (size_t i = 0; i < count; i++)
		if (frames[i].module)
			hash = rng_derive(hash,
					  modules[frames[i].module - 1].hash + frames[i].address);
	return hash;
}

static uint32_t intern(const struct journal_frame *frames, size_t count)
{
	size_t size = count * sizeof(*frames);
	uint64_t hash = hash_frames(frames, count);
	uint32_t *bucket = &buckets[hash % BUCKETS];

	for (uint32_t id = *bucket; id; id = stacks[id - 1].next_in_bucket) {
		const struct stack *stack = &stacks[id - 1];

		if (stack->n_frames == count && memcmp(stack->frames, frames, size) == 0)
			return id;
	}
	*LAYER_PUSH(stacks, n_stacks) =
		(struct stack){layer_copy(frames, size), count, hash, *bucket};
	*bucket = (uint32_t)n_stacks;
	stack_write_new();
	return *bucket;
}

static uint32_t stack_of(void *const *addresses, size_t count)
{
	struct journal_frame frames[UNWIND_MAX_FRAMES];
	size_t kept = 0;

	refresh_regions();
	for (size_t i = 0; i < count; i++) {
		uintptr_t address = (uintptr_t)addresses[i];
		struct region *region = region_of(address);

		if (!region) {
			frames[kept++] = (struct journal_frame){0, address};
		} else if (!region_has(region, (uintptr_t)stack_of)) {
			if (!region->module)
				region->module = module_for(region->name);
			frames[kept++] =
				(struct journal_frame){region->module, address - region->bias};
		}
	}
	return intern(frames, kept);
}

uint32_t stack_here(void)
{
	const struct call *call = layer_thread()->call;

	refresh_regions();
	return unwind_identify(stack_of, layout, call ? call->caller : NULL);
}

uint32_t stack_of_address(const void *address)
{
	return stack_of((void *const *)&address, 1);
}

uint64_t stack_hash(uint32_t id)
{
	return id && id <= n_stacks ? stacks[id - 1].hash : 0;
}

uint64_t stack_hash_of_top(uint32_t id)
{
	if (!id || id > n_stacks)
		return 0;
	return hash_frames(stacks[id - 1].frames,
			   stacks[id - 1].n_frames < 2 ? stacks[id - 1].n_frames : 2);
}

uint64_t stack_hash_of_libraries(uint32_t id)
{
	if (!id || id > n_stacks)
		return 0;

	const struct stack *stack = &stacks[id - 1];
	size_t count = 0;

	for (; count < stack->n_frames; count++) {
		uint64_t module = stack->frames[count].module;

		if (module && modules[module - 1].is_program)
			break;
	}
	return hash_frames(stack->frames, count);
}
