/*
 * Intel's unified shared memory and buffer device addresses. A runtime that lacks them gets them
 * here, made of SVM and put beneath any layer.
 */
#ifndef EXTENSIONS_EMULATED_H
#define EXTENSIONS_EMULATED_H

#include <CL/cl_ext.h>

#define MEM_DEVICE_PRIVATE_ADDRESS 0x5000
#define MEM_DEVICE_ADDRESS 0x5001
#define EXEC_INFO_DEVICE_PTRS 0x5002

/* The platform's function of that name. */
void *emulated_look_up(const char *name);

#endif
