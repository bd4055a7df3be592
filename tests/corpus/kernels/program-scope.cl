/*
 * Variables of the program.
 * options: -cl-std=CL3.0
 */

global int totals[2] = {100, 200};
global int *global latest = &totals[1];

/*
 * idiom: pointer_in_an_initial_value
 * about: A variable of the program starts out pointing into another.
 * pocl: Version 3.1 does not offer them.
 * buffer: out: {type: int, count: 2}
 * launch: global: 1, local: 1
 * gives: 203, 1
 */
kernel void pointer_in_an_initial_value(global const int *in, global int *out)
{
	*latest += in[0];
	out[0] = totals[1];
	out[1] = latest - totals;
}
