#include "config.h"

#include "testbench/worker/program-cache.h"

#include "testbench/worker/cache-location.h"
#include "testbench/worker/simulation.h"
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
	const struct clrig_device *device;
	struct build_key key;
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

static int build(const struct programs *programs, struct clrig_device *device,
		 const struct vector_program *source, struct clrig_program **program)
{
	int former = enter_empty_folder(programs);
	int rc = assemble(device, source, program);
	/* To store a binary, PoCL would generate code that the simulator has no use for. */
	bool skips_cache =
		rc == 0 && simulation_runs_everything() &&
		clrig_program_get_cache_state(*program, source->options) == CLRIG_CACHE_ABSENT;
	char *cache = skips_cache ? cache_location_suspend() : NULL;

	simulation_describe_builds(source);
	if (rc == 0)
		rc = clrig_program_build(*program, source->options);
	simulation_describe_builds(NULL);
	cache_location_resume(cache);
	leave_empty_folder(former);
	return rc;
}

bool programs_is_cold(const struct programs *programs, struct clrig_device *device,
		      const struct vector_program *source)
{
	struct clrig_program *program = NULL;
	int former = enter_empty_folder(programs);
	bool is_cold =
		assemble(device, source, &program) == 0 &&
		clrig_program_get_cache_state(program, source->options) == CLRIG_CACHE_ABSENT;

	leave_empty_folder(former);
	clrig_program_free(program);
	return is_cold;
}

const struct built *programs_get(struct programs *programs, struct clrig_device *device,
				 const struct vector_program *source)
{
	struct build_key key = make_key(source);

	pthread_mutex_lock(&programs->lock);

	struct entry *entry = programs->first;

	while (entry && (entry->device != device || memcmp(&entry->key, &key, sizeof(key)) != 0))
		entry = entry->next;
	if (!entry) {
		entry = xmalloc(sizeof(*entry));
		*entry = (struct entry){.next = programs->first, .device = device, .key = key};
		symptom_check_memory(0);
		entry->built.status = build(programs, device, source, &entry->built.program);
		programs->first = entry;
		if (entry->built.status != 0)
			symptom_show(SYMPTOM_BUILD);
	}
	entry->wanted = true;
	pthread_mutex_unlock(&programs->lock);
	return &entry->built;
}
