#include "config.h"

#include "testbench/sim/runtime/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

struct field_header {
	uint64_t tag, size;
};

union descriptor_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(N_JOB_FDS * sizeof(int))];
};

static size_t add_padding(size_t size)
{
	return size / 8 * 8 + 8;
}

/* @return the new bytes, zeroed; or NULL */
static char *grow(struct message *message, size_t size)
{
	char *data =
		message->is_incomplete ? NULL : realloc(message->data, message->size + size + 1);

	if (!data) {
		message->is_incomplete = true;
		return NULL;
	}
	message->data = data;
	message->size += size;
	return memset(data + message->size - size, 0, size + 1);
}

void message_add(struct message *message, enum field_tag tag, const void *data, size_t size)
{
	struct field_header header = {tag, size};
	char *room = grow(message, sizeof(header) + add_padding(size));

	if (room)
		memcpy(mempcpy(room, &header, sizeof(header)), data, size);
}

void message_add_text(struct message *message, enum field_tag tag, const char *text)
{
	message_add(message, tag, text, strlen(text));
}

void message_append(struct message *message, const struct message *more)
{
	char *room = grow(message, more->size);

	if (room && more->size)
		memcpy(room, more->data, more->size);
	message->is_incomplete |= more->is_incomplete;
}

void message_clear(struct message *message)
{
	free(message->data);
	*message = (struct message){0};
}

bool message_next(const struct message *message, struct field *field)
{
	size_t at =
		field->data ? (size_t)(field->data - message->data) + add_padding(field->size) : 0;
	struct field_header header;

	if (at + sizeof(header) > message->size)
		return false;
	memcpy(&header, message->data + at, sizeof(header));
	at += sizeof(header);
	if (header.size >= message->size - at)
		return false;
	*field = (struct field){(enum field_tag)header.tag, message->data + at, header.size};
	return true;
}

struct field message_find(const struct message *message, enum field_tag tag)
{
	for (struct field field = {0}; message_next(message, &field);)
		if (field.tag == tag)
			return field;
	return (struct field){.tag = tag};
}

int descriptor_raise(int fd)
{
	if (fd < 0 || fd > STDERR_FILENO)
		return fd;

	int raised = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	close(fd);
	return raised;
}

int memory_file_new(const void *data, size_t size)
{
	struct rlimit limit;

	/* Writing past the limit would raise SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
		errno = EFBIG;
		return -1;
	}

	int fd = descriptor_raise(memfd_create("clrig-sim", MFD_CLOEXEC));

	for (size_t done = 0; fd >= 0 && done < size;) {
		ssize_t written = pwrite(fd, (const char *)data + done, size - done, (off_t)done);

		if (written < 0 && errno != EINTR) {
			close(fd);
			return -1;
		}
		done += written > 0 ? (size_t)written : 0;
	}
	return fd;
}

bool message_read(struct message *message, int fd)
{
	struct stat status;
	bool is_good = fstat(fd, &status) == 0 && grow(message, (size_t)status.st_size);

	for (size_t done = 0; is_good && done < message->size;) {
		ssize_t count = pread(fd, message->data + done, message->size - done, (off_t)done);

		is_good = count > 0 || (count < 0 && errno == EINTR);
		done += count > 0 ? (size_t)count : 0;
	}
	if (!is_good)
		message_clear(message);
	return is_good;
}

int descriptors_send(int socket, const int *fds, size_t count)
{
	union descriptor_space space = {.bytes = {0}};
	char byte = 0;
	struct msghdr packet = {.msg_iov = &(struct iovec){&byte, 1},
				.msg_iovlen = 1,
				.msg_control = &space,
				.msg_controllen = CMSG_SPACE(count * sizeof(int))};

	space.header.cmsg_level = SOL_SOCKET;
	space.header.cmsg_type = SCM_RIGHTS;
	space.header.cmsg_len = CMSG_LEN(count * sizeof(int));
	memcpy(CMSG_DATA(&space.header), fds, count * sizeof(int));
	return TEMP_FAILURE_RETRY(sendmsg(socket, &packet, MSG_NOSIGNAL)) == 1 ? 0 : -1;
}

int descriptors_receive(int socket, int *fds, size_t count)
{
	union descriptor_space space = {.bytes = {0}};
	char byte;
	struct msghdr packet = {.msg_iov = &(struct iovec){&byte, 1},
				.msg_iovlen = 1,
				.msg_control = &space,
				.msg_controllen = CMSG_LEN(count * sizeof(int))};

	if (TEMP_FAILURE_RETRY(recvmsg(socket, &packet, MSG_CMSG_CLOEXEC)) < 0)
		return -1;
	if (space.header.cmsg_len != CMSG_LEN(count * sizeof(int))) {
		errno = packet.msg_flags & MSG_CTRUNC ? EMFILE : EPIPE;
		return -1;
	}
	memcpy(fds, CMSG_DATA(&space.header), count * sizeof(int));
	return 0;
}
