#include "config.h"

#include "testbench/layer/record/capture/blob-store.h"

#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/record/capture/selection.h"
#include "util/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define CHUNK_BYTES ((size_t)1 << 20)
#define N_BEGINNINGS 4096
/* A file costs more than a small launch does, so small blobs go into the journal. */
#define MAX_SMALL_BYTES ((size_t)16 << 10)
#define MAX_JOURNALLED_BYTES ((uint64_t)64 << 20)
#define JOURNALLED_SLOTS 65536

/* A blob that is being written. It gets its name when it is whole. */
struct output {
	char path[PATH_MAX];
	int fd, error;
};

static char *blob_folder;

/* A hash set of the blobs that this process has journalled, which is kept at most half full. */
static struct blob *journalled;
static size_t n_journalled;

void store_start(const char *folder)
{
	size_t size = strlen(folder) + sizeof("/" CAPTURE_BLOB_FOLDER);

	blob_folder = layer_alloc(size);
	snprintf(blob_folder, size, "%s/" CAPTURE_BLOB_FOLDER, folder);
}

static struct blob blob_of(XXH128_hash_t hash)
{
	return (struct blob){hash.high64, hash.low64};
}

struct blob store_hash(const void *data, size_t size)
{
	return blob_of(XXH3_128bits(data, size));
}

static char *locate(struct blob blob, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s/%s", blob_folder, blob_name(blob).text);
	return path;
}

/* Where the blob is in the set, or would go. */
static struct blob *find_slot(struct blob blob)
{
	size_t slot = blob.low % JOURNALLED_SLOTS;

	if (!journalled)
		journalled = layer_alloc(JOURNALLED_SLOTS * sizeof(*journalled));
	while (blob_exists(journalled[slot]) && !blob_equals(journalled[slot], blob))
		slot = (slot + 1) % JOURNALLED_SLOTS;
	return &journalled[slot];
}

static bool put_in_journal(struct blob blob, const void *data, size_t size)
{
	if (size > MAX_SMALL_BYTES || n_journalled == JOURNALLED_SLOTS / 2 ||
	    atomic_fetch_add(&capture_control->journalled_bytes, size) > MAX_JOURNALLED_BYTES ||
	    !journal_write(CAPTURE_BLOB, &blob, sizeof(blob), data, size))
		return false;
	*find_slot(blob) = blob;
	n_journalled++;
	return true;
}

static bool is_stored(struct blob blob)
{
	char path[PATH_MAX];

	return blob_exists(*find_slot(blob)) || access(locate(blob, path), F_OK) == 0;
}

static void output_open(struct output *output, size_t size)
{
	struct rlimit limit;

	snprintf(output->path, sizeof(output->path), "%s/partial-%d-%" PRIu64, blob_folder,
		 gettid(), clock_now());
	output->fd = open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	output->error = output->fd < 0 ? errno : 0;
	/* Writing beyond the limit would kill the application. */
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
		output->error = EFBIG;
}

static void output_write(struct output *output, const char *data, size_t size)
{
	while (size && !output->error) {
		ssize_t written = write(output->fd, data, size);

		if (written >= 0) {
			data += written;
			size -= (size_t)written;
		} else if (errno != EINTR) {
			output->error = errno;
		}
	}
}

/* Without a blob, what was written is dropped. */
static bool output_close(struct output *output, struct blob blob)
{
	char path[PATH_MAX];

	if (output->fd >= 0 && close(output->fd) < 0 && !output->error)
		output->error = errno;
	if (!output->error && blob_exists(blob) && rename(output->path, locate(blob, path)) < 0)
		output->error = errno;
	if (output->error || !blob_exists(blob))
		unlink(output->path);
	if (output->error) {
		capture_control->error = output->error;
		capture_control->full = true;
	}
	return !output->error;
}

static bool put(struct blob blob, const void *data, size_t size)
{
	struct output output;

	if (put_in_journal(blob, data, size))
		return true;
	output_open(&output, size);
	output_write(&output, data, size);
	return output_close(&output, blob);
}

struct blob store_bytes(const void *data, size_t size)
{
	struct blob blob = store_hash(data, size);

	if (!is_stored(blob))
		put(blob, data, size);
	return blob;
}

struct blob store_text(const char *text)
{
	return text ? store_bytes(text, strlen(text)) : (struct blob){0};
}

/* One pass, which hashes and, with an output, writes. */
static const char *scan(const struct source *source, char *chunk, struct output *output,
			struct blob *blob)
{
	XXH3_state_t state;

	XXH3_INITSTATE(&state);
	XXH3_128bits_reset(&state);
	for (size_t at = 0; at < source->size; at += CHUNK_BYTES) {
		size_t size = source->size - at < CHUNK_BYTES ? source->size - at : CHUNK_BYTES;
		const char *failure = source->read(source, at, size, chunk);

		if (failure)
			return failure;
		layer_unlock();
		XXH3_128bits_update(&state, chunk, size);
		if (output) {
			output_write(output, chunk, size);
			/* The disk then works while we do, and dirty pages do not pile up. */
			sync_file_range(output->fd, (off_t)at, (off_t)size, SYNC_FILE_RANGE_WRITE);
		}
		layer_lock();
	}
	*blob = blob_of(XXH3_128bits_digest(&state));
	return NULL;
}

static bool charge(uint64_t size)
{
	if (atomic_fetch_add(&capture_control->bytes, size) + size <=
	    capture_control->settings.max_bytes)
		return true;
	capture_control->bytes -= size;
	capture_control->full = true;
	return false;
}

/* It is hashed anew, so that the name is true even if the contents have changed meanwhile. */
static const char *write_contents(const struct source *source, char *chunk, struct blob *blob)
{
	struct output output;

	*blob = (struct blob){0};
	if (!charge(source->size))
		return STORE_FULL;
	output_open(&output, source->size);

	const char *failure = scan(source, chunk, &output, blob);

	if (!failure && is_stored(*blob))
		capture_control->bytes -= source->size;
	return output_close(&output, *blob) ? failure : STORE_FAILED;
}

/*
 * Whether large contents start as none did before, and there is room for them. They can then be
 * written at once, with no pass to learn whether they are stored. A wrong guess only costs time.
 */
static bool is_likely_new(const struct source *source, char *chunk)
{
	static uint64_t beginnings[N_BEGINNINGS];

	if (capture_control->bytes + source->size > capture_control->settings.max_bytes ||
	    source->read(source, 0, CHUNK_BYTES, chunk))
		return false;

	uint64_t hash = XXH3_64bits_withSeed(chunk, CHUNK_BYTES, source->size);
	bool is_new = beginnings[hash % N_BEGINNINGS] != hash;

	beginnings[hash % N_BEGINNINGS] = hash;
	return is_new;
}

static const char *store_large(const struct source *source, char *chunk, struct blob *blob)
{
	bool is_new = is_likely_new(source, chunk);
	const char *failure = is_new ? NULL : scan(source, chunk, NULL, blob);

	return !failure && (is_new || !is_stored(*blob)) ? write_contents(source, chunk, blob)
							 : failure;
}

/* What fits in one chunk is read from the device only once. */
static const char *store_chunk(const struct source *source, char *chunk, struct blob *blob)
{
	const char *failure = scan(source, chunk, NULL, blob);

	if (failure || is_stored(*blob))
		return failure;
	if (!charge(source->size)) {
		*blob = (struct blob){0};
		return STORE_FULL;
	}
	return put(*blob, chunk, source->size) ? NULL : STORE_FAILED;
}

const char *store_contents(const struct source *source, struct blob *blob)
{
	char *chunk = malloc(source->size < CHUNK_BYTES ? source->size + 1 : CHUNK_BYTES);

	if (!chunk)
		return "memory ran out";

	const char *failure = source->size > CHUNK_BYTES ? store_large(source, chunk, blob)
							 : store_chunk(source, chunk, blob);

	free(chunk);
	return failure;
}
