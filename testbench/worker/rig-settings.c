#include "config.h"

#include "testbench/worker/rig-settings.h"

#include "util/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void rig_settings_append_sources(const struct rig_settings *settings, char **command)
{
	for (char *const *source = settings->more_sources; source && *source; source++)
		text_append_path(command, *source);
}

void rig_settings_append(const struct rig_settings *settings, char **command)
{
	text_append_option(command, "--device", settings->device);
	text_append_option(command, "--device", settings->second_device);
	text_append_option(command, "--partition", settings->partition);
	text_append_option(command, "--sweep", settings->sweep);
	text_append_option(command, "--tolerance", settings->tolerance);
	text_append_option(command, "--driver", settings->driver);
	if (settings->driver)
		rig_settings_append_sources(settings, command);
	text_append_option(command, "--firmware", settings->firmware);
	text_append_option(command, "--cflags", settings->cflags);
	if (settings->no_sim)
		text_append_word(command, "--no-sim");
	if (settings->suppressions)
		text_append_option(command, "--suppressions", settings->suppressions->path);
	if (settings->sim.sub_group_size)
		text_append(command, " --sub-group-size %u", settings->sim.sub_group_size);
	if (settings->timeout != DEFAULT_TIMEOUT)
		text_append(command, " --timeout %g", settings->timeout);
}

/* These move *text past what they accept. */
static bool take(const char **text, const char *word)
{
	bool found = text_starts_with(*text, word);

	*text += found ? strlen(word) : 0;
	return found;
}

static bool take_number(const char **text, double *value)
{
	char *end;

	if (!isdigit((unsigned char)**text) && **text != '.')
		return false;
	*value = strtod(*text, &end);

	bool found = end != *text && isfinite(*value);

	*text = end;
	return found;
}

static bool take_count(const char **text, unsigned int *count)
{
	double value;

	if (!take_number(text, &value) || value < 1 || value > INT32_MAX || value != floor(value))
		return false;
	*count = (unsigned int)value;
	return true;
}

static bool parse_partition(const char *text, struct rig_options *rig_options)
{
	if (take(&text, "equally:"))
		return take_count(&text, &rig_options->equally) && !*text;
	if (!take(&text, "counts:"))
		return false;
	do {
		if (rig_options->n_counts == PARTITION_MAX ||
		    !take_count(&text, &rig_options->counts[rig_options->n_counts++]))
			return false;
	} while (take(&text, ","));
	return !*text;
}

static bool parse_sweeps(const char *text, unsigned int *sweeps)
{
	do {
		if (take(&text, "local"))
			*sweeps |= PIN_LOCAL;
		else if (take(&text, "queue"))
			*sweeps |= PIN_QUEUE;
		else if (take(&text, "memory"))
			*sweeps |= PIN_MEMORY;
		else if (take(&text, "all"))
			*sweeps |= PIN_LOCAL | PIN_QUEUE | PIN_MEMORY;
		else
			return false;
	} while (take(&text, ","));
	return !*text;
}

static bool parse_tolerance(const char *text, struct tolerance *tolerance)
{
	unsigned int ulp = 0;
	bool good;

	if (take_number(&text, &tolerance->abs)) {
		tolerance->rel = tolerance->abs;
		return !*text;
	}
	do {
		if (take(&text, "abs="))
			good = take_number(&text, &tolerance->abs);
		else if (take(&text, "rel="))
			good = take_number(&text, &tolerance->rel);
		else
			good = take(&text, "ulp=") && take_count(&text, &ulp);
	} while (good && take(&text, ","));
	tolerance->ulp = ulp;
	return good && !*text;
}

const char *rig_options_parse(const struct rig_settings *settings, struct rig_options *rig_options)
{
	*rig_options = (struct rig_options){.profile = settings->profile};
	if (settings->partition && !parse_partition(settings->partition, rig_options))
		return "--partition takes equally:N or counts:A,B,..., in compute units";
	if (settings->sweep && !parse_sweeps(settings->sweep, &rig_options->sweeps))
		return "--sweep takes local, queue, memory or all, or several with commas between";
	if (settings->tolerance && !parse_tolerance(settings->tolerance, &rig_options->tolerance))
		return "--tolerance takes a number, or any of abs=X,rel=Y,ulp=N";
	return NULL;
}
