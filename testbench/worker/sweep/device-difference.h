/* Where the results of two devices part. */
#ifndef SWEEP_DEVICE_DIFFERENCE_H
#define SWEEP_DEVICE_DIFFERENCE_H

#include "testbench/worker/fixture.h"

/*
 * Runs a job on device 0 and on @p device, reading its buffers after every step, and adds a
 * `device-difference` for the first step after which they differ by more than its tolerance.
 * @return the finding, or NULL if they agree
 */
struct finding *device_difference_find_step(const struct fixture *fixture, size_t device,
					    struct findings *findings);

/*
 * Adds a `device-difference` unless what the vector checks is the same in both, with no tolerance.
 */
void device_difference_check_equal(const struct fixture *fixture, const struct outcome *root,
				   const struct outcome *other, size_t device,
				   struct findings *findings);

#endif
