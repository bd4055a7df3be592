#include "config.h"

#include "testbench/supervisor/oclgrind-pipe.h"

#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LOG_BYTES (4 << 20)
#define CHUNK_BYTES 65536
#define POLL_MILLISECONDS 100

struct oclgrind_pipe {
	int fd; /* open for writing too, so that it never reads as ended */
	pthread_t reader;
	atomic_bool closing;
	pthread_mutex_t lock;
	size_t size;
	char log[MAX_LOG_BYTES];
};

static void drain(struct oclgrind_pipe *pipe)
{
	char chunk[CHUNK_BYTES];

	pthread_mutex_lock(&pipe->lock);
	for (ssize_t size; (size = read(pipe->fd, chunk, sizeof(chunk))) > 0;) {
		size_t kept = MIN((size_t)size, sizeof(pipe->log) - pipe->size);

		memcpy(pipe->log + pipe->size, chunk, kept);
		pipe->size += kept;
	}
	pthread_mutex_unlock(&pipe->lock);
}

static void *read_until_closed(void *context)
{
	struct oclgrind_pipe *pipe = context;

	while (!pipe->closing) {
		poll(&(struct pollfd){.fd = pipe->fd, .events = POLLIN}, 1, POLL_MILLISECONDS);
		drain(pipe);
	}
	return NULL;
}

/* Signals are for the thread that waits for the program. */
static int start_reader(struct oclgrind_pipe *pipe)
{
	sigset_t all, former;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &former);

	int error = pthread_create(&pipe->reader, NULL, read_until_closed, pipe);

	pthread_sigmask(SIG_SETMASK, &former, NULL);
	return error;
}

struct oclgrind_pipe *oclgrind_pipe_open(const char *folder)
{
	struct oclgrind_pipe *pipe = xcalloc(1, sizeof(*pipe));
	char *path = text_format("%s/oclgrind.pipe", folder);

	pthread_mutex_init(&pipe->lock, NULL);
	pipe->fd = mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;

	int error = pipe->fd < 0 ? errno : start_reader(pipe);

	if (!error)
		setenv("OCLGRIND_LOG", path, 1);
	free(path);
	if (!error)
		return pipe;
	if (pipe->fd >= 0)
		close(pipe->fd);
	free(pipe);
	errno = error;
	return NULL;
}

void oclgrind_pipe_close(struct oclgrind_pipe *pipe)
{
	if (!pipe)
		return;
	unsetenv("OCLGRIND_LOG");
	pipe->closing = true;
	pthread_join(pipe->reader, NULL);
	close(pipe->fd);
	free(pipe);
}

char *oclgrind_pipe_take(struct oclgrind_pipe *pipe)
{
	drain(pipe);
	pthread_mutex_lock(&pipe->lock);

	char *log = text_format("%.*s", (int)pipe->size, pipe->log);

	pipe->size = 0;
	pthread_mutex_unlock(&pipe->lock);
	return log;
}
