#include "config.h"

#include "testbench/vector/load.h"
#include "tests/unit/suite.h"
#include "util/file.h"
#include "util/text.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define HEAD "clrig: 1\nprogram: {text: x}\n"
#define STEPS "steps: [{kernel: k, global: 1}]\n"
#define STATUS "expect: {status: 0}\n"
#define CALL "clrig: 1\ncall: {input1: [1], input2: [2], w1: 3, w2: 4}\n"

/* What the test loaded last. */
static struct vector_file file;

static void unload(void)
{
	vector_file_clear(&file);
}

static const struct vector *entry(size_t index)
{
	ck_assert_uint_lt(index, file.count);
	ck_assert_pstr_eq(file.entries[index].error, NULL);
	return file.entries[index].vector;
}

static void load_as(const char *path, const char *text, unsigned int flags)
{
	unload();
	suite_write(path, text);
	vector_file_load(path, flags, &file);
}

static const struct vector *load(const char *text)
{
	load_as("v.yaml", text, 0);
	return entry(0);
}

/* Compares with a text such as "int 2x1: 5 6". */
static void expect_array(const struct array *array, const char *expected)
{
	char *text = text_format("%s ", array->type->name), number[SCALAR_TEXT_SIZE];

	if (!array->rank)
		text_append(&text, "%zu", array->count);
	for (size_t i = 0; i < array->rank; i++)
		text_append(&text, "%s%zu", i ? "x" : "", array->shape[i]);
	text_append(&text, array->data ? ":" : " without data");
	for (size_t i = 0; array->data && i < array->count * array->type->n_leaves; i++) {
		const struct leaf *leaf = &array->type->leaves[i % array->type->n_leaves];
		size_t at = i / array->type->n_leaves * array->type->size + leaf->offset;

		text_append(&text, " %s",
			    scalar_format(leaf->scalar, (char *)array->data + at, number));
	}
	ck_assert_str_eq(text, expected);
	free(text);
}

static const struct {
	const char *buffer, *array;
} contents[] = {
	{"type: int, count: 3", "int 3 without data"},
	{"type: int, shape: [2, 3]", "int 2x3 without data"},
	{"type: int, data: []", "int 0:"},
	{"type: INT, data: [1e3, 0xffffffff, '7', true, 007]", "int 5: 1000 -1 7 1 7"},
	{"type: unsigned short, data: [[1, 2, 3], [4, 5, 6]]", "ushort 2x3: 1 2 3 4 5 6"},
	{"type: cl_float, data: [.inf, -.inf, .nan, -0.0]", "float 4: inf -inf nan -0"},
	{"type: int, shape: [2, 1], data: [5, 6]", "int 2x1: 5 6"},
	{"type: char3, data: [1, 2, 3, 4, 5, 6]", "char3 2: 1 2 3 4 5 6"},
	{"type: char3, data: [[1, 2, 3], [4, 5, 6]]", "char3 2: 1 2 3 4 5 6"},
	{"type: int2, data: [1, 2]", "int2 1: 1 2"},
	{"type: int2, data: [[[1, 2]], [[3, 4]]]", "int2 2x1: 1 2 3 4"},
	{"type: half, count: 3, fill: 0.5", "half 3: 0.5 0.5 0.5"},
	{"type: int2, count: 2, fill: [1, 2]", "int2 2: 1 2 1 2"},
	{"type: int, count: 3, range: {start: 5, step: -3}", "int 3: 5 2 -1"},
	{"type: uchar3, count: 2, range: {}", "uchar3 2: 0 1 2 3 4 5"},
	{"type: long, count: 2, range: {start: 9007199254740993}",
	 "long 2: 9007199254740993 9007199254740994"},
	{"type: double, count: 3, range: {start: 0.1, step: 0.1}",
	 "double 3: 0.1 0.2 0.30000000000000004"},
	/* These were worked out in Python from the description in docs/vectors.md. */
	{"type: ulong, count: 1, random: {}", "ulong 1: 16294208416658607535"},
	{"type: int, count: 4, random: {seed: 7, min: -5, max: 5}", "int 4: -3 -5 -5 -5"},
	{"type: long, count: 1, random: {seed: 7}", "long 1: -2032282435962401321"},
	{"type: double, count: 2, random: {seed: 7, min: -1, max: 2}",
	 "double 2: 0.16948924517381458 -0.9496351164155317"},
	{"type: uchar, file: raw.bin", "uchar 2: 65 66"},
	{"type: float, file: rows.CSV", "float 2x2: 1 2.5 3 4"},
	{"type: Pair, data: [{b: 2, a: 1}, {a: 3, b: [4, 5]}]", "Pair 2: 1 2 2 3 4 5"},
	{"type: Pair, data: [[1, 2, 3], [4, 5, 6]]", "Pair 2: 1 2 3 4 5 6"},
	{"type: Pair, count: 1, fill: [1, [2, 3]]", "Pair 1: 1 2 3"},
	{"image: {type: 2d, order: rg, channel: unorm_int8, width: 2, height: 1}, range: {}",
	 "uchar2 1x2: 0 1 2 3"},
	{"image: {type: 3d, order: CL_RGB, channel: CL_UNORM_SHORT_565, width: 4, height: 3, depth: 2}",
	 "ushort 2x3x4 without data"},
	{"image: {type: 1d_array, order: srgb, channel: unorm_int8, width: 4, layers: 2}",
	 "uchar 2x4x3 without data"},
	{"image: {type: 1d, order: rgba, channel: unorm_int8, width: 2}, type: uint, fill: 9",
	 "uint 2: 9 9"},
};

START_TEST(each_form_of_contents_gives_its_values)
{
	char *text = text_format(
		HEAD "types: {Pair: {a: char, b: float2}}\nbuffers: {a: {%s}}\n" STEPS STATUS,
		contents[_i].buffer);

	suite_write("raw.bin", "AB");
	suite_write("rows.CSV", "1,2.5\r\n3,4\r\n");
	expect_array(&load(text)->buffers[0].array, contents[_i].array);
	free(text);
}
END_TEST

START_TEST(large_contents_are_generated_too)
{
	const struct array *array =
		&load(HEAD "buffers: {a: {type: char, count: 7e7, fill: 5}}\n" STEPS STATUS)
			 ->buffers[0]
			 .array;

	ck_assert_uint_eq(file.count, 1);
	ck_assert_int_eq(((const char *)array->data)[array->count - 1], 5);
}
END_TEST

START_TEST(structs_are_laid_out_as_in_opencl_c)
{
	const struct vector *vector = load(HEAD "types:\n"
						"  Inner: {flag: char, at: float3}\n"
						"  Outer:\n"
						"    tag: short\n"
						"    items: Inner[2]\n"
						"    tail: {type: char, count: 3}\n" STEPS STATUS);
	const struct type *outer = vector->types[1];

	ck_assert_uint_eq(vector->types[0]->size, 32);
	ck_assert_uint_eq(outer->size, 96);
	ck_assert_uint_eq(outer->align, 16);
	ck_assert_uint_eq(outer->n_leaves, 12);
	ck_assert_str_eq(outer->leaves[8].path, ".items[1].at.s2");
	ck_assert_uint_eq(outer->leaves[8].offset, 72);
	ck_assert_uint_eq(outer->fields[2].offset, 80);
}
END_TEST

START_TEST(a_call_has_three_buffers)
{
	const struct vector *vector =
		load("clrig: 1\n"
		     "call: {input1: {fill: 9}, input2: [1, 2], w1: -6, w2: 7}\n"
		     "expect: {buffers: {output: {fill: 3}}}\n");

	expect_array(&vector->buffers[CALL_INPUT1].array, "int 2: 9 9");
	expect_array(&vector->buffers[CALL_INPUT2].array, "int 2: 1 2");
	expect_array(&vector->buffers[CALL_OUTPUT].array, "int 2 without data");
	expect_array(&vector->expectations[0].values, "int 2: 3 3");
	ck_assert(vector->call->w1 == -6 && vector->call->w2 == 7 && !vector->call->same_input);
	ck_assert_int_eq(vector->status_line, 0);

	vector = load(
		"clrig: 1\n"
		"call: {count: 2, input1: {range: {}}, input2: input1, w1: 1, w2: 1, misalign: {output: 12}}\n"
		"expect: {status: any_failure}\n");
	expect_array(&vector->buffers[CALL_INPUT2].array, "int 2: 0 1");
	ck_assert(vector->call->same_input && vector->any_failure);
	ck_assert_uint_eq(vector->call->misalign[CALL_OUTPUT], 12);
}
END_TEST

START_TEST(every_kind_of_buffer_and_argument_reaches_the_job)
{
	const struct vector *vector = load(
		HEAD
		"buffers:\n"
		"  a: {type: int, count: 64, access: read}\n"
		"  part: {view: {buffer: a, offset: 32}, type: long}\n"
		"  shared: {type: int, count: 4, svm: true}\n"
		"status: {buffer: shared, tries: 3}\n"
		"steps:\n"
		"- {kernel: k, global: [8, 6], local: [2, 3], offset: [0, 1], args: [part, null,\n"
		"   {short2: [1, -1]}, {bytes: 01 02ff}, {local: {type: float3, count: 2}},\n"
		"   {buffer: shared, offset: {bytes: 6}}, {sampler: {filter: linear}}]}\n"
		"expect: {status: CL_INVALID_VALUE}\n");
	const struct clrig_buffer *view = clrig_job_get_buffer(vector->job, 1);
	const struct clrig_launch *launch = &clrig_job_get_step(vector->job, 0)->launch;
	const struct clrig_arg *args = launch->args;
	unsigned int tries;

	ck_assert_int_eq(clrig_job_get_buffer(vector->job, 0)->access, CLRIG_ACCESS_READ);
	ck_assert(view->kind == CLRIG_BUFFER_VIEW && view->offset == 128 && view->size == 128);
	ck_assert_uint_eq(vector_bytes(vector), 256 + 16);
	ck_assert(clrig_job_get_status_word(vector->job, &tries) == 2 && tries == 3);
	ck_assert(launch->dimensions == 2 && launch->global[1] == 6 && launch->local[1] == 3 &&
		  launch->offset[1] == 1);
	ck_assert(args[0].kind == CLRIG_ARG_BUFFER && args[0].buffer == 1);
	ck_assert(args[1].kind == CLRIG_ARG_NULL);
	ck_assert(args[2].size == 4 && memcmp(args[2].value, (short[]){1, -1}, 4) == 0);
	ck_assert_str_eq(vector->steps[0].arg_types[2]->name, "short2");
	ck_assert(args[3].size == 3 && memcmp(args[3].value, "\x01\x02\xff", 3) == 0);
	ck_assert(args[4].kind == CLRIG_ARG_LOCAL && args[4].size == 32);
	ck_assert(args[5].buffer == 2 && args[5].offset == 6);
	ck_assert(args[6].sampler.filter == CL_FILTER_LINEAR &&
		  args[6].sampler.addressing == CL_ADDRESS_NONE);
	ck_assert_int_eq(vector->status, CL_INVALID_VALUE);
}
END_TEST

START_TEST(steps_are_sorted_after_those_they_wait_for)
{
	const struct vector *vector = load(
		HEAD
		"buffers: {a: {type: int, count: 4}, b: {type: char, count: 16}}\n"
		"steps:\n"
		"- {kernel: k, global: 1, after: last, repeat: 5, swap: [b, a], expect: {buffers: {a: {fill: 1}}}}\n"
		"- {fill: {buffer: a, value: 258, offset: 1}, after: []}\n"
		"- {id: last, copy: {from: a, to: b, from_offset: 1, to_offset: 1, count: 2}}\n");
	const struct clrig_step *fill = clrig_job_get_step(vector->job, 0);
	const struct clrig_step *copy = clrig_job_get_step(vector->job, 1);
	const struct clrig_step *launch = clrig_job_get_step(vector->job, 2);
	char *label = vector_step_label(vector, 2);

	ck_assert(fill->n_after == 0 && fill->fill.offset == 4 && fill->fill.size == 12);
	ck_assert(fill->fill.pattern_size == 4 && *(const int *)fill->fill.pattern == 258);
	ck_assert(copy->n_after == 1 && copy->after[0] == 0);
	ck_assert(copy->copy.from_offset == 4 && copy->copy.to_offset == 1 && copy->copy.size == 8);
	ck_assert(launch->n_after == 1 && launch->after[0] == 1);
	ck_assert(launch->repeat == 5 && launch->swaps && launch->swap[0] == 1);
	ck_assert_str_eq(label, "step 1 (k)");
	ck_assert_uint_eq(vector->expectations[0].step, 2);
	free(label);
}
END_TEST

static const struct {
	const char *expectation, *values, *selected;
} checks[] = {
	{"[1, 2, 3, 4, 5, 6]", "int 2x3: 1 2 3 4 5 6", NULL},
	{"{data: [[1, 2], [3, 4]], region: {start: [0, 1]}}", "int 2x3: 0 1 2 0 3 4", "011011"},
	{"{range: {start: 7}, region: {start: 2, count: 2}}", "int 2x3: 0 0 7 8 0 0", "001100"},
	{"{data: [1, 2, 3, 4, 5, 6], region: {count: [1, 2]}}", "int 2x3: 1 2 3 4 5 6", "110000"},
	{"{fill: 1, mask: [[true, false, false], [0, 0, 9]]}", "int 2x3: 1 1 1 1 1 1", "100001"},
	{"{fill: 1, region: {start: [1, 0]}, mask: {data: [0, 1, 1]}}", "int 2x3: 0 0 0 1 1 1",
	 "000011"},
	{"{data: [8, 9], length: {buffer: a}}", "int 2: 8 9", NULL},
};

START_TEST(expected_values_land_at_their_indices)
{
	char *text = text_format(HEAD "buffers: {a: {type: int, shape: [2, 3]}}\n" STEPS
				      "expect: {buffers: {a: %s}}\n",
				 checks[_i].expectation);
	const struct expectation *expectation = load(text)->expectations;
	char selected[7] = "";

	for (size_t i = 0; expectation->selected && i < 6; i++)
		selected[i] = expectation->selected[i] ? '1' : '0';
	expect_array(&expectation->values, checks[_i].values);
	ck_assert_pstr_eq(expectation->selected ? selected : NULL, checks[_i].selected);
	free(text);
}
END_TEST

START_TEST(an_expectation_keeps_its_rules)
{
	const struct expectation *all =
		load(HEAD
		     "buffers: {a: {type: float, count: 4}, n: {type: int, count: 1}}\n" STEPS
		     "expect:\n"
		     "  buffers:\n"
		     "    a: {data: [1, 2], length: {buffer: n}, order: any, record: 2,\n"
		     "        tolerance: {abs: 1e-3, rtol: 0.5, ulp: 4, ulp_at_expected: true}}\n"
		     "    n: {hash: 99AA06D3014798D86001C324468D497F}\n")
			->expectations;

	ck_assert(all[0].length_buffer == 1 && all[0].record == 2 && all[0].step == CLRIG_NONE);
	ck_assert(all[0].tolerance.abs == 1e-3 && all[0].tolerance.rel == 0.5 &&
		  all[0].tolerance.ulp == 4);
	ck_assert(all[0].tolerance.ulp_at_expected && !all[1].tolerance.ulp_at_expected);
	ck_assert(all[1].length_buffer == CLRIG_NONE && all[1].record == 0 && all[1].line == 9);
	ck_assert_str_eq(all[1].hash, "xxh128:99aa06d3014798d86001c324468d497f");
}
END_TEST

START_TEST(unrecorded_values_may_be_missing_or_stale)
{
	load_as("v.yaml",
		CALL "---\n" CALL "expect: {status: , buffers: {output: {file: new.npy}}}\n"
		     "---\n" CALL "expect: {buffers: {output: [1, 2, 3]}}\n"
		     "---\n" CALL "expect: {buffers: {output: {dat: []}}}\n",
		LOAD_UNRECORDED);
	ck_assert_uint_eq(entry(0)->n_expectations, 0);
	ck_assert_int_eq(entry(1)->status_line, 0);
	ck_assert_str_eq(entry(1)->expectations[0].file, "new.npy");
	expect_array(&entry(2)->expectations[0].values, "int 1 without data");
	ck_assert_contains(file.entries[3].error, "unknown key 'dat'");
}
END_TEST

START_TEST(a_program_finds_its_files_beside_the_vector)
{
	const struct vector_program *program;

	ck_assert(file_make_dirs("d\xc3\xa9j\xc3\xa0 vu/inc") == 0 && file_make_dirs("src") == 0);
	suite_write("src/a.cl", "\xef\xbb\xbf"
				"first");
	load_as("d\xc3\xa9j\xc3\xa0 vu/v.yaml",
		"clrig: 1\n"
		"program: {units: [../src/a.cl, {text: second, options: -DB}], options: [-w, -I inc],\n"
		"          headers: {x-y.h: {text: third}}}\n" STEPS STATUS
		"---\nclrig: 1\nprogram: {spirv: ../src/a.cl}\n" STEPS STATUS,
		0);
	program = &entry(0)->program;
	ck_assert_str_eq(program->sources[0].text, "first");
	ck_assert_str_eq(program->sources[1].options, "-DB");
	ck_assert_str_eq(program->headers[0].name, "x-y.h");
	ck_assert_str_eq(program->options, "-w -I inc");
	ck_assert_uint_eq(program->n_include_dirs, 3);
	ck_assert(program->include_dirs[0][0] == '/' &&
		  text_ends_with(program->include_dirs[0], "vu/inc"));
	ck_assert(text_ends_with(program->include_dirs[1], "/src"));
	ck_assert(entry(1)->program.blob_is_spirv && entry(1)->program.blob_size == 8);
}
END_TEST

START_TEST(annotations_are_kept)
{
	const struct vector *vector =
		load(CALL STATUS "pin: [local, memory]\n"
				 "skip: false\n"
				 "xfail: [{device: gpu, kind: crash, reason: why}, {}]\n"
				 "origin: {x-any: [1, '1', 1.5, 1.10, true, ~]}\n");
	char *origin = json_dumps(vector->origin, JSON_COMPACT);

	ck_assert_uint_eq(vector->pins, PIN_LOCAL | PIN_MEMORY);
	ck_assert_ptr_null(vector->skip);
	ck_assert_str_eq(vector->xfails[0].kind, "crash");
	ck_assert(vector->n_xfails == 2 && !vector->xfails[1].device);
	ck_assert_str_eq(origin, "{\"x-any\":[1,\"1\",1.5,\"1.10\",true,null]}");
	ck_assert_str_eq(load("clrig: 1\nskip: uses pipes\n")->skip, "uses pipes");
	free(origin);
}
END_TEST

START_TEST(own_keys_win_over_merged_ones)
{
	const struct vector *vector = load(HEAD "x-ints: &ints {type: int, count: 2, fill: 1}\n"
						"buffers:\n"
						"  x-note: anything\n"
						"  a: {fill: 5, <<: [{count: 1}, *ints]}\n"
						"  b: *ints\n" STEPS STATUS);

	expect_array(&vector->buffers[0].array, "int 1: 5");
	expect_array(&vector->buffers[1].array, "int 2: 1 1");
}
END_TEST

START_TEST(a_matrix_gives_each_combination)
{
	load("clrig: 1\n"
	     "name: scale-${T}\n"
	     "matrix: {T: [int, float], N: [1, 2], G: [[4, 8]]}\n"
	     "origin: ${HOME}\n"
	     "program: {text: x, options: -DT=${T} -DN=${N}}\n"
	     "buffers: {a: {type: ${T}, count: ${N}, fill: ${N}0}}\n"
	     "steps: [{kernel: k, global: ${G}, args: [{${T}: ${N}}]}]\n"
	     "expect: {status: {select: {'T=float,N=1': 5, T=float: 6, default: 0}}}\n");
	ck_assert_uint_eq(file.count, 4);
	ck_assert_str_eq(entry(1)->name, "scale-int:N=2,G=4x8");
	ck_assert_str_eq(entry(1)->combination, "T=int,N=2,G=4x8");
	ck_assert_str_eq(entry(2)->program.options, "-DT=float -DN=1");
	expect_array(&entry(3)->buffers[0].array, "float 2: 20 20");
	ck_assert_str_eq(entry(3)->steps[0].arg_types[0]->name, "float");
	ck_assert_uint_eq(clrig_job_get_step(entry(3)->job, 0)->launch.global[1], 8);
	ck_assert(entry(1)->status == 0 && entry(2)->status == 5 && entry(3)->status == 6);
	ck_assert_str_eq(json_string_value(entry(0)->origin), "${HOME}");
}
END_TEST

START_TEST(expressions_are_computed_as_in_c)
{
	const struct vector *vector = load(
		HEAD
		"matrix: {N: [10], N-1: [5], M: [-7]}\n"
		"model: m ${N+1} ${1} ${HOME-x}\n"
		"buffers: {a: {type: long, data: [${2+3*N}, ${(2+3)*N}, ${N - 3 - 2}, ${N-2}, ${N-1},\n"
		"  ${M/2}, ${M%4}, ${1 << N-8}, ${-N>>1}, ${min(N, 3, 4)}, '${max(M, -0x10)}',\n"
		"  ${round_up(N, 4)}, ${round_up(N,5)}, ${round_up(M, 4)}, 1${N*2}]}}\n" STEPS
			STATUS);

	expect_array(&vector->buffers[0].array,
		     "long 15: 32 50 5 8 5 -3 -3 4 -5 3 -7 12 10 -4 120");
	ck_assert_str_eq(vector->model, "m 11 ${1} ${HOME-x}");
}
END_TEST

START_TEST(vary_gives_one_example)
{
	const struct vector *vector =
		load(HEAD "matrix: {G: [16]}\n"
			  "vary:\n"
			  "  N: {min: 1, max: 1000, multiple_of: ${G}}\n"
			  "  K: {min: -9, max: ${N / 2}}\n"
			  "  D: {min: -9, max: 9, multiple_of: 4, default: -8}\n"
			  "  T: [float, int]\n"
			  "buffers: {a: {type: ${T}, data: [${N}, ${K}, ${D}]}}\n" STEPS
			  "expect: {status: {select: {N=7: 1, T=float: 2}}}\n");

	ck_assert_uint_eq(file.count, 1);
	ck_assert_str_eq(vector->name, "v:G=16");
	expect_array(&vector->buffers[0].array, "float 3: 96 48 -8");
	ck_assert(vector->variables[0].min == 16 && vector->variables[0].max == 992);
	ck_assert(vector->variables[2].min == -8 && vector->variables[2].max == 8);
	ck_assert_int_eq(vector->status, 2);
}
END_TEST

START_TEST(a_bad_document_leaves_the_others_alone)
{
	load_as("many.yaml",
		"%YAML 1.1\n---\n" CALL STATUS "--- # unclosed\nname: [\n"
		"---\n" CALL STATUS "name: many-1\n...\n" CALL STATUS "---\n",
		0);
	ck_assert_uint_eq(file.count, 4);
	ck_assert_str_eq(entry(0)->name, "many-1");
	ck_assert_str_eq(file.entries[1].name, "many-2");
	ck_assert_contains(file.entries[1].error, "many.yaml:8: bad YAML");
	ck_assert_str_eq(entry(2)->name, "many-1#2");
	ck_assert(entry(3)->line == 14 && entry(3)->document == 3);
}
END_TEST

START_TEST(windows_files_read_the_same)
{
	static const char text[] =
		"clrig: 1\r\nname: caf\xe9\r\nskip: x\r\n---\r\nclrig: 1\r\nskip: y\r\n";
	uint16_t units[sizeof(text)] = {0xfeff};

	for (size_t i = 0; text[i]; i++)
		units[i + 1] = (unsigned char)text[i];
	ck_assert_int_eq(file_write("wide.yaml", units, sizeof(units)), 0);
	vector_file_load("wide.yaml", 0, &file);
	ck_assert_str_eq(entry(0)->name, "caf\xc3\xa9");
	ck_assert_int_eq(entry(1)->line, 5);
	ck_assert_str_eq(load("\xef\xbb\xbf---\r\nclrig: 1\r\nskip: x\r\n")->name, "v");
}
END_TEST

static void *count_sound_vectors(void *count)
{
	struct vector_file own;

	vector_file_load("large.yaml", 0, &own);
	for (size_t i = 0; i < own.count; i++)
		*(size_t *)count += own.entries[i].vector != NULL;
	vector_file_clear(&own);
	return NULL;
}

START_TEST(threads_load_many_documents_at_once)
{
	FILE *out = fopen("large.yaml", "we");
	size_t counts[4] = {0};
	pthread_t threads[ARRAY_SIZE(counts)];

	ck_assert_ptr_nonnull(out);
	for (size_t i = 0; i < 1000; i++)
		fputs(i % 10 ? "---\n" CALL STATUS : "---\n" CALL, out);
	ck_assert_int_eq(fclose(out), 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, count_sound_vectors, &counts[i]),
				 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], NULL);
		ck_assert_uint_eq(counts[i], 900);
	}
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, NULL, unload);
	tcase_add_loop_test(tests, each_form_of_contents_gives_its_values, 0, ARRAY_SIZE(contents));
	tcase_add_test(tests, large_contents_are_generated_too);
	tcase_add_test(tests, structs_are_laid_out_as_in_opencl_c);
	tcase_add_test(tests, a_call_has_three_buffers);
	tcase_add_test(tests, every_kind_of_buffer_and_argument_reaches_the_job);
	tcase_add_test(tests, steps_are_sorted_after_those_they_wait_for);
	tcase_add_loop_test(tests, expected_values_land_at_their_indices, 0, ARRAY_SIZE(checks));
	tcase_add_test(tests, an_expectation_keeps_its_rules);
	tcase_add_test(tests, unrecorded_values_may_be_missing_or_stale);
	tcase_add_test(tests, a_program_finds_its_files_beside_the_vector);
	tcase_add_test(tests, annotations_are_kept);
	tcase_add_test(tests, own_keys_win_over_merged_ones);
	tcase_add_test(tests, a_matrix_gives_each_combination);
	tcase_add_test(tests, expressions_are_computed_as_in_c);
	tcase_add_test(tests, vary_gives_one_example);
	tcase_add_test(tests, a_bad_document_leaves_the_others_alone);
	tcase_add_test(tests, windows_files_read_the_same);
	tcase_add_test(tests, threads_load_many_documents_at_once);
}
