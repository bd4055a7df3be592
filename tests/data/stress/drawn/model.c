void sum(const int *x, int *total, unsigned int n, int bug)
{
	for (unsigned int i = 0; i < n; i++)
		*total += x[i];
}

void next(const unsigned int *x, unsigned int *y, unsigned int n, unsigned int key, int bug)
{
	for (unsigned int i = 0; i < n; i++)
		y[i] = x[i] + 1;
}
