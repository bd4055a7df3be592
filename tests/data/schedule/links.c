/* The one-lock driver, which also compiles and links two programs that differ only in a header. */
#define init_driver open_driver
#include "../../corpus/correct/one-lock.c" /* NOLINT(bugprone-suspicious-include) */
#undef init_driver

static void expect(bool condition)
{
	if (!condition)
		abort();
}

static void expect_compiled(const CLObject *ocl, cl_program unit)
{
	cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;

	clGetProgramBuildInfo(unit, ocl->device_id, CL_PROGRAM_BINARY_TYPE, sizeof(type), &type,
			      NULL);
	expect(type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
}

static void link_kernel(const CLObject *ocl, const char *name, bool looks_at_unit)
{
	char definition[32], found[32] = "";
	const char *source = "#include \"name.h\"\nkernel void NAME(global int *p) { *p = 1; }";
	const char *text = definition, *header_name = "name.h";

	snprintf(definition, sizeof(definition), "#define NAME %s\n", name);

	cl_program header = clCreateProgramWithSource(ocl->context, 1, &text, NULL, NULL);
	cl_program unit = clCreateProgramWithSource(ocl->context, 1, &source, NULL, NULL);

	expect(!clCompileProgram(unit, 0, NULL, NULL, 1, &header, &header_name, NULL, NULL));
	clReleaseProgram(header);
	if (looks_at_unit)
		expect_compiled(ocl, unit);

	cl_program program = clLinkProgram(ocl->context, 0, NULL, NULL, 1, &unit, NULL, NULL, NULL);

	clReleaseProgram(unit);
	expect(!clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof(found), found, NULL));
	expect(strcmp(found, name) == 0);
	expect(!clReleaseKernel(clCreateKernel(program, name, NULL)));
	clReleaseProgram(program);
}

CLObject *init_driver(void)
{
	CLObject *ocl = open_driver();

	link_kernel(ocl, "one", false);
	link_kernel(ocl, "two", true);
	return ocl;
}
