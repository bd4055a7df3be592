/* The devices on which processes under the layer launched kernels. */
#ifndef PROGRAM_USED_DEVICES_H
#define PROGRAM_USED_DEVICES_H

#include <jansson.h>
#include <stdbool.h>

/*
 * Adds those of a folder's journals to @p devices, a list as in the JSON report, once each.
 * @return whether the journals tell of any
 */
bool used_devices_read(const char *folder, json_t *devices);

#endif
