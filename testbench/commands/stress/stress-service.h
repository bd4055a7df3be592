/*
 * The "stress" service: prepares the sources, then runs the traffic until it ends or all have
 * failed. The other end is traffic-request.h.
 *
 * Request: the members of struct traffic_shape; seed, min_size, max_size, only; elapsed, cycle and
 * turns to carry on from; and sources of {group, retired} with {workload, file}, {file, entry,
 * name} or a harness's {file}.
 * Messages: source (its index) with one of skip, xfail, bad_input, machine_trouble, findings,
 * and failure, which is {thread, index, findings}; or driver, the findings of its start or stop.
 */
#ifndef STRESS_STRESS_SERVICE_H
#define STRESS_STRESS_SERVICE_H

#include "testbench/worker/service.h"

extern const struct service stress_service;

#endif
