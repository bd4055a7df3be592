#include "config.h"

#include "testbench/vector/source/declarations.h"
#include "tests/unit/suite.h"
#include "util/alloc.h"

static const struct {
	const char *source, *spelt;
	const char *name; /* NULL where the type must stay unknown */
	size_t size, n_leaves;
} cases[] = {
	{"", "float4*", "float4", 16, 4},
	{"", "unsigned long int", "ulong", 8, 1},
	{"typedef double real; typedef real value;", "value*", "double", 8, 1},
	{"typedef int Float4;", "Float4*", "int", 4, 1},
	{"void f(void) { typedef char t; } typedef short t;", "t", "short", 2, 1},
	{"constant char s[] = \"{\"; typedef enum { A, B } t;", "t", "int", 4, 1},
	{"typedef struct { char c; float x, y[2][3]; } t;", "t*", "t", 32, 8},
	{"struct in { int a; }; struct out { struct in b[(2)]; };", "struct out*", "out", 8, 2},
	{"typedef struct { int a; } Half;", "Half", "Half_1", 4, 1},
	{"typedef union { struct { float x, y; } __attribute__((aligned(8))); float2 v; } t;", "t*",
	 "t", 8, 2},
	{"", "real*", NULL, 0, 0},
	{"typedef float t; typedef int t;", "t*", NULL, 0, 0},
	{"typedef global float *t;", "t", NULL, 0, 0},
	{"typedef float t __attribute__((ext_vector_type(2)));", "t*", NULL, 0, 0},
	{"typedef struct __attribute__((packed)) { char c; int i; } t;", "t*", NULL, 0, 0},
	{"typedef struct { char c; int i; } __attribute__((packed)) t;", "t*", NULL, 0, 0},
	{"#pragma pack(1)\ntypedef struct { char c; int i; } t;", "t*", NULL, 0, 0},
	{"typedef struct { int a : 3; } t;", "t*", NULL, 0, 0},
	{"typedef struct { int a[2 + 1]; } t;", "t*", NULL, 0, 0},
	{"typedef struct { size_t n; } t;", "t*", NULL, 0, 0},
	{"typedef union { char c; int i; } t;", "t*", NULL, 0, 0},
	{"typedef struct { int a; ) ] \"", "t*", NULL, 0, 0},
};

START_TEST(a_type_is_found_only_where_its_layout_is_sure)
{
	struct declarations *declarations = declarations_new();

	declarations_read(declarations, cases[_i].source);

	const struct type *type = declarations_find(declarations, cases[_i].spelt);

	ck_assert_pstr_eq(type ? type->name : NULL, cases[_i].name);
	ck_assert_uint_eq(type ? type->size : 0, cases[_i].size);
	ck_assert_uint_eq(type ? type->n_leaves : 0, cases[_i].n_leaves);
	declarations_free(declarations);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_type_is_found_only_where_its_layout_is_sure, 0,
			    ARRAY_SIZE(cases));
}
