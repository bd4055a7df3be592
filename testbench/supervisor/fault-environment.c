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

static int add_layer(struct injector *injector, struct rig_settings *settings, char **error)
{
	/* Faults need no sources, and each run with them builds its program anew. */
	struct trace_setup setup = {.settings = (const char *const *)settings->environment,
				    .keeps_build_cache = true};

	setup.folder = injector->folder = file_make_scratch();
	if (!setup.folder)
		return FAIL(error, "cannot make a scratch folder in $TMPDIR: %s", strerror(errno));
	injector->environment = trace_environment(&setup, error);
	if (!injector->environment)
		return -1;
	settings->environment = injector->environment;
	return 0;
}

static int turn_on_faults(const char *folder, char **error)
{
	struct control_block *control = control_block_map(folder, CONTROL_BLOCK_SIZE(clients));

	if (!control)
		return FAIL(error, "%s: %s", folder, strerror(errno));
	control->clients.faults = true;
	control_block_unmap(control);
	return 0;
}

struct injector *injector_new(struct rig_settings *settings, struct report *report)
{
	struct injector *injector = xcalloc(1, sizeof(*injector));
	char *error = NULL;

	/* Under `clrig monitor`, say, the layer is there already, and must keep its journal. */
	const char *inherited = getenv(JOURNAL_FOLDER_VARIABLE);

	if ((inherited || add_layer(injector, settings, &error) == 0) &&
	    turn_on_faults(inherited ? inherited : injector->folder, &error) == 0)
		return injector;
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

const struct worker_api *injector_find_control(const struct rig *rig)
{
	const struct worker_api *layer = rig_find_layer(rig);

	return layer && layer->clients.faults ? layer : NULL;
}
