kernel void add(global const int *from, global int *to, int at)
{
	size_t i = get_global_id(0);

	to[i] = from[i + at] + 1; /* stray */
}
