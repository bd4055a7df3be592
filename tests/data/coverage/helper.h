int halve(int x)
{
	if (x % 2)
		return x; /* only the first vector */
	return x / 2;	  /* only the second */
}
