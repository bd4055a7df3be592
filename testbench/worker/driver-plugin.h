/* A three-call driver, loaded into this process. Ours is loaded like anyone else's. */
#ifndef WORKER_DRIVER_PLUGIN_H
#define WORKER_DRIVER_PLUGIN_H

/* The CLObject is opaque here, since a driver may come with a header of its own. */
struct plugin {
	void *(*init)(void);
	int (*run)(void *object, unsigned int count, int *input1, int *input2, int w1, int w2,
		   int *output);
	int (*shutdown)(void *object);
	void *handle;
};

/* The library stays loaded, since its threads and exit handlers may outlive shutdown_driver(). */
int plugin_load(const char *library, struct plugin *plugin, char **error);

/* Only for one that has left no thread or callback behind. The next load starts afresh. */
void plugin_unload(struct plugin *plugin);

#endif
