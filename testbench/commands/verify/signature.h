/* Holds a driver's three functions against driver.h, by its debug information. */
#ifndef VERIFY_SIGNATURE_H
#define VERIFY_SIGNATURE_H

#include "testbench/finding/finding.h"

/* Adds a `wrong-signature` for each function of @p library that differs. */
void signatures_check(const char *library, struct findings *findings);

#endif
