#include "config.h"

#include "testbench/commands/verify/races/instrumented-build.h"

#include "testbench/supervisor/compile.h"
#include "util/file.h"
#include "util/install-paths.h"

#include <stdlib.h>

/*
 * -Wp hands the option to the compiler proper, behind the back of its front end, which would link
 * the runtime. Calls of libc must stay calls, and a callback that we lack must fail the link.
 * packaging/clrig-races.pc.in has the same for programs.
 */
#define FLAGS \
	"-Wp,-fsanitize=thread -U__SANITIZE_THREAD__ -U_FORTIFY_SOURCE -fno-builtin -fno-lto -w -Wl,-z,defs"
#define GCC_FLAGS "--param=tsan-distinguish-volatile=1"
#define CLANG_FLAGS "-mllvm -tsan-distinguish-volatile"

#define WRAPPED(name) " -Wl,--wrap=" #name
#define NEW WRAPPED
#define DELETE WRAPPED
static const char wraps[] =
#include "testbench/protocol/race-wrapped-calls.def"
	;

/* Its address tells the target which workers it has, so it outlasts any stage. */
static struct variant variant = {.name = "races"};
/*
 * An optimiser drops accesses that no result depends on, and moves others. But a C99 inline
 * function with no external definition links only if it is inlined.
 */
static const char *const levels[] = {"-O0", "-O1"};

static char *make_flags(void)
{
	char *module = install_path_module("clrig-races.so"), *folder = path_dir(module);
	char *flags =
		text_format(FLAGS " %s%s", compiler_is_clang() ? CLANG_FLAGS : GCC_FLAGS, wraps);

	text_append_word(&flags, module);
	text_append(&flags, " -Xlinker -rpath -Xlinker");
	text_append_word(&flags, folder);
	free(folder);
	free(module);
	return flags;
}

void races_build_early(struct target *target)
{
	char *flags = make_flags(), *cflags = text_format("%s %s", levels[0], flags);

	target_build_early(target, &(struct variant){.name = variant.name, .cflags = cflags});
	free(cflags);
	free(flags);
}

struct variant *races_build(struct target *target, char **error)
{
	/* A program comes as it was built, and for it the variant only turns the detector on. */
	if (!target_can(target, TARGET_TAKES_REQUESTS))
		return &variant;

	char *flags = make_flags();
	int result = -1;

	for (size_t i = 0; result < 0 && i < ARRAY_SIZE(levels); i++) {
		char *cflags = text_format("%s %s", levels[i], flags);

		result = target_build(
			target, &(struct variant){.name = variant.name, .cflags = cflags}, error);
		free(cflags);
	}
	free(flags);
	if (result < 0)
		return NULL;
	free(*error); /* of a level that failed */
	*error = NULL;
	return &variant;
}
