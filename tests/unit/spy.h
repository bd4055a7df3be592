/*
 * Stands between the driver and OpenCL in the test programs that link it. It counts objects, and
 * stages the design's faults. Set the fields while no call is running.
 */
#ifndef UNIT_SPY_H
#define UNIT_SPY_H

#include <stdatomic.h>
#include <stdbool.h>

struct spy {
	/* Faults. Calls and commands are numbered from 1 since spy_reset(); 0 is none. */
	unsigned int failing_call;
	bool keeps_failing; /* that call's function fails from then on */
	unsigned int terminated_command;
	atomic_int busy_launches; /* so many do nothing */
	bool hides_argument_info;
	bool has_own_memory;	    /* the device claims to share none with the host */
	unsigned int largest_batch; /* unless 0: firmware_batch fails with more work-groups */
	bool dawdles;		    /* each launch takes a millisecond longer */

	/* What it saw. */
	atomic_uint calls, commands, launches, batches, waits;
	atomic_uint created;	     /* objects other than events */
	atomic_uint host_buffers;    /* those with CL_MEM_USE_HOST_PTR */
	atomic_uint most_groups;     /* in a launch of firmware_batch */
	atomic_uint most_events;     /* alive at once */
	_Atomic(const char *) fired; /* the function that failed */
	char build_options[256];
};

extern struct spy spy;

/* Ends all faults, and starts counting again. */
void spy_reset(void);

/* References that the program holds; spy_reset() leaves this alone. */
int spy_count_objects(void);

/* Fails the test if a command may still be running. */
void spy_expect_idle(void);

#endif
