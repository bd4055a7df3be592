/*
 * Writing a crash on the thread table. It takes no lock and no memory: the crash may have left
 * either.
 */
#ifndef RECORD_CRASH_RECORD_H
#define RECORD_CRASH_RECORD_H

#include <stdbool.h>
#include <stdint.h>

/*
 * The first crash of a process is the one that stays. Its stack is that of the code which the
 * signal interrupted. @p handler is a return address in the layer's signal handler, by which that
 * is found. @p handled says that a handler of the program's ends the process.
 */
void crash_record(int signal, uintptr_t handler, bool handled, bool is_near_null);

#endif
