void sum(const int *x, int *total, uint n, int bug)
{
	for (uint i = 0; i < n; i++)
		*total += x[i];
}

void next(const uint *x, uint *y, uint n, uint key, int bug)
{
	for (uint i = 0; i < n; i++)
		y[i] = x[i] + 1;
}
