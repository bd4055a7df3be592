#include "mine.h"

#define FIXED
#include "examples/driver.c" // NOLINT(bugprone-suspicious-include)

void *mine_open(void)
{
	return init_driver();
}

int mine_square(void *mine, int x, int *square)
{
	return run_driver(mine, 1, &x, &x, 1, 0, square);
}

int mine_close(void *mine)
{
	return shutdown_driver(mine);
}
