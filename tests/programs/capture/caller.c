/* A test program that is linked with a shared three-call driver, for `capture --calls`. */
#include "config.h"

#include "driver/driver.h"

#include <stdio.h>

int main(void)
{
	int a[] = {1, 2, 3}, b[] = {4, 5, 6}, out[3];
	CLObject *driver = init_driver();

	if (!driver || run_driver(driver, 3, a, b, 6, 7, out) != 0)
		return 1;
	printf("%d\n", out[2]);
	if (run_driver(driver, 2, a, a, 1, 1, out) != 0 ||
	    run_driver(driver, 3, NULL, b, 1, 1, out) == 0)
		return 1;
	return shutdown_driver(driver) != 0;
}
