/* A packed struct is an array: its type's name, its bytes as hex digits, and each listed member. */
#include "config.h"

#include "testbench/worker/message.h"

#include "util/json-path.h"

#include <stdlib.h>
#include <string.h>

enum {
	PACKED_NAME,
	PACKED_BYTES,
	PACKED_MEMBERS
};

static json_t *pack_bytes(const unsigned char *bytes, size_t size)
{
	char *digits = xmalloc(2 * size + 1);

	for (size_t i = 0; i < size; i++) {
		digits[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
		digits[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
	}

	json_t *packed = must(json_stringn_nocheck(digits, 2 * size));

	free(digits);
	return packed;
}

static int digit_value(char digit)
{
	return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

static size_t count_elements(const struct message_member *member, const char *message)
{
	return *(const size_t *)(message + member->count_offset);
}

static json_t *pack_member(const struct message_member *member, const char *message)
{
	const void *place = message + member->offset;

	if (member->kind == MEMBER_TEXT)
		return json_path(*(const char *const *)place);
	if (member->kind == MEMBER_FINDINGS)
		return findings_to_json(place);
	if (member->kind == MEMBER_JSON)
		return json_incref(*(json_t *const *)place);

	const char *elements = *(const char *const *)place;
	json_t *array = must(json_array());

	for (size_t i = 0; i < count_elements(member, message); i++)
		json_array_append_new(
			array, message_pack(member->element, elements + i * member->element->size));
	return array;
}

json_t *message_pack(const struct message_type *type, const void *message)
{
	if (!message)
		return NULL;

	json_t *packed = must(json_pack("[s, o]", type->name, pack_bytes(message, type->size)));

	for (const struct message_member *member = type->members; member->kind; member++)
		json_array_append_new(packed, pack_member(member, message) ?: json_null());
	return packed;
}

static bool is_of_type(const struct message_type *type, const json_t *packed)
{
	return text_equal(json_string_value(json_array_get(packed, PACKED_NAME)), type->name) &&
	       json_string_length(json_array_get(packed, PACKED_BYTES)) == 2 * type->size;
}

static void unpack_into(const struct message_type *type, const json_t *packed, char *message)
{
	const char *digits = json_string_value(json_array_get(packed, PACKED_BYTES));
	size_t index = PACKED_MEMBERS;

	for (size_t i = 0; i < type->size; i++)
		message[i] =
			(char)(digit_value(digits[2 * i]) * 16 + digit_value(digits[2 * i + 1]));
	for (const struct message_member *member = type->members; member->kind; member++) {
		json_t *value = json_array_get(packed, index++);
		void *place = message + member->offset;

		if (member->kind == MEMBER_TEXT) {
			*(char **)place = json_path_value(value);
		} else if (member->kind == MEMBER_FINDINGS) {
			*(struct findings *)place = (struct findings){0};
			findings_from_json(place, value);
		} else if (member->kind == MEMBER_JSON) {
			*(json_t **)place = json_is_null(value) ? NULL : json_incref(value);
		} else {
			size_t count = json_array_size(value), size = member->element->size;
			char *elements = *(char **)place = xcalloc(count, size);

			*(size_t *)(message + member->count_offset) = count;
			for (size_t i = 0; i < count; i++)
				unpack_into(member->element, json_array_get(value, i),
					    elements + i * size);
		}
	}
}

void *message_unpack(const struct message_type *type, const json_t *packed)
{
	if (!type || !is_of_type(type, packed))
		return NULL;

	char *message = xcalloc(1, type->size);

	unpack_into(type, packed, message);
	return message;
}

void *message_copy(const struct message_type *type, const void *message)
{
	json_t *packed = message_pack(type, message);
	void *copy = message_unpack(type, packed);

	json_decref(packed);
	return copy;
}

static void clear(const struct message_type *type, char *message)
{
	for (const struct message_member *member = type->members; member->kind; member++) {
		void *place = message + member->offset;

		if (member->kind == MEMBER_FINDINGS) {
			findings_clear(place);
		} else if (member->kind == MEMBER_JSON) {
			json_decref(*(json_t **)place);
		} else {
			char *elements = *(char **)place;

			for (size_t i = 0;
			     elements && member->element && i < count_elements(member, message);
			     i++)
				clear(member->element, elements + i * member->element->size);
			free(elements);
		}
	}
}

void message_free(const struct message_type *type, void *message)
{
	if (message)
		clear(type, message);
	free(message);
}
