#include "config.h"

#include "testbench/finding/ownership.h"

#include "util/install-paths.h"
#include "util/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define MAX_GLOBS 256

/* The C library and its like, the loader, the OpenCL runtimes, and clrig. By base name. */
static const char *const system_modules[] = {
	"libc.so*",
	"libc-*",
	"ld-*",
	"libm.so*",
	"libpthread*",
	"libstdc++*",
	"libc++*",
	"libgcc_s*",
	"lib?san.so*",
	"libubsan*",
	"libclang*",
	"libLLVM*",
	"libffi*",
	"libgomp*",
	"libomp.so*",
	"libtbb*",
	"libOpenCL*",
	"libpocl*",
	"liboclgrind*",
	"libnvidia-*",
	"libcuda.so*",
	"libamdocl*",
	"libhsa-runtime*",
	"libigdrcl*",
	"libintelocl*",
	"lib*OpenCL.so*",
	"libmali*",
	"clrig-layer*",
	NULL,
};

/* Python's interpreter and library, and the code that it generates. The rest are by whole path. */
static const char *const python_modules[] = {
	"*/python3",
	"*/python3.[0-9]",
	"*/python3.[0-9][0-9]",
	"*/libpython3*.so*",
	"*/lib/python3.*/*",
	"*/lib64/python3.*/*",
	"<*>",
	NULL,
};

/* Test runners, and PyOpenCL's lowest level. */
static const char *const wrapper_packages[] = {
	"*/_pytest/*",
	"*/pluggy/*",
	"*/pytools/*",
	"*/pyopencl/_cl.*",
	"*/pyopencl/__init__.py",
	"*/pyopencl/invoker.py",
	NULL,
};

static const char *const binding_packages[] = {"*-packages/pyopencl/*", NULL};
static const char *const python_packages[] = {"*/site-packages/*", "*/dist-packages/*", NULL};
static const char *const installed_modules[] = {"/usr/lib*", "/lib*/*", "/usr/bin/*", "/bin/*",
						NULL};

/* Wrappers that are compiled into their callers. */
static const char *const wrapper_sources[] = {
	"*/include/c++/*",
	"/usr/lib/gcc/*",
	"/usr/include/*bits/*",
	"*/cl.hpp",
	"*/cl2.hpp",
	"*/opencl.hpp",
	"*/clpp11.h*",
	"*/clew.c",
	"*/viennacl/ocl/enqueue.hpp",
	"*/viennacl/ocl/kernel.hpp",
	"*/viennacl/ocl/handle.hpp",
	"*/viennacl/backend/*",
	"*/vexcl/backend/*",
	"/rustc/*",
	NULL,
};

/* The same by name, for code without debug information. The last is Boost.Compute's core. */
#define WRAPPER_FUNCTIONS                                                     \
	"^(cl|std|__gnu_cxx|cl3|opencl3|ocl_core|viennacl::backend)::|"       \
	"^boost::compute::(buffer|command_queue|context|device|event|kernel|" \
	"memory_object|program|user_event|wait_list)::"

static const char *const opencl_functions[] = {
#define CALL(shape, type, name, ...) #name,
#include "testbench/protocol/opencl-calls.def"
};

static const char *code_globs[MAX_GLOBS + 1];
static bool has_looked, has_matched[MAX_GLOBS];

void ownership_set_code(const char *const *globs)
{
	memset(code_globs, 0, sizeof(code_globs));
	for (size_t i = 0; i < MAX_GLOBS && globs[i]; i++)
		code_globs[i] = globs[i];
}

const char *const *ownership_get_code(void)
{
	return code_globs;
}

bool ownership_code_is_unused(size_t index)
{
	return has_looked && index < MAX_GLOBS && !has_matched[index];
}

static bool matches_any(const char *text, const char *const *globs)
{
	for (; text && *globs; globs++)
		if (fnmatch(*globs, text, 0) == 0)
			return true;
	return false;
}

enum site_owner ownership_of_module(const char *path)
{
	char *self = install_path_self();
	bool is_clrig = text_equal(path, self);

	free(self);
	if (is_clrig || matches_any(basename(path), system_modules))
		return OWNER_SYSTEM;
	if (matches_any(path, python_packages))
		return matches_any(path, wrapper_packages)   ? OWNER_WRAPPER
		       : matches_any(path, binding_packages) ? OWNER_BINDING
							     : OWNER_INSTALLED;
	if (matches_any(path, python_modules) || fnmatch("*/pyopencl/_cl.*", path, 0) == 0)
		return OWNER_WRAPPER;
	return matches_any(path, installed_modules) ? OWNER_INSTALLED : OWNER_USER;
}

/* Programs that load OpenCL themselves have a function such as hc_clFinish for each of its own. */
static bool is_named_after_call(const char *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(opencl_functions); i++)
		if (text_ends_with(function, opencl_functions[i]) &&
		    !text_starts_with(function, "test"))
			return true;
	return false;
}

static bool is_wrapper(const struct site *site)
{
	return matches_any(site->path, wrapper_sources) ||
	       (site->function && (is_named_after_call(site->function) ||
				   (strstr(site->function, "::") &&
				    text_matches(site->function, WRAPPER_FUNCTIONS, 0))));
}

/* A glob may stand for the path from any of its folders on, and may name a folder. */
static bool matches_code(const char *glob, const char *path)
{
	char *whole = text_starts_with(glob, ".") ? realpath(glob, NULL) : NULL;
	char *wanted = xstrdup(whole ?: glob);
	bool matches = false;

	if (text_ends_with(wanted, "/"))
		wanted[strlen(wanted) - 1] = '\0';
	for (const char *rest = path; rest && *rest && !matches; rest++)
		matches = (rest == path || rest[-1] == '/') &&
			  fnmatch(wanted, rest, FNM_LEADING_DIR) == 0;
	free(wanted);
	free(whole);
	return matches;
}

void ownership_assign(struct site *site, const char *module_path)
{
	site->owner = ownership_of_module(module_path);
	/* The start-up code in every program is no place to send anyone. */
	if (text_equal(site->function, "_start"))
		site->owner = OWNER_SYSTEM;
	else if (site->owner < OWNER_WRAPPER && is_wrapper(site))
		site->owner = OWNER_WRAPPER;
	else if (site->owner == OWNER_USER && site->path &&
		 text_starts_with(site->path, "/usr/include/"))
		site->owner = OWNER_INSTALLED;

	has_looked = true;
	for (size_t i = 0; code_globs[i]; i++)
		if (matches_code(code_globs[i], site->path) ||
		    matches_code(code_globs[i], module_path))
			site->is_under_test = has_matched[i] = true;
}
