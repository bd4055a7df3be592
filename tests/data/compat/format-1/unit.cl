#include "factor.h"
#include "sum.h"

int scaled(int x)
{
	return x * FACTOR + OWN + ALL;
}
