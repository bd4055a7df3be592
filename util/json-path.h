/* JSON strings are UTF-8 and paths need not be, so paths travel with their high bytes escaped. */
#ifndef UTIL_JSON_PATH_H
#define UTIL_JSON_PATH_H

#include <jansson.h>

/* NULL gives NULL, both ways. Release the path with free(). */
json_t *json_path(const char *path);
char *json_path_value(const json_t *value);

#endif
