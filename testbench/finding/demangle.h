/* The names that programmers know functions by. */
#ifndef FINDING_DEMANGLE_H
#define FINDING_DEMANGLE_H

/*
 * A symbol's qualified name, without its parameters, its version or a suffix such as ".cold".
 * NULL gives NULL. Release the result with free().
 */
char *demangle(const char *symbol);

#endif
