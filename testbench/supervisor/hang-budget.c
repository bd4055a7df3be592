#include "config.h"

#include "testbench/supervisor/hang-budget.h"

#include <math.h>

/* In timeouts: what the waits are planned to take, and where the shortest ones end. */
#define PLANNED 2.5
#define LIMIT 2.8

#define SHARE_OF_REST (2.0 / 3)
#define LEAST_SECONDS 0.2

static double spent;
static unsigned int hangs;

static double get_rest(double timeout)
{
	return PLANNED * timeout - spent;
}

double hang_budget_get_wait(double timeout)
{
	double rest = get_rest(timeout);

	if (rest >= timeout || hangs < 2)
		return timeout;
	/* Rounded, since messages show it. */
	return fmin(timeout, fmax(floor(10 * SHARE_OF_REST * rest) / 10, LEAST_SECONDS));
}

void hang_budget_charge(double seconds)
{
	spent += seconds;
	hangs++;
}

void hang_budget_reset(void)
{
	spent = 0;
	hangs = 0;
}

bool hang_budget_is_untouched(void)
{
	return hangs == 0;
}

bool hang_budget_has_room(double timeout)
{
	return get_rest(timeout) > timeout / 2;
}

bool hang_budget_is_spent(double timeout)
{
	return spent >= LIMIT * timeout;
}
