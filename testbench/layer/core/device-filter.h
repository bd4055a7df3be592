/* Hiding every device but the one that --device chose. */
#ifndef CORE_DEVICE_FILTER_H
#define CORE_DEVICE_FILTER_H

#include <CL/cl_icd.h>

/*
 * Replaces the entries of @p runtime through which devices are found, so that to the whole layer
 * the machine has one device. They read ONLY_DEVICE_VARIABLE at each call, because a worker first
 * opens its own devices, and they forward the call while it is not set.
 */
void device_filter_install(cl_icd_dispatch *runtime);

#endif
