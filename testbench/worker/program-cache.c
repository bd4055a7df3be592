#include "config.h"

#include "testbench/worker/program-cache.h"

#include "testbench/worker/cache-location.h"
#include "testbench/worker/simulation.h"
#include "testbench/worker/stand-in-source.h"
#include "testbench/worker/symptom.h"
#include "util/build-store.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Deep, so that an #include of "../../name.h" finds nothing from there either. */
#define EMPTY_FOLDER ".build/_/_/_/_/_/_/_"

struct entry {
	struct entry *next;
	struct clrig_device *device;
	struct build_key key;
	bool may_stand_in;
	struct built built;
	bool wanted;
};

struct programs {
	pthread_mutex_t lock;
	struct entry *first;
	char *empty_folder;
};

struct programs *programs_new(const char *scratch)
{
	struct programs *programs = xcalloc(1, sizeof(*programs));

	pthread_mutex_init(&programs->lock, NULL);
	programs->empty_folder = text_format("%s/" EMPTY_FOLDER, scratch);
	return programs;
}

void programs_evict(struct programs *programs)
{
	for (struct entry **link = &programs->first, *entry; (entry = *link);) {
		if (entry->wanted) {
			entry->wanted = false;
			link = &entry->next;
			continue;
		}
		*link = entry->next;
		clrig_program_free(entry->built.program);
		free(entry);
	}
}

void programs_free(struct programs *programs)
{
	while (programs->first)
		programs_evict(programs);
	free(programs->empty_folder);
	free(programs);
}

static struct build_key make_key(const struct vector_program *source)
{
	size_t counts[] = {source->n_sources, source->n_headers, source->n_include_dirs,
			   source->blob_is_spirv};
	struct build_key key = {0};

	build_key_add(&key, counts, sizeof(counts));
	for (size_t i = 0; i < source->n_sources; i++) {
		build_key_add_text(&key, source->sources[i].text);
		build_key_add_text(&key, source->sources[i].options);
	}
	for (size_t i = 0; i < source->n_headers; i++) {
		build_key_add_text(&key, source->headers[i].text);
		build_key_add_text(&key, source->headers[i].name);
	}
	for (size_t i = 0; i < source->n_include_dirs; i++)
		build_key_add_text(&key, source->include_dirs[i]);
	build_key_add(&key, source->blob, source->blob_size);
	build_key_add_text(&key, source->options);
	return key;
}

char *programs_name(const struct vector_program *source)
{
	struct build_key key = make_key(source);

	return text_format("%jx-%jx", (uintmax_t)key.high, (uintmax_t)key.low);
}

static int assemble(struct clrig_device *device, const struct vector_program *source,
		    struct clrig_program **program)
{
	int rc = clrig_program_new(device, program);

	for (size_t i = 0; rc == 0 && i < source->n_sources; i++)
		rc = clrig_program_add_source(*program, source->sources[i].text,
					      source->sources[i].options);
	for (size_t i = 0; rc == 0 && i < source->n_headers; i++)
		rc = clrig_program_add_header(*program, source->headers[i].name,
					      source->headers[i].text);
	for (size_t i = 0; rc == 0 && i < source->n_include_dirs; i++)
		rc = clrig_program_add_include_dir(*program, source->include_dirs[i]);
	if (rc == 0 && source->blob && source->blob_is_spirv)
		rc = clrig_program_add_spirv(*program, source->blob, source->blob_size);
	else if (rc == 0 && source->blob)
		rc = clrig_program_add_binary(*program, source->blob, source->blob_size);
	return rc;
}

/* To go on in the wrong folder would build other code than was asked for. */
static void must_move(bool moved)
{
	if (!moved) {
		perror("clrig: cannot change the folder");
		abort();
	}
}

/* @return the former folder, for leave_empty_folder() */
static int enter_empty_folder(const struct programs *programs)
{
	const char *folder = programs->empty_folder;
	int former = open(".", O_PATH | O_CLOEXEC);

	must_move(former >= 0 &&
		  (chdir(folder) == 0 || (file_make_dirs(folder) == 0 && chdir(folder) == 0)));
	return former;
}

static void leave_empty_folder(int former)
{
	must_move(fchdir(former) == 0);
	close(former);
}

static bool is_cold(struct clrig_device *device, const struct vector_program *source)
{
	struct clrig_program *program = NULL;
	bool is_absent =
		assemble(device, source, &program) == 0 &&
		clrig_program_get_cache_state(program, source->options) == CLRIG_CACHE_ABSENT;

	clrig_program_free(program);
	return is_absent;
}

static bool build_stand_in(struct clrig_device *device, const struct vector_program *source,
			   struct built *built)
{
	struct vector_source text = {.text = stand_in_source_make(source, device)};
	const struct vector_program stand_in = {.sources = &text, .n_sources = 1};

	built->is_stand_in = text.text && assemble(device, &stand_in, &built->program) == 0 &&
			     clrig_program_build(built->program, source->options) == 0;
	if (!built->is_stand_in) {
		clrig_program_free(built->program);
		built->program = NULL;
	}
	free(text.text);
	return built->is_stand_in;
}

static void build(const struct programs *programs, struct entry *entry,
		  const struct vector_program *source)
{
	int former = enter_empty_folder(programs);
	struct built *built = &entry->built;
	/* To store a binary, PoCL would generate code that the simulator has no use for. */
	bool skips_cache = simulation_runs_everything() && is_cold(entry->device, source);
	char *cache = skips_cache ? cache_location_suspend() : NULL;

	simulation_describe_builds(source);
	if (!(skips_cache && entry->may_stand_in && build_stand_in(entry->device, source, built))) {
		built->status = assemble(entry->device, source, &built->program);
		if (built->status == 0)
			built->status = clrig_program_build(built->program, source->options);
	}
	simulation_describe_builds(NULL);
	cache_location_resume(cache);
	leave_empty_folder(former);
}

bool programs_is_cold(const struct programs *programs, struct clrig_device *device,
		      const struct vector_program *source)
{
	int former = enter_empty_folder(programs);
	bool result = is_cold(device, source);

	leave_empty_folder(former);
	return result;
}

static bool serves(const struct entry *entry, const struct clrig_device *device,
		   struct build_key key, bool may_stand_in)
{
	return entry->device == device && memcmp(&entry->key, &key, sizeof(key)) == 0 &&
	       (may_stand_in || !entry->built.is_stand_in);
}

static const struct built *get(struct programs *programs, struct clrig_device *device,
			       const struct vector_program *source, bool may_stand_in)
{
	struct build_key key = make_key(source);

	pthread_mutex_lock(&programs->lock);

	struct entry *entry = programs->first;

	while (entry && !serves(entry, device, key, may_stand_in))
		entry = entry->next;
	if (!entry) {
		entry = xmalloc(sizeof(*entry));
		*entry = (struct entry){.next = programs->first,
					.device = device,
					.key = key,
					.may_stand_in = may_stand_in};
		symptom_check_memory(0);
		build(programs, entry, source);
		programs->first = entry;
		if (entry->built.status != 0)
			symptom_show(SYMPTOM_BUILD);
	}
	entry->wanted = true;
	pthread_mutex_unlock(&programs->lock);
	return &entry->built;
}

const struct built *programs_get(struct programs *programs, struct clrig_device *device,
				 const struct vector_program *source)
{
	return get(programs, device, source, false);
}

const struct built *programs_get_for_simulator(struct programs *programs,
					       struct clrig_device *device,
					       const struct vector_program *source)
{
	return get(programs, device, source, true);
}
