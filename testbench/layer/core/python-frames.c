/*
 * Python's own functions for this need the interpreter's lock, which PyOpenCL drops around many
 * calls, and they allocate, which can run destructors that call OpenCL. So the frames are read in
 * place, as debuggers and profilers do. That is safe because only the thread itself changes them.
 */
#include "config.h"

#include "testbench/layer/core/python-frames.h"

#include "testbench/layer/core/layer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FRAMES 128
#define MAX_FUNCTION 256
#define NONE (-1)
#define CODE_UNIT 2

/* Offsets that no version has changed. */
#define OBJECT_TYPE 8
#define TYPE_BASIC_SIZE 32
#define STRING_LENGTH 16
#define STRING_STATE 32

/* NULL in other processes. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern const char PyCode_Type[] __attribute__((weak));
const char *Py_GetVersion(void) __attribute__((weak));
const char *PyGILState_GetThisThreadState(void) __attribute__((weak));
int PyCode_Addr2Line(const void *code, int offset) __attribute__((weak));
int Py_IsFinalizing(void) __attribute__((weak));
int _Py_IsFinalizing(void) __attribute__((weak)); /* its name before 3.13 */
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Offsets in the structs of a 64-bit build. */
static const struct layout {
	int minor;
	int current, within;	  /* in a thread's state, and in what that points to; or NONE */
	int previous, code, next; /* in a frame */
	int next_unit;		  /* the bytes that `next` counts; 0 if it is a pointer */
	int first_line, file, name, code_size; /* in a code object */
	int ascii_size, compact_size;	       /* of a string's header */
} layouts[] = {
	{8, 24, NONE, 24, 32, 104, 1, 40, 104, 112, 176, 48, 72},
	{9, 24, NONE, 24, 32, 104, 1, 40, 104, 112, 176, 48, 72},
	{10, 24, NONE, 24, 32, 96, CODE_UNIT, 40, 104, 112, 176, 48, 72},
	{11, 56, 8, 48, 32, 56, 0, 72, 112, 128, 184, 48, 72},
	{12, 56, 0, 8, 0, 56, 0, 68, 112, 128, 192, 40, 56},
	{13, 72, NONE, 8, 0, 56, 0, 68, 112, 128, 200, 40, 56},
	{14, 72, NONE, 8, 0, 56, 0, 68, 112, 128, 208, 40, 56},
};

static const struct layout *layout;

#define FIELD(type, object, offset)                                   \
	({                                                            \
		type value_;                                          \
		memcpy(&value_, (object) + (offset), sizeof(value_)); \
		value_;                                               \
	})

static const struct layout *find_layout(void)
{
	if (sizeof(void *) != 8 || !Py_GetVersion || !PyCode_Addr2Line ||
	    strncmp(Py_GetVersion(), "3.", 2) != 0)
		return NULL;

	long minor = strtol(Py_GetVersion() + 2, NULL, 10);

	/* The size rules out builds with other layouts, such as free-threaded ones. */
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (layouts[i].minor == minor &&
		    FIELD(long, PyCode_Type, TYPE_BASIC_SIZE) == layouts[i].code_size)
			return &layouts[i];
	return NULL;
}

uintptr_t python_interpreter_address(void)
{
	layout = layout ?: find_layout();
	return layout ? (uintptr_t)PyCode_Addr2Line : 0;
}

/* While Python shuts down, one thread frees the states of the others. */
static const char *innermost_frame(void)
{
	bool is_ending = Py_IsFinalizing ? Py_IsFinalizing() : _Py_IsFinalizing();
	const char *state = is_ending ? NULL : PyGILState_GetThisThreadState();
	const char *current = state ? FIELD(const char *, state, layout->current) : NULL;

	return current && layout->within != NONE ? FIELD(const char *, current, layout->within)
						 : current;
}

/* NULL for the frames that stand for C code. Since 3.14 the pointer's lowest bits are a tag. */
static const char *code_of(const char *frame)
{
	const char *code = FIELD(const char *, frame, layout->code);

	code -= (uintptr_t)code % sizeof(void *);
	return code && FIELD(const char *, code, OBJECT_TYPE) == PyCode_Type ? code : NULL;
}

static int offset_in(const char *code, const char *frame)
{
	if (layout->next_unit)
		return FIELD(int, frame, layout->next) * layout->next_unit;
	return (int)(FIELD(const char *, frame, layout->next) - (code + layout->code_size));
}

#define FOR_EACH_FRAME(count)                                                        \
	for (const char *frame = innermost_frame(); frame && (count)++ < MAX_FRAMES; \
	     frame = FIELD(const char *, frame, layout->previous))

uint64_t python_frames_key(void)
{
	uint64_t key = 0;
	size_t count = 0;

	FOR_EACH_FRAME(count) {
		const char *code = code_of(frame);

		if (!code)
			continue;
		/* Code that has been freed leaves its address to other code. */
		uint64_t identity = (uintptr_t)code + 3 * FIELD(uintptr_t, code, layout->file) +
				    5 * FIELD(uintptr_t, code, layout->name);
		uint64_t place = (uint64_t)FIELD(int, code, layout->first_line) << 44 ^
				 (uint64_t)offset_in(code, frame) << 28;

		key = (key ^ key >> 29 ^ identity ^ place) * 0x9e3779b97f4a7c15U;
	}
	return key;
}

static char *put_utf8(char *text, uint32_t character)
{
	int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

	/* That is how Python keeps the bytes of a file's name that are not UTF-8. */
	if (character >= 0xdc80 && character <= 0xdcff)
		more = 0;
	*text++ = (char)(more ? 0xff80 >> more | character >> 6 * more : character);
	while (more--)
		*text++ = (char)(0x80 | (character >> 6 * more & 0x3f));
	return text;
}

static void copy_string(char *text, size_t size, const char *string)
{
	struct state {
		unsigned interned : 2, width : 3, is_compact : 1, is_ascii : 1;
	} state = FIELD(struct state, string, STRING_STATE);
	const char *data = string + (state.is_ascii ? layout->ascii_size : layout->compact_size);
	size_t length = state.is_compact ? FIELD(size_t, string, STRING_LENGTH) : 0;
	const char *end = text + size - sizeof(uint32_t);

	for (; length && text < end; length--, data += state.width)
		text = put_utf8(text, state.width == 1	 ? FIELD(uint8_t, data, 0)
				      : state.width == 2 ? FIELD(uint16_t, data, 0)
							 : FIELD(uint32_t, data, 0));
	*text = '\0';
}

void python_frames_visit(void (*visit)(const char *file, const char *function, int line,
				       void *data),
			 void *data)
{
	static char file[PATH_MAX], function[MAX_FUNCTION];
	size_t count = 0;

	FOR_EACH_FRAME(count) {
		const char *code = code_of(frame);

		if (!code)
			continue;
		copy_string(file, sizeof(file), FIELD(const char *, code, layout->file));
		copy_string(function, sizeof(function), FIELD(const char *, code, layout->name));
		/* In 3.12, a frame that stands for C code has code of that name. */
		if (strcmp(file, "<shim>") != 0)
			visit(file, function, PyCode_Addr2Line(code, offset_in(code, frame)), data);
	}
}
