/*
 * What clrig and its workers send each other. Both ends are the same program, so a message is a
 * plain struct, and travels as its bytes. Its type lists the members that point elsewhere, so that
 * what they point to travels too:
 *
 *	struct greeting { unsigned int times; const char *name; };
 *	MESSAGE_TYPE(greeting, MESSAGE_POINTER(greeting, name));
 *
 * That defines `greeting_type`. Every pointer in the struct must be listed, and each may be NULL.
 * Padding travels too, which Valgrind reports as a use of uninitialised bytes; nothing reads it.
 */
#ifndef WORKER_MESSAGE_H
#define WORKER_MESSAGE_H

#include "testbench/finding/finding.h"

#include <stddef.h>

struct message_member {
	enum {
		MEMBER_END,
		MEMBER_TEXT,
		MEMBER_FINDINGS,
		MEMBER_JSON, /* for what goes into a report as it is */
		MEMBER_ARRAY,
	} kind;
	size_t offset;
	/* Of an array. */
	size_t count_offset;
	const struct message_type *element;
};

struct message_type {
	const char *name;
	size_t size;
	const struct message_member *members;
};

#define MESSAGE_TYPE(tag, ...)                   \
	const struct message_type tag##_type = { \
		#tag, sizeof(struct tag),        \
		(const struct message_member[]){__VA_ARGS__ __VA_OPT__(, ){0}}}

/* A string of any bytes, a struct findings or a json_t pointer. */
#define MESSAGE_POINTER(tag, member)                          \
	{                                                     \
		.kind = _Generic(((struct tag *)0)->member, \
		 char *: MEMBER_TEXT,                       \
		 const char *: MEMBER_TEXT,                 \
		 struct findings: MEMBER_FINDINGS,          \
		 json_t *: MEMBER_JSON),                    \
	 .offset = offsetof(struct tag, member) \
	}

/* A pointer to as many `struct element` as the size_t member @p count says. */
#define MESSAGE_ARRAY(tag, member, count, element)                                       \
	{                                                                                \
		MEMBER_ARRAY, offsetof(struct tag, member), offsetof(struct tag, count), \
			&element##_type                                                  \
	}

/* The form in which it travels. NULL gives NULL. */
json_t *message_pack(const struct message_type *type, const void *message);

/* @return NULL unless @p packed is of that type. Release the result with message_free(). */
void *message_unpack(const struct message_type *type, const json_t *packed);

void *message_copy(const struct message_type *type, const void *message);

/* To keep what a member points to, take it and zero the member first. */
void message_free(const struct message_type *type, void *message);

#endif
