/* The driver's firmware, built for a device. */
#ifndef THREE_CALL_FIRMWARE_PROGRAM_H
#define THREE_CALL_FIRMWARE_PROGRAM_H

#include "driver/clrig.h"

#define FIRMWARE_KERNEL "firmware"
#define FIRMWARE_BATCH_KERNEL "firmware_batch"

struct firmware {
	struct clrig_device *device;
	struct clrig_program *program;
	/* Only of our own text is it known that it writes every element, and nothing else. */
	bool is_ours;
	/* It runs on Oclgrind, which sees every access, but takes one to a guard for legal. */
	bool is_simulated;
	size_t group_size;
	bool requires_group_size;
};

/* Builds ./firmware.cl or, without such a file, the built-in copy. */
int firmware_load(struct firmware *firmware, struct clrig_device *device);
void firmware_unload(struct firmware *firmware);

/* How many work-groups it takes for @p count elements. */
size_t firmware_count_groups(const struct firmware *firmware, size_t count);

#endif
