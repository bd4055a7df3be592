/* The calling thread's Python frames, in a process that runs CPython 3.8 to 3.14. */
#ifndef CORE_PYTHON_FRAMES_H
#define CORE_PYTHON_FRAMES_H

#include <stdint.h>

/* An address in the interpreter's code; 0 if there is none whose frames can be read. */
uintptr_t python_interpreter_address(void);

/* The rest needs that address to be known. */

/* The same while the thread is at the same place in Python code. It costs a few loads a frame. */
uint64_t python_frames_key(void);

/* Innermost first. The texts are UTF-8, and last only for the call. */
void python_frames_visit(void (*visit)(const char *file, const char *function, int line,
				       void *data),
			 void *data);

#endif
