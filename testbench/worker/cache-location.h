/* Where clrig keeps its cache of program binaries. */
#ifndef WORKER_CACHE_LOCATION_H
#define WORKER_CACHE_LOCATION_H

/*
 * Points $CLRIG_CACHE, which libclrig follows, at the user's choice or the default, by an absolute
 * path. Where that cannot be written, the cache lies in @p scratch and lasts as long as that does.
 */
void cache_location_choose(const char *scratch);

/* That folder, which is in @p scratch too if the cache is off. Release it with free(). */
char *cache_location_find(const char *scratch);

/* Turns libclrig's cache off, until the result is given to the second. That takes NULL too. */
char *cache_location_suspend(void);
void cache_location_resume(char *folder);

#endif
