/*
 * Trying out suspects. Probes have a supervisor of their own, so that what they do to a worker
 * reaches neither the run's figures nor its findings.
 */
#ifndef STRESS_PROBE_H
#define STRESS_PROBE_H

#include "testbench/commands/stress/reproducer.h"

/* It starts zeroed, but for the source list. */
struct prober {
	struct source_list *source_list;
	struct supervisor *supervisor;
	struct report *report; /* never shown */
	size_t files;	       /* written so far */
	bool stopped;	       /* by an interrupt, or for want of a worker */
};

void prober_clear(struct prober *prober);

enum probe_flags {
	PROBE_FRESH = 1 << 0,	/* in a process that nothing has run in */
	PROBE_PATIENT = 1 << 1, /* with the whole of --timeout, not a few seconds */
	PROBE_HASTY = 1 << 2, /* with so short a timeout that a slow request may look like a hang */
};

/* Release it with probe_clear(). */
struct probe {
	struct findings findings;
	const struct finding *error; /* the worker's crash, else the first error; or NULL */
	bool died;
	double seconds; /* that a run took */
};

/* Runs the reproducer just as `clrig replay` would. */
struct probe probe_reproducer(struct prober *prober, const struct reproducer *reproducer,
			      unsigned int flags);

/* Runs the harness, with other @p settings than the source list's. */
struct probe probe_harness(struct prober *prober, const struct stress_settings *settings,
			   unsigned int flags);

/* The run's settings, cut down to the request @p key, which must outlast them. */
struct stress_settings probe_settings_alone(const struct stress_settings *settings,
					    const struct stimulus_key *key);

/* Runs one request of any source. */
struct probe probe_alone(struct prober *prober, const struct source *source,
			 struct stimulus_key key, unsigned int flags);

void probe_clear(struct probe *probe);

/* The first error of that rule, or NULL. */
const struct finding *probe_find(const struct probe *probe, enum rule rule);

#endif
