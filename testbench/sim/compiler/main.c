#include "config.h"

int main(void)
{
	return 2;
}
