/* How clrig turns the scheduler on, and how a worker steers it from within the same process. */
#ifndef PROTOCOL_SCHEDULE_CONTROL_H
#define PROTOCOL_SCHEDULE_CONTROL_H

#include "testbench/protocol/schedule-log.h"

/* For a program, its value is the absolute path of a file that holds a struct sheet. */
#define SCHEDULE_VARIABLE "CLRIG_SCHEDULE"
#define SCHEDULE_IDLE SCHEDULE_VARIABLE "=idle"

#define SCHEDULE_CONTROL_NAME "clrigScheduleControl"

/* For the rig's threads, outside the subject's calls. */
struct schedule_control {
	/* The calling thread becomes MAIN_TASK. @p give_up ends the process, once the log says why.
	 */
	void (*begin)(struct sheet *sheet, void (*give_up)(void));
	/*
	 * First on each of @p count threads that the main one starts and then waits for. It returns
	 * when all have come and it is this one's turn. The task lasts as long as the thread.
	 */
	void (*join_wave)(uint32_t id, uint32_t index, uint32_t count);
	/* A scheduling point that counts as progress. @p name must be a constant. */
	void (*pass)(const char *name);
	/* On the main thread: lets all other tasks run for as long as they get anywhere. */
	void (*drain)(void);
	/* Threads that are still alive never run again. */
	void (*end)(void);
};

#endif
