/*
 * The activity client tells `clrig verify` what the rules do not: whether a driver launches at all,
 * or without end; where it was last; and whether anything of it is still at work. This is shared
 * with clrig's side, so it includes nothing of the layer's.
 */
#ifndef PROTOCOL_ACTIVITY_CONTROL_H
#define PROTOCOL_ACTIVITY_CONTROL_H

/* The kinds of the evidence that it gives. */
#define ACTIVITY_LAUNCH "last-launch"
#define ACTIVITY_ERROR "first-error" /* also given when the driver calls exit() */
#define ACTIVITY_CALL "last-call"

/* The kind of a violation that it reports. */
#define ACTIVITY_ACCESS_FLAGS "access-flags"

#endif
