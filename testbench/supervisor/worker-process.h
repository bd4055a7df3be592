/* The supervisor's handle on one worker process. The other end is service.h. */
#ifndef SUPERVISOR_WORKER_PROCESS_H
#define SUPERVISOR_WORKER_PROCESS_H

#include "testbench/supervisor/watchdog.h"
#include "testbench/worker/message.h"

struct worker;

enum ending_kind {
	ENDING_DONE, /* the only one that the worker survives */
	ENDING_CRASH,
	ENDING_EXIT,
	ENDING_HANG,
	ENDING_INTERRUPT, /* by a signal, or by a fault of the machine: the run cannot go on */
};

/* The code of an exit if it was only a thread that ended, in a call that should have returned. */
#define ENDING_LOST_THREAD (-1)

/* How a request ended. */
struct ending {
	enum ending_kind kind;
	int code;	/* the signal, or the exit status */
	double seconds; /* that a hang was waited for */
	enum phase phase;
	enum hang hang;
	bool has_harness; /* rather than a driver, for the words that name the phase */
};

struct worker_request {
	const struct message_type *type; /* of the message, which chooses the service */
	const void *message;
	const struct message_type *reply_type; /* or NULL, to ignore the replies */

	double timeout;			 /* seconds without progress */
	bool is_short;			 /* as in struct watchdog */
	struct close_watch *close_watch; /* or NULL */
	double time_limit; /* seconds after which it is ended like a hang, whatever it does; or 0 */
	double grace;	   /* after an interrupt, seconds to wait for the worker to obey `stop` */
	bool is_probe;	   /* it only tries out a suspect, so its hang is not announced */
	bool has_harness;  /* the supervisor sets it */
	bool is_sent;	   /* by worker_send(), so there is only its end to wait for */

	/* The reply is released afterwards; see message_free(). */
	void (*on_reply)(void *reply, void *context);
	/* Ten times a second; or NULL. */
	void (*on_tick)(const struct worker_shm *worker_shm, void *context);
	/* Names what is in flight, to announce a hang on standard error; or NULL. */
	char *(*describe)(const struct worker_shm *worker_shm, void *context);
	void *context;
};

/*
 * Starts `clrig worker`, which dies with this process at the latest.
 * @param environment NULL-terminated NAME=VALUE entries to add to ours; or NULL.
 * @return NULL with errno set on failure.
 */
struct worker *worker_start(char *const *environment, bool show_output);

/*
 * For a debugger: at the next worker_start() this process becomes the worker, with its standard
 * streams, and a child goes on as the supervisor. That worker is never killed or timed out.
 */
void worker_start_in_place(void);

/* Kills the worker, and whatever it started, if they are still there. */
void worker_free(struct worker *worker);

/* Has @p blames_machine decide on each symptom that the worker shows; true ends the request. */
void worker_check_symptoms(struct worker *worker,
			   bool (*blames_machine)(const struct worker_shm *worker_shm,
						  void *context),
			   void *context);

/* What the worker gave to symptom_blame_machine(), or NULL. */
const char *worker_get_machine_trouble(const struct worker *worker);

/* Lets the worker begin. Its replies wait for worker_ask(), and nothing watches it until then. */
void worker_send(struct worker *worker, const struct worker_request *request);

/* Sends a request and waits for its end. */
struct ending worker_ask(struct worker *worker, const struct worker_request *request);

/* The id that it has, or had. */
int worker_get_pid(const struct worker *worker);

const struct worker_shm *worker_get_shm(const struct worker *worker);

/* How long the last hang was really waited for, which on a loaded machine is beyond its limit. */
double worker_get_waited(const struct worker *worker);

/* What run_statistics_take() gave after the last request; NULL if nothing, or if it died. */
json_t *worker_get_run_statistics(const struct worker *worker);

/* Adds the `crash`, `exit` or `timeout` finding, with the last lines that the worker printed. */
struct finding *worker_explain(const struct worker *worker, struct ending ending, enum blame blame,
			       struct findings *findings);

#endif
