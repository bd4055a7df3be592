/*
 * Serves a repeat of clCompileProgram and clLinkProgram as a repeat build is served. A compilation
 * that has succeeded before is put off until someone needs its result, and a link that is served
 * from a binary never does. Nothing here needs the lock.
 */
#ifndef REUSE_LINK_REUSE_H
#define REUSE_LINK_REUSE_H

/* Wraps layer_next, once that has the wrappers for builds. */
void link_reuse_install(void);

#endif
