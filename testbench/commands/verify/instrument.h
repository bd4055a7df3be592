/*
 * An instrument steers one of the layer's clients through a scenario. Any number can take part in
 * one: faults on a hostile device, say. To add one, define it and list it in instrument.c.
 */
#ifndef VERIFY_INSTRUMENT_H
#define VERIFY_INSTRUMENT_H

#include "testbench/commands/verify/scenario.h"
#include "testbench/protocol/caller-array.h"

#define INSTRUMENT_NOTES_BYTES (2 << 20)

/* A call into a library, as the hooks see it. */
struct moment {
	const struct step *step;
	/* Of a three-call request. One array for both inputs is one loan. */
	const struct lent_array *loans;
	size_t n_loans;
	const void *object; /* after init_driver(): what it returned */
};

struct arming {
	const void *control; /* the client's */
	const struct scenario *scenario;
	const json_t *settings; /* this instrument's; NULL if it is there only by `always` */
	void *notes;		/* INSTRUMENT_NOTES_BYTES of zeros, which outlive a crash */
};

/* Every hook is optional. */
struct instrument {
	const char *name; /* its key in scenario.instruments and run result.readings */
	bool always;	  /* it takes part in every scenario of a library */

	/* NAME=value that loads the client into every worker, where it is idle until armed. */
	const char *worker_setting;
	/* What clGetExtensionFunctionAddressForPlatform() is asked for. */
	const char *control_name;

	/* In the worker, on the rig's threads. `arm` comes before the library is loaded. */
	void (*arm)(const struct arming *arming);
	/* First and last on each thread that makes requests. @p first is its first step. */
	void (*thread_begin)(const struct step *first);
	void (*thread_end)(const struct step *first);
	/* Around each call, on its thread. In `after` a driver's step has its status, but no
	 * answer. */
	void (*before)(const struct moment *moment);
	void (*after)(const struct moment *moment);
	/* After the last call, before the library is unloaded: lets go of what is held back. */
	void (*drain)(void);
	/* After the leak check. It leaves the client idle, and gives a new reference or NULL. */
	json_t *(*read)(void);

	/* In clrig: the NAME=value that arms the client in a program. Release it with free(). */
	char *(*program_setting)(const json_t *settings);
};

/* The row @p index of the table, or NULL past its end. */
const struct instrument *instrument_get(size_t index);

/* What @p instrument got as arming.notes in the scenario that used @p worker_shm last. */
const void *instrument_get_notes(const struct instrument *instrument,
				 const struct worker_shm *worker_shm);

/*
 * In a worker, from any thread: ends the scenario and the process at once, and the run result says
 * ENDING_DONE. For when the cause has been reported and the subject's threads cannot go on.
 */
__attribute__((noreturn)) void instrument_cut_short(void);

#endif
