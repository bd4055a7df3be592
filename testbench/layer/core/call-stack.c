#include "config.h"

#include "testbench/layer/core/call-stack.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/python-frames.h"
#include "testbench/layer/core/unwind.h"
#include "util/digest.h"
#include "util/rng.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#define BUCKETS 4096
#define PYTHON_STACKS 1024

/* A file, or a function in Python. It keeps its number when it is unloaded, or loaded elsewhere. */
struct module {
	char *path;
	char *name;	/* as the dynamic linker, or Python, first had it */
	char *function; /* NULL for a file */
	uint64_t hash;
	bool is_loader, is_program, is_interpreter;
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
	bool has_interpreter;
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
		const struct module *module = &modules[modules_written++];

		journal_write(JOURNAL_MODULE, module->path, strlen(module->path) + 1,
			      module->function,
			      module->function ? strlen(module->function) + 1 : 0);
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

static struct module *add_module(char *path, const char *name)
{
	struct module *module = LAYER_PUSH(modules, n_modules);

	module->path = path;
	module->is_loader = strstr(path, "/libOpenCL.") != NULL;
	module->name = layer_copy_text(name);
	/* By name alone, since a driver may be built in another scratch folder each time. */
	for (const char *c = basename(path); *c; c++)
		module->hash = rng_derive(module->hash, (unsigned char)*c);
	return module;
}

static uint32_t module_for_function(const char *file, const char *function)
{
	for (size_t i = 0; i < n_modules; i++)
		if (modules[i].function && strcmp(modules[i].function, function) == 0 &&
		    strcmp(modules[i].name, file) == 0)
			return (uint32_t)i + 1;
	add_module(realpath(file, NULL) ?: layer_copy_text(file), file)->function =
		layer_copy_text(function);
	return (uint32_t)n_modules;
}

static uint32_t module_for(const char *name)
{
	/* realpath() is slow, and each load of a library comes here again for all the others. */
	for (size_t i = 0; i < n_modules; i++)
		if ((!name[0] || name[0] == '/') && strcmp(modules[i].name, name) == 0)
			return (uint32_t)i + 1;

	char *path = realpath(name[0] ? name : "/proc/self/exe", NULL);

	if (!path)
		path = layer_copy_text(name);
	for (size_t i = 0; i < n_modules; i++) {
		if (strcmp(modules[i].path, path) == 0) {
			free(path);
			return (uint32_t)i + 1;
		}
	}
	add_module(path, name)->is_program = !name[0];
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
		(struct stack){layer_copy(frames, size), count, hash, .next_in_bucket = *bucket};
	*bucket = (uint32_t)n_stacks;
	stack_write_new();
	return *bucket;
}

/* A program that has Python linked in has code of its own among the interpreter's. */
static void name_region(struct region *region)
{
	region->module = module_for(region->name);

	struct module *module = &modules[region->module - 1];

	module->is_interpreter = strstr(basename(module->path), "python") &&
				 region_has(region, python_interpreter_address());
}

static bool is_in_interpreter(const struct journal_frame *frame)
{
	return frame->module && modules[frame->module - 1].is_interpreter;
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
				name_region(region);
			frames[kept++] =
				(struct journal_frame){region->module, address - region->bias};
		}
	}

	uint32_t id = intern(frames, kept);

	for (size_t i = 0; i < kept; i++)
		stacks[id - 1].has_interpreter |= is_in_interpreter(&frames[i]);
	return id;
}

static void add_python_frame(const char *file, const char *function, int line, void *data)
{
	struct stack *stack = data;

	*LAYER_PUSH(stack->frames, stack->n_frames) = (struct journal_frame){
		module_for_function(file, function), line > 0 ? (uint64_t)line : 0};
}

/* Python's frames take the place of the first of the interpreter's, and the others go. */
static uint32_t put_in_python_frames(uint32_t native)
{
	struct stack mixed = {0};

	for (size_t i = 0; i < stacks[native - 1].n_frames; i++) {
		struct journal_frame frame = stacks[native - 1].frames[i];

		if (!is_in_interpreter(&frame))
			*LAYER_PUSH(mixed.frames, mixed.n_frames) = frame;
		else if (!mixed.has_interpreter)
			python_frames_visit(add_python_frame, &mixed);
		mixed.has_interpreter |= is_in_interpreter(&frame);
	}

	uint32_t id = intern(mixed.frames, mixed.n_frames);

	free(mixed.frames);
	return id;
}

static uint32_t with_python_frames(uint32_t native)
{
	static struct known {
		uint64_t key;
		uint32_t native, id;
	} cache[PYTHON_STACKS];
	uint64_t key = python_frames_key();
	struct known *known = &cache[rng_derive(key, native) % PYTHON_STACKS];

	if (key && (known->key != key || known->native != native))
		*known = (struct known){key, native, put_in_python_frames(native)};
	return key ? known->id : native;
}

uint32_t stack_here(void)
{
	const struct call *call = layer_thread()->call;

	refresh_regions();

	uint32_t id = unwind_identify(stack_of, layout, call ? call->caller : NULL);

	return stacks[id - 1].has_interpreter ? with_python_frames(id) : id;
}

uint32_t stack_of_address(const void *address)
{
	return stack_of((void *const *)&address, 1);
}

uint32_t stack_of_addresses(void *const *addresses, size_t count)
{
	return stack_of(addresses, count);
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

static const struct journal_frame *find_caller(uint32_t id)
{
	for (size_t i = 0; id && id <= n_stacks && i < stacks[id - 1].n_frames; i++) {
		const struct journal_frame *frame = &stacks[id - 1].frames[i];

		if (frame->module && !modules[frame->module - 1].is_loader)
			return frame;
	}
	return NULL;
}

uint64_t stack_hash_of_caller(uint32_t id)
{
	const struct journal_frame *frame = find_caller(id);

	return frame ? hash_frames(frame, 1) : 0;
}

uint64_t stack_module_of_caller(uint32_t id)
{
	const struct journal_frame *frame = find_caller(id);

	return frame ? frame->module : 0;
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
