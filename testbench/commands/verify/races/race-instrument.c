#include "config.h"

#include "testbench/commands/verify/races/race-instrument.h"

#include "driver/driver.h"
#include "testbench/protocol/race-control.h"

#include <stdlib.h>

static const struct races_control *control;

static void arm(const struct arming *arming)
{
	control = arming->control;
	control->begin(arming->notes);
}

static void after(const struct moment *moment)
{
	const char *offset = moment->object ? getenv(RACES_EXEMPT_VARIABLE) : NULL;

	if (offset)
		control->exempt((const char *)moment->object + strtoul(offset, NULL, 10),
				sizeof(((CLObject *)NULL)->thread_num));
}

const struct instrument races_instrument = {
	.name = "races",
	.always = true,
	.worker_setting = RACES_IDLE,
	.control_name = RACES_CONTROL_NAME,
	.arm = arm,
	.after = after,
};
