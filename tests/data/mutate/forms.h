int twice(int x)
{
	return x << 1;
}
