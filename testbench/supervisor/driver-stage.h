/* Getting a driver or harness ready: its library and, for a driver, a folder with firmware.cl. */
#ifndef SUPERVISOR_DRIVER_STAGE_H
#define SUPERVISOR_DRIVER_STAGE_H

#include "testbench/supervisor/supervisor.h"

/* The absolute path that the driver's library has, or will have. Release it with free(). */
char *driver_stage_library(const char *driver, const char *scratch);

/* Compiles a driver that is source, with @p flags after the user's unless they are NULL. */
enum trouble driver_stage_compile(const struct rig_settings *settings, const char *flags, bool gpu,
				  const char *library, char **error);

/* The firmware that the driver gets. Release the path with free(). */
char *driver_stage_firmware(const struct rig_settings *settings);

/* Compiles the driver if it is source, and puts the firmware in @p scratch. */
enum trouble driver_stage(const struct rig_settings *settings, bool gpu, const char *scratch,
			  char **error);

#endif
