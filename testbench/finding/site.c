#include "config.h"

#include "testbench/finding/site.h"

#include "util/text.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Two trees: every site, and one for each `where`. */
static void *all, *by_where;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* a worker's threads make findings */

static int compare_texts(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : !b - !a;
}

static int compare_wheres(const void *left, const void *right)
{
	return strcmp(((const struct site *)left)->where, ((const struct site *)right)->where);
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;
	int order = compare_wheres(a, b);

	order = order ? order : compare_texts(a->function, b->function);
	order = order ? order : compare_texts(a->path, b->path);
	return order ? order : compare_texts(a->module, b->module);
}

static const struct site *intern(const struct site *site)
{
	struct site **known = tfind(site, &all, compare_sites);

	if (known)
		return *known;

	struct site *copy = xmemdup(site, sizeof(*site));

	copy->where = xstrdup(site->where);
	copy->function = xstrdup(site->function);
	copy->path = xstrdup(site->path);
	copy->module = xstrdup(site->module);
	copy->excerpt = xstrdup(site->excerpt);
	must(tsearch(copy, &all, compare_sites));
	known = tfind(copy, &by_where, compare_wheres);
	if (!known) {
		must(tsearch(xmemdup(copy, sizeof(*copy)), &by_where, compare_wheres));
	} else if (!text_equal((*known)->path, copy->path)) {
		(*known)->function = NULL;
		(*known)->path = NULL;
	}
	return copy;
}

const struct site *site_intern(const struct site *site)
{
	pthread_mutex_lock(&lock);
	site = intern(site);
	pthread_mutex_unlock(&lock);
	return site;
}

const struct site *site_find(const char *where)
{
	if (!where)
		return NULL;
	pthread_mutex_lock(&lock);

	struct site **known = tfind(&(struct site){.where = where}, &by_where, compare_wheres);
	const struct site *site = known ? *known : NULL;

	pthread_mutex_unlock(&lock);
	return site;
}

bool site_get_source_line(const char *where, const struct site *site, struct source_line *place)
{
	const char *colon = strrchr(where, ':');
	char *end = NULL;
	long line = colon ? strtol(colon + 1, &end, 10) : 0;

	site = site ?: site_find(where);
	if (line < 1 || *end || (site && !site->excerpt && !(site->path && *site->path == '/')))
		return false;
	*place = (struct source_line){text_format("%.*s", (int)(colon - where), where),
				      site ? site->path : NULL, line};
	return true;
}

bool sites_share_function(const char *where, const char *other)
{
	const struct site *a = site_find(where), *b = site_find(other);

	if (a && b && a->entry)
		return a->entry == b->entry && text_equal(a->module, b->module);
	return a && b && a->function && text_equal(a->function, b->function) &&
	       text_equal(a->path, b->path);
}

/* Lowest first. */
static unsigned int rank_of(const struct site *site)
{
	unsigned int rank = site->owner == OWNER_USER ? OWNER_INSTALLED : site->owner;

	return site->is_under_test ? rank : rank + OWNER_SYSTEM;
}

const struct site *backtrace_top(const struct backtrace *backtrace)
{
	const struct site *top = NULL;

	for (size_t i = 0; i < backtrace->count; i++)
		if (!top || rank_of(backtrace->frames[i]) < rank_of(top))
			top = backtrace->frames[i];
	return top;
}

const struct site *backtrace_find(const struct backtrace *backtrace, const char *where)
{
	for (size_t i = 0; i < backtrace->count; i++)
		if (text_equal(backtrace->frames[i]->where, where))
			return backtrace->frames[i];
	return NULL;
}

bool site_is_shown(const struct site *site, const struct site *top)
{
	return site->owner < OWNER_WRAPPER || site->owner <= top->owner;
}

struct backtrace backtrace_copy(const struct backtrace *backtrace)
{
	struct backtrace copy = {0};

	for (size_t i = 0; backtrace && i < backtrace->count; i++)
		*PUSH(copy.frames, copy.count) = backtrace->frames[i];
	return copy;
}
