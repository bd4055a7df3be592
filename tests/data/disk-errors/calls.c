/* With -DDRIVER, a three-call driver that needs no device; else a program that calls it twice. */
#include "driver.h"

#include <stddef.h>

#define COUNT 300 /* too many to be written inline */

#ifdef DRIVER
int run_driver(CLObject *ocl, unsigned int buffer_size, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	(void)ocl;
	for (unsigned int i = 0; i < buffer_size; i++)
		output[i] = w1 * input1[i] * input1[i] + w2 * input2[i] * input2[i];
	return 0;
}
#else
int main(int argc, char **argv)
{
	int input[COUNT], output[COUNT];

	(void)argv;
	for (int i = 0; i < COUNT; i++)
		input[i] = i;
	return run_driver(NULL, COUNT, input, input, argc, 1, output) ||
	       run_driver(NULL, 2, input, input, 1, 1, output);
}
#endif
