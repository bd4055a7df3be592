#include "config.h"

#include "testbench/sim/runtime/build.h"
#include "testbench/vector/source/description.h"
#include "tests/unit/suite.h"
#include "util/text.h"

#include <stdlib.h>

#ifdef SIM_MISSING
#define HAS_COMPILER false
#else
#define HAS_COMPILER true
#endif

static const struct {
	const char *source, *parameter; /* T stands for a name of the case's own */
	const char *name;		/* NULL where a vector cannot lay it out */
	size_t size, n_leaves;
} cases[] = {
	{"", "global float4 *", "float4", 16, 4},
	{"", "unsigned long int", "ulong", 8, 1},
	{"", "constant half *", "half", 2, 1},
	{"typedef double real; typedef const real T;", "global T *", "double", 8, 1},
	{"typedef int Float4;", "global Float4 *", "int", 4, 1},
	{"typedef enum { A, B } T;", "T", "int", 4, 1},
	{"typedef struct { char c; float x, y[2][3]; } grid;", "global grid *", "grid", 32, 8},
	{"struct in { int a; }; struct out { struct in b[(2)]; };", "struct out", "out", 8, 2},
	{"typedef struct { int a; } Half;", "Half", "Half_4", 4, 1},
	{"typedef union { struct { float x, y; } __attribute__((aligned(8))); float2 v; } point;",
	 "global point *", "point", 8, 2},
	{"typedef float T __attribute__((ext_vector_type(3)));", "local T *", "float3", 16, 3},
	{"typedef struct { int a[2 + 1]; size_t n; } sum;", "global sum *", "sum", 24, 4},
	{"typedef struct { atomic_int n; } counter;", "global counter *", "counter", 4, 1},
	{"typedef struct __attribute__((packed)) { char c; int i; } T;", "global T *", NULL, 5, 0},
	{"typedef struct { char c; short i __attribute__((aligned(4))); } T;", "T", NULL, 8, 0},
	{"typedef struct { int i; } __attribute__((aligned(16))) T;", "T", NULL, 16, 0},
	{"#pragma pack(1)\ntypedef struct { char c; int i; } T;\n#pragma pack()", "T", NULL, 5, 0},
	{"typedef union { char c; int i; } T;", "global T *", NULL, 4, 0},
	{"typedef union { float3 v; float4 w; } T;", "global T *", NULL, 16, 0},
	{"typedef struct T { global struct T *next; } T;", "global T *", NULL, 8, 0},
	{"struct T;", "global struct T *", NULL, 0, 0},
	{"", "global void *", NULL, 0, 0},
};

static struct description *describe(const char *text)
{
	struct vector_source source = {.text = (char *)text};

	return description_new(&(struct vector_program){.sources = &source, .n_sources = 1}, NULL);
}

START_TEST(a_type_is_given_only_if_a_vector_has_its_layout)
{
	char *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		text_append(&text, "#undef T\n#define T t%zu\n%s\nkernel void k%zu(%s p) {}\n", i,
			    cases[i].source, i, cases[i].parameter);

	struct description *description = describe(text);

	ck_assert_pstr_eq(description_get_cause(description), NULL);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *kernel = text_format("k%zu", i);
		const struct described_parameter *found =
			description_find_parameter(description, kernel, 0, "");

		ck_assert_pstr_eq(found->type ? found->type->name : NULL, cases[i].name);
		ck_assert_uint_eq(found->size, cases[i].size);
		ck_assert_uint_eq(found->type ? found->type->n_leaves : 0, cases[i].n_leaves);
		free(kernel);
	}
	description_free(description);
	free(text);
}
END_TEST

START_TEST(calls_are_followed_through_functions_and_macros)
{
	struct description *description =
		describe("#define GLUE(a, b) a##b\n"
			 "typedef sampler_t filter;\n"
			 "void unused(global int *p) { atomic_dec(p); }\n"
			 "void count(global int *p) { GLUE(atomic_, inc)(p); }\n"
			 "kernel void k(global int *p, filter f) {\n"
			 "	local int tile[8][8 + 1];\n"
			 "	tile[1][2] = get_global_id(1 + 1);\n"
			 "	count(p);\n"
			 "}\n");
	const struct described_kernel *kernel = description_find_kernel(description, "k");

	ck_assert_uint_eq(kernel->n_calls, 2);
	ck_assert_str_eq(kernel->calls[0].name, "get_global_id");
	ck_assert_int_eq(kernel->calls[0].constant, 2);
	ck_assert_str_eq(kernel->calls[1].name, "atomic_inc");
	ck_assert_str_eq(kernel->calls[1].variable, "p");
	ck_assert_uint_eq(kernel->local_array, 64);
	ck_assert(description_find_parameter(description, "k", 1, "filter")->is_sampler);
	ck_assert_ptr_nonnull(description_find_parameter(description, "k", 0, "int*")->type);
	ck_assert_ptr_null(description_find_parameter(description, "k", 0, "other*")->type);
	ck_assert_ptr_null(description_find_kernel(description, "count"));
	description_free(description);
}
END_TEST

START_TEST(without_the_compiler_only_built_in_types_are_known)
{
	setenv(SIM_COMPILER_VARIABLE, "/no/such/compiler", 1);

	struct description *description = describe("kernel void k(int n) {}");

	ck_assert_ptr_nonnull(description_get_cause(description));
	ck_assert_ptr_null(description_find_kernel(description, "k"));
	ck_assert_str_eq(description_find_built_in("unsigned int*")->name, "uint");
	ck_assert_ptr_null(description_find_built_in("Float4*"));
	description_free(description);
	unsetenv(SIM_COMPILER_VARIABLE);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	if (HAS_COMPILER) {
		tcase_add_test(tests, a_type_is_given_only_if_a_vector_has_its_layout);
		tcase_add_test(tests, calls_are_followed_through_functions_and_macros);
	}
	tcase_add_test(tests, without_the_compiler_only_built_in_types_are_known);
}
