/* A helper for bounds.cl, so that a finding has to name a header. */
int sum_window(global const int *first, int width)
{
	int sum = 0;

	for (int k = 0; k < width; k++)
		sum += first[k]; /* guilty: overread_in_header */
	return sum;
}
