/* Scenarios about how a program is made. Each replaces the one that later scenarios use. */
#include "config.h"

#include "tests/programs/capture/app.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define ADD_WITH(expression)                                              \
	"kernel void add(global const int *in, global int *out, int k)\n" \
	"{ out[get_global_id(0)] = in[get_global_id(0)] + " expression "; }\n"

static void expect_sum(int sum)
{
	cl_mem out = new_blank(N);

	launch(new_add(new_ramp(0, N, 0), out, 1));
	EXPECT(read_first(out) == sum);
}

static void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* By a folder, by way of "..", by a macro and by an absolute path; all gone before the launch. */
static void headers(void)
{
	static const char *const files[][2] = {{"inc/a.h", "#include \"../b.h\"\n#define A 10\n"},
					       {"b.h", "#define B 200\n"},
					       {"inc/c.h", "#define C 3000\n"},
					       {"d.h", "#define D 40000\n"}};
	char *here = getcwd(NULL, 0), *source;

	EXPECT(here && mkdir("inc", 0777) == 0);
	for (size_t i = 0; i < 4; i++)
		write_file(files[i][0], files[i][1]);
	EXPECT(asprintf(
		       &source,
		       "#include <a.h>\n#define NAME \"c.h\"\n#include NAME\n#include \"%s/d.h\"\n" ADD_WITH(
			       "k + A + B + C + D + E"),
		       here) > 0);
	program = program_from(source);
	OK(clBuildProgram(program, 0, NULL, "-I inc -DE=500000", NULL, NULL));
	for (size_t i = 0; i < 4; i++)
		EXPECT(unlink(files[i][0]) == 0);
	EXPECT(rmdir("inc") == 0);
	expect_sum(543211);
	free(source);
	free(here);
}

static void linked(void)
{
	const char *name = "scale.h";
	cl_program header = program_from("int scale(int k);\n");
	cl_program units[] = {program_from("#include \"scale.h\"\n" ADD_WITH("scale(k)")),
			      program_from("int scale(int k) { return k * FACTOR; }\n")};

	OK(clCompileProgram(units[0], 0, NULL, NULL, 1, &header, &name, NULL, NULL));
	OK(clCompileProgram(units[1], 0, NULL, "-DFACTOR=6", 0, NULL, NULL, NULL, NULL));
	program = clLinkProgram(context, 0, NULL, NULL, 2, units, NULL, NULL, NULL);
	expect_sum(6);
}

static void binary(void)
{
	size_t size;

	program = program_from(ADD_WITH("2 * k"));
	OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));

	unsigned char *data = malloc(size);

	OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(data), &data, NULL));
	program = clCreateProgramWithBinary(context, 1, &device, &size,
					    (const unsigned char **)&data, NULL, NULL);
	OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	expect_sum(2);
	free(data);
}

static void broken(void)
{
	cl_program bad = program_from(ADD_WITH("undeclared"));

	EXPECT(clBuildProgram(bad, 0, NULL, NULL, NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
	EXPECT(!clCreateKernel(bad, "add", NULL));
}

const struct scenario program_scenarios[] = {
	{"headers", headers}, {"linked", linked}, {"binary", binary}, {"broken", broken}, {0},
};
