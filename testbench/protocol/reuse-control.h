/* Turns on the serving of repeat builds from binaries. No included file may change meanwhile. */
#ifndef PROTOCOL_REUSE_CONTROL_H
#define PROTOCOL_REUSE_CONTROL_H

#define REBUILD_VARIABLE "CLRIG_REBUILD"
#define REBUILD_SETTING REBUILD_VARIABLE "=1"

#endif
