#define ALL (ONE + TWO)
