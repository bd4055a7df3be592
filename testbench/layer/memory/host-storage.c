#include "config.h"

#include "testbench/layer/memory/host-storage.h"

/* Each free() is compared with them all, so their number has to be bounded. */
#define MAX_WATCHED 1024

static struct mem *watched[MAX_WATCHED];
static size_t n_watched;

struct span host_storage_span(const struct mem *mem)
{
	return span_range((uintptr_t)mem->host_ptr, mem->size);
}

struct mem *host_storage_find(const struct span *span)
{
	size_t end = span_end(span);

	for (size_t i = 0; i < n_watched; i++) {
		uintptr_t start = (uintptr_t)watched[i]->host_ptr;

		if (start < end && span->start < start + watched[i]->size)
			return watched[i];
	}
	return NULL;
}

bool host_storage_exists(void)
{
	return n_watched;
}

/* Images may interleave their rows, and two buffers that kernels only read cannot disagree. */
static void check_aliasing(const struct mem *mem)
{
	struct span span = host_storage_span(mem);
	const struct mem *other = host_storage_find(&span);
	struct violation violation = {
		.rule = RULE_ALIASED_HOST_POINTER,
	};

	if (!other || mem_is_image(mem) || mem_is_image(other) ||
	    mem->flags & other->flags & CL_MEM_READ_ONLY)
		return;
	violation.sides[0] = side_of_creation(&mem->object);
	violation.sides[1] = side_labelled(side_of_creation(&other->object), "the other buffer");
	violation_report(
		&violation,
		"two CL_MEM_USE_HOST_PTR buffers share host memory, and a device may keep a copy for each");
}

void host_storage_add(struct mem *mem)
{
	if (!mem->host_ptr || mem->parent)
		return;
	check_aliasing(mem);
	if (n_watched < MAX_WATCHED)
		watched[n_watched++] = object_pin(mem);
	else
		violation_unchecked(
			"there were too many CL_MEM_USE_HOST_PTR buffers to watch them all");
}

static void forget(const struct mem *mem)
{
	for (size_t i = 0; mem->host_ptr && i < n_watched; i++) {
		if (watched[i] == mem) {
			object_unpin(watched[i]);
			watched[i] = watched[--n_watched];
			return;
		}
	}
}

/* The slot keeps the call, since how bad it was depends on what becomes of the object. */
static struct side *loss_of(const struct mem *mem)
{
	return mem->root->object.slot[CLIENT_HOST_MEMORY];
}

void host_storage_lose(struct mem *mem, struct side freed)
{
	mem->object.slot[CLIENT_HOST_MEMORY] = layer_copy(&freed, sizeof(freed));
	forget(mem);
}

bool host_storage_is_lost(const struct mem *mem)
{
	return loss_of(mem);
}

/* @p user is NULL if the object was only released afterwards. */
static void report_loss(const struct mem *root, const struct command *user)
{
	struct side *freed = loss_of(root);
	struct violation violation = {
		.rule = RULE_HOST_POINTER_FREED,
		.level = user ? LEVEL_ERROR : LEVEL_WARNING,
		.object = &root->object,
	};

	if (!freed || !freed->label)
		return;
	violation.sides[0] = *freed;
	violation.sides[1] = side_of_creation(&root->object);
	if (user)
		violation.sides[2] = side_of_command(user);
	violation_report(&violation,
			 "%s() was called on the CL_MEM_USE_HOST_PTR storage of a %s before %s%s",
			 freed->label, object_noun(&root->object),
			 user ? call_name(user->id) : "its release", user ? " used it" : "");
	freed->label = NULL;
}

void host_storage_check_command(const struct command *command)
{
	for (size_t i = 0; i < command->n_accesses; i++)
		if (command->accesses[i].mem)
			report_loss(command->accesses[i].mem->root, command);
}

void host_storage_release(const struct mem *mem)
{
	forget(mem);
	if (!mem->parent)
		report_loss(mem, NULL);
}
