#include "config.h"

#include "testbench/supervisor/fault-environment.h"

#include "testbench/protocol/journal-format.h"
#include "testbench/supervisor/program/layer-environment.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct injector {
	char *folder;
	char **environment;
};

static char **list_settings(char *const *others)
{
	char **settings = NULL;
	size_t count = 0;

	for (; others && *others; others++)
		*PUSH(settings, count) = xstrdup(*others);
	*PUSH(settings, count) = xstrdup(FAULTS_IDLE);
	*PUSH(settings, count) = NULL;
	return settings;
}

/* Turns the settings into a whole environment; or into NULL, with a message. */
static void add_layer(struct injector *injector, char **error)
{
	char **settings = injector->environment;
	/* Faults need no sources, and each run with them builds its program anew. */
	struct trace_setup setup = {.settings = (const char *const *)settings,
				    .keeps_build_cache = true};

	setup.folder = injector->folder = file_make_scratch();
	if (!setup.folder)
		*error =
			text_format("cannot make a scratch folder in $TMPDIR: %s", strerror(errno));
	injector->environment = setup.folder ? trace_environment(&setup, error) : NULL;
	trace_environment_free(settings);
}

struct injector *injector_new(struct rig_settings *settings, struct report *report)
{
	struct injector *injector = xcalloc(1, sizeof(*injector));
	char *error = NULL;

	injector->environment = list_settings(settings->environment);
	/* Under `clrig monitor`, say, the layer is there already, and must keep its journal. */
	if (!getenv(JOURNAL_FOLDER_VARIABLE))
		add_layer(injector, &error);
	if (injector->environment) {
		settings->environment = injector->environment;
		return injector;
	}
	result_set_trouble(report_add(report, "faults", NULL), TROUBLE_MACHINE, "%s", error);
	free(error);
	injector_free(injector);
	return NULL;
}

void injector_free(struct injector *injector)
{
	if (!injector)
		return;
	if (injector->folder)
		file_remove_tree(injector->folder);
	trace_environment_free(injector->environment);
	free(injector->folder);
	free(injector);
}

const struct faults_control *injector_find_control(const struct rig *rig)
{
	return rig_find_control(rig, FAULTS_CONTROL_NAME);
}
