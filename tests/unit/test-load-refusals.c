#include "config.h"

#include "testbench/vector/load.h"
#include "tests/unit/suite.h"
#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

/* Each of these is a sound vector but for its argument, which lands on the line that is noted. */
#define HEAD "clrig: 1\nprogram: {text: x}\n"
#define BUFFERS \
	"buffers: {a: {type: int, shape: [2, 2]}, b: {type: int, count: 3}, f: {type: float, count: 1}}\n"
#define STEPS "steps: [{kernel: k, global: 1}]\n"
#define STATUS "expect: {status: 0}\n"

#define PROGRAM(text) "clrig: 1\nprogram: " text "\n" STEPS STATUS, 2
#define CALL(text) "clrig: 1\ncall: " text "\n" STATUS, 2
#define TOP(text) HEAD text "\n" BUFFERS STEPS STATUS, 3
#define BUFFER(text) HEAD "buffers: {p: {type: int, count: 4}, a: " text "}\n" STEPS STATUS, 3
#define STEP(text) HEAD BUFFERS "steps: [" text "]\n" STATUS, 4
#define ARG(text) STEP("{kernel: k, global: 1, args: [" text "]}")
#define EXPECT(text) HEAD BUFFERS STEPS "expect: " text "\n", 5
#define EXPECT_A(text) EXPECT("{buffers: {a: " text "}}")

#define SUM(text) TOP("<<: {matrix: {N: [2], T: [int]}, name: '${" text "}'}")

#define IMAGE "image: {type: 2d, order: r, channel: float, width: 2, height: 2}"
#define TEN(x) "[" x "," x "," x "," x "," x "," x "," x "," x "," x "," x "]"
#define HASH "hash: 99aa06d3014798d86001c324468d497f"

static const struct {
	const char *text;
	int line;
	const char *cause;
} refusals[] = {
	{"", 1, "holds no vector"},
	{"# only a comment\n---\n", 1, "holds no vector"},
	{"just words\n", 1, "lacks 'clrig: 1'"},
	{"\nclrig: 2\nnew-key: 1\n", 2, "not version 2"},
	{"clrig: 1\n" STATUS, 1, "needs a 'call', or a 'program'"},
	{"clrig: 1\ncall:\n\tw1: 1\n", 3, "not with a tab"},
	{"clrig: 1\nname: [a\n", 3, "starts on line 2"},
	{"clrig: 1\n# caf\xe9 \n", 2, "not UTF-8"},
	{"clrig:\xc2\xa0 1\nname: a\n", 2, "line 1 has a no-break space"},
	{"```yaml\n", 1, "Markdown fence"},
	{TOP("\xc2\xa0name: a"), "it has a no-break space"},
	{TOP("expcet: {}"), "did you mean 'expect'?"},
	{TOP("zzz: 1"), "its keys are: clrig name"},
	{TOP("clrig: 1"), "duplicate key 'clrig'"},
	{TOP("[a]: 1"), "a key must be a name"},
	{TOP("name: *nowhere"), "no anchor &nowhere"},
	{TOP("x-loop: &loop [*loop]"), "no anchor &loop"},
	{TOP("name: !include other"), "tag '!include'"},
	{TOP("name: \"a\\0b\""), "NUL"},
	{TOP("name: ''"), "name is empty"},
	{TOP("<<: 3"), "merges mappings only"},
	{TOP("x-deep: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]"),
	 "32 levels"},
	{TOP("x-deep: [&a [[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]], [[[[[[[[[[[[[[[[*a]]]]]]]]]]]]]]]]]"),
	 "32 levels"},
	{TOP("x-bomb: [&a " TEN("0") ", &b " TEN("*a") ", &c " TEN("*b") ", &d " TEN(
		 "*c") ", &e " TEN("*d") ", &f " TEN("*e") ", " TEN("*f") "]"),
	 "aliases expand"},
	{TOP("origin: [&a " TEN("0") ", &b " TEN("*a") ", &c " TEN("*b") ", &d " TEN(
		 "*c") ", &e " TEN("*d") ", " TEN("*e") "]"),
	 "'origin' is larger"},
	{TOP("matrix: {A: &v " TEN("0") ", B: *v, C: *v, D: *v}"), "4096 combinations"},
	{EXPECT("{status: 0, buffers: {select: {N=l: {a: {fill: 0}}}}}\nmatrix: {N: [1]}"),
	 "'N=l' holds for no combination"},
	{TOP("matrix: {N: []}"), "'N' has no values"},
	{TOP("<<: {matrix: {N: [1, 2]}, name: ${M}}"), "'M' is not a name in 'matrix' or 'vary'"},
	{SUM("N / (N - 2)"), "'${N / (N - 2)}' divides by zero"},
	{SUM("1 % 0"), "divides by zero"},
	{SUM("N << 62"), "overflows 64 bits"},
	{SUM("(-9223372036854775807 - 1) / -1"), "overflows 64 bits"},
	{SUM("round_up(9223372036854775807, N)"), "overflows 64 bits"},
	{SUM("1 + 0xffffffffffffffff"), "not a plain integer of 64 bits"},
	{SUM("1 + 010"), "not a plain integer"},
	{SUM("1 << 64"), "shifts by 64"},
	{SUM("round_up(N, 0)"), "a multiple of 0"},
	{SUM("round_up(N, 1, 2)"), "needs ')' before ', 2)'"},
	{SUM("min(N)"), "needs ','"},
	{SUM("abs(N)"), "the functions are min, max and round_up"},
	{SUM("N * 1.5"), "before '.5'"},
	{SUM("N +"), "needs a number or a name at its end"},
	{SUM("N + M"), "'M', which is not a name"},
	{SUM("T + 1"), "needs an integer, but T is 'int'"},
	{SUM("---------------------------------N"), "the limit of 32 levels"},
	{TOP("vary: [N]"), "'vary' must be a mapping"},
	{TOP("vary: {N: []}"), "'N' has no values"},
	{TOP("vary: {N: {min: 1}}"), "'max' is missing"},
	{TOP("vary: {N: {min: 1, max: 2, step: 1}}"), "unknown key 'step' in a range"},
	{TOP("vary: {N: {min: 2, max: 1}}"), "is above its 'max'"},
	{TOP("vary: {N: {min: 1, max: 7, multiple_of: 8}}"), "no multiple of 8 lies from 1 to 7"},
	{TOP("vary: {N: {min: 1, max: 7, multiple_of: 0}}"), "must be above 0"},
	{TOP("vary: {N: {min: 1, max: 7, default: 8}}"), "not among its values"},
	{TOP("vary: {N: {min: 1, max: ${M}}, M: [4]}"), "'M' is not a name"},
	{TOP("<<: {vary: {N: [1]}, matrix: {N: [1]}}"), "in both 'matrix' and 'vary'"},
	{EXPECT("{buffers: {a: }}\nmodel: m"), "left to the model"},
	{TOP("<<: {matrix: {N: [[1]]}, name: a${N}}"), "cannot be put inside a text"},
	{TOP("<<: {matrix: {N: [a]}, types: {a: {x: int}, ${N}: {x: int}}}"), "duplicate key 'a'"},
	{TOP("pin: [locale]"), "not one of: local queue memory"},
	{TOP("xfail: {reson: x}"), "did you mean 'reason'?"},
	{TOP("requires: {extension: [a]}"), "did you mean 'extensions'?"},
	{TOP("requires: {opencl_c: new}"), "not a version"},
	{TOP("requires: {device_regex: '('}"), "not a regular expression"},
	{TOP("types: {Int: {x: int}}"), "built-in type"},
	{TOP("types: {S: {}}"), "has no fields"},
	{TOP("types: {S: {next: S}}"), "no type 'S'"},
	{TOP("types: {S: {x: 'int[0]'}}"), "is empty"},
	{TOP("types: {S: {x: 'int[1e9]'}}"), "65536 numbers"},
	{TOP("status: 0"), "must be a mapping"},
	{TOP("status: {buffer: a, tries: 0}"), "'tries' must be"},
	{"clrig: 1\ncall: {}\n" STEPS, 3, "'call' goes with none"},
	{PROGRAM("{source: absent.cl}"), "cannot read absent.cl: No such file"},
	{PROGRAM("{source: .}"), "not a regular file"},
	{PROGRAM("{source: a.cl, text: x}"), "exclude each other"},
	{PROGRAM("{options: -w}"), "needs one of"},
	{PROGRAM("{text: x, include: absent}"), "no folder absent"},
	{PROGRAM("{binary: three.bin, include: .}"), "neither 'include'"},
	{CALL("{input1: [1], input2: [1, 2], w1: 1, w2: 1}"), "lengths differ"},
	{CALL("{input1: [1], input2: [1], w1: 1}"), "'w2' is missing"},
	{CALL("{input1: [1], input2: [1], w1: 1, w2: 3e9}"), "does not fit an int"},
	{CALL("{input1: {fill: 1}, input2: {fill: 1}, w1: 1, w2: 1}"), "needs a 'count'"},
	{CALL("{input1: [1], input2: {count: 1}, w1: 1, w2: 1}"), "needs contents"},
	{CALL("{input1: {type: uint, data: [1]}, input2: [1], w1: 1, w2: 1}"),
	 "type int, not uint"},
	{CALL("{input1: [], input2: [], w1: 1, w2: 1, misalign: {output: 2}}"), "multiple of 4"},
	{BUFFER("{count: 1}"), "'type' is missing"},
	{BUFFER("{type: flaot, count: 1}"), "did you mean 'float'?"},
	{BUFFER("{type: int}"), "needs a 'count'"},
	{BUFFER("{type: int, count:4}"), "space after the colon"},
	{BUFFER("{type: int, count: -1}"), "not a whole number from 0"},
	{BUFFER("{type: int, count: 4000000000000, fill: 1}"), "too large"},
	{BUFFER("{type: int, shape: [4294967296, 4294967296]}"), "too large"},
	{HEAD
	 "matrix: {N: [1, 2]}\nbuffers: {a: {type: char, count: 2.2e9, fill: 1}}\n" STEPS STATUS,
	 4, "more than the limit of 4096 MiB"},
	{BUFFER("{type: int, count: 3, data: [1, 2]}"), "'count' says 3"},
	{BUFFER("{type: int, count: 3, shape: [2, 2]}"), "shape has 4 elements"},
	{BUFFER("{type: int, shape: [2, 1], data: [[1, 2]]}"), "differ from 'shape'"},
	{BUFFER("{type: int, data: [[1, 2], [3]]}"), "this row has 1 item"},
	{BUFFER("{type: int, data: [[1], 2]}"), "expected a row"},
	{BUFFER("{type: int, data: [1, [2]]}"), "expected a number, not a list"},
	{BUFFER("{type: int, data: [1, ~]}"), "expected a number"},
	{BUFFER("{type: int, data: 1}"), "must be a list"},
	{BUFFER("{type: int, data: [1], fill: 1}"), "exclude each other"},
	{BUFFER("{type: int, data: [1,000, 2,500]}"), "'1,000' may be one number or two"},
	{BUFFER("{type: float, count: 1, fill: 1,5}"), "write numbers as 1234.5"},
	{BUFFER("{type: int, data: [010]}"), "octal or decimal"},
	{BUFFER("{type: float, data: [0x3f800000]}"), "bits or its value"},
	{BUFFER("{type: int2, data: [1, 2, 3]}"), "whole int2 elements"},
	{BUFFER("{type: uchar, count: 257, range: {}}"), "number 256 of the range"},
	{BUFFER("{type: int, count: 2, range: {step: 0.5}}"), "number 1 of the range"},
	{BUFFER("{type: int, count: 2, random: {min: 2, max: 1}}"), "'min' is above"},
	{BUFFER("{type: uchar, count: 2, random: {max: 256}}"), "does not fit a uchar"},
	{BUFFER("{type: float, count: 2, random: {max: .inf}}"), "not finite"},
	{BUFFER("{type: int, file: three.bin}"), "has 3 bytes"},
	{BUFFER("{type: int, file: absent.npy}"), "absent.npy"},
	{BUFFER("{type: int, file: words.csv}"), "words.csv:2"},
	{BUFFER("{view: {buffer: a}}"), "no earlier buffer 'a'"},
	{BUFFER("{view: {buffer: p, offset: 5}}"), "starts past"},
	{BUFFER("{view: {buffer: p, offset: 2}, count: 3}"), "reaches past"},
	{BUFFER("{view: {buffer: p}, fill: 0}"), "its parent's contents"},
	{BUFFER("{" IMAGE ", svm: true}"), "exclude each other"},
	{BUFFER("{" IMAGE ", data: [1]}"), "image has 16 bytes"},
	{BUFFER("{image: {type: 1d, order: r, channel: float, width: 2, height: 2}}"),
	 "has no height"},
	{BUFFER("{image: {type: 2d, order: r, channel: float, width: 1e10, height: 1e10}}"),
	 "too large"},
	{STEP(""), "1 to 65536 steps"},
	{STEP("{global: 1}"), "needs one of: kernel copy fill"},
	{STEP("{kernel: k}"), "'global' is missing"},
	{STEP("{kernel: k, global: [1, 1, 1, 1]}"), "1 to 3 extents"},
	{STEP("{kernel: k, global: [4, 4], local: 2}"), "as many extents"},
	{STEP("{kernel: k, global: 1, after: nobody}"), "no step with the id 'nobody'"},
	{STEP("{kernel: k, global: 1, after: ~}"), "[] waits for nothing"},
	{STEP("{id: s, kernel: k, global: 1, after: s}"), "cycle"},
	{STEP("{kernel: k, global: 1, after: s}, {id: s, kernel: k, global: 1}"), "cycle"},
	{STEP("&s {id: s, kernel: k, global: 1}, *s"), "two steps have the id"},
	{STEP("{kernel: k, global: 1, repeat: 0}"), "at least 1"},
	{STEP("{kernel: k, global: 1, swap: [a, b]}"), "equal size"},
	{STEP("{kernel: k, global: 1, swap: [a, a]}"), "with itself"},
	{STEP("{kernel: k, global: 1, expect: {}}"), "checks nothing"},
	{STEP("{kernel: k, global: 1, expect: {status: 0}}"), "unknown key 'status'"},
	{STEP("{copy: {from: a, to: b}}"), "needs a 'count'"},
	{STEP("{copy: {from: a, to: b, count: 4}}"), "reaches past"},
	{STEP("{copy: {from: a, src: a, to: a}}"), "duplicate key 'src'"},
	{STEP("{copy: {from: a, to: a}, global: 1}"), "unknown key 'global' in a copy step"},
	{STEP("{fill: {buffer: a, value: 1, count: 5}}"), "reaches past"},
	{STEP("{fill: {buffer: a, pattern: {bytes: '010203'}}}"), "not 3"},
	{ARG("c"), "no buffer 'c'"},
	{ARG("4"), "needs its type"},
	{ARG("{int:4}"), "space after the colon"},
	{ARG("{int: 1, uint: 2}"), "one pair"},
	{ARG("{int: }"), "expected a number, not nothing"},
	{ARG("{int2: [1, 2, 3]}"), "has 2 numbers, not 3"},
	{ARG("{bytes: abc}"), "pairs of hexadecimal digits"},
	{ARG("{bytes: 0x01}"), "memory order"},
	{ARG("{buffer: a, offset: 1}"), "SVM"},
	{HEAD "types: {S: {x: int, why: int}}\nbuffers: {a: {type: S, data: [{x: 1}]}}\n", 4,
	 "'why' is missing"},
	{HEAD "types: {S: {x: int, why: int}}\nbuffers: {a: {type: S, data: [{x: 1, wy: 2}]}}\n", 4,
	 "unknown key 'wy' in S"},
	{HEAD STEPS, 1, "checks nothing"},
	{EXPECT("{}"), "checks nothing"},
	{EXPECT("{buffers: {}}"), "checks nothing"},
	{EXPECT("{buffers: {x-a: [1]}}"), "checks nothing"},
	{EXPECT("{status: }"), "expected a number"},
	{EXPECT("{status: CL_NO_SUCH}"), "no status 'CL_NO_SUCH'"},
	{EXPECT("{buffer: {a: {fill: 0}}}"), "did you mean 'buffers'?"},
	{EXPECT_A("{}"), "nothing is expected of 'a'"},
	{EXPECT_A("{tolerance: {abs: 1}}"), "nothing is expected of 'a'"},
	{EXPECT_A("[]"), "0 elements are given, but 'a' has 4"},
	{EXPECT_A("{fill: 0, count: 3}"), "3 elements are given"},
	{EXPECT_A("{fill: 0, type: uint}"), "has the type int, not uint"},
	{EXPECT_A("{fill: 0, tolerance: 0.1}"), "its keys are: abs"},
	{EXPECT_A("{fill: 0, tolerance: {abs: .inf}}"), "finite"},
	{EXPECT_A("{fill: 0, tolerance: {rel: .nan}}"), "finite"},
	{EXPECT_A("{fill: 0, tolerance: {abs: -1}}"), "not negative"},
	{EXPECT_A("{fill: 0, mask: [0, 0, 0, 0]}"), "mask selects nothing"},
	{EXPECT_A("{fill: 0, mask: [1, 0, 0, 0], region: {start: 1}}"), "mask selects nothing"},
	{EXPECT_A("{fill: 0, mask: [1, 0]}"), "2 elements are given"},
	{EXPECT_A("{fill: 0, region: {count: 0}}"), "region selects nothing"},
	{EXPECT_A("{fill: 0, region: {start: [0, 1], count: [2, 2]}}"), "reaches past"},
	{EXPECT_A("{fill: 0, region: {start: 0, count: [1, 1]}}"), "needs 2 extents"},
	{EXPECT_A("{data: [1], region: {count: 2}}"), "the region of 'a' has 2"},
	{EXPECT_A("{data: [1], length: {buffer: f}}"), "an integer"},
	{EXPECT_A("{data: [1, 2, 3, 4, 5], length: {buffer: b}}"), "holds only 4"},
	{EXPECT_A("{fill: 0, length: {buffer: b}}"), "needs a 'count'"},
	{EXPECT_A("{fill: 0, length: {buffer: b}, region: {}}"), "exclude each other"},
	{EXPECT_A("{fill: 0, record: 2}"), "goes with 'order: any'"},
	{EXPECT_A("{fill: 0, order: any, record: 3}"), "whole records of 3"},
	{EXPECT_A("{hash: 12ab}"), "32 hexadecimal digits"},
	{EXPECT_A("{" HASH ", tolerance: {abs: 1}}"), "exclude each other"},
	{EXPECT_A("{" HASH ", fill: 0}"), "exclude each other"},
};

static void expect_refusal(const char *path, int line, const char *cause)
{
	char *place = text_format("%s:%d: ", path, line);
	struct vector_file file;

	vector_file_load(path, 0, &file);
	ck_assert_uint_eq(file.count, 1);
	ck_assert_ptr_null(file.entries[0].vector);
	ck_assert_contains(file.entries[0].error, cause);
	ck_assert_msg(text_starts_with(file.entries[0].error, place), "%s", file.entries[0].error);
	vector_file_clear(&file);
	free(place);
}

START_TEST(a_mistake_is_refused_with_its_line_and_cause)
{
	suite_write("three.bin", "abc");
	suite_write("words.csv", "1,2\n3,four\n");
	suite_write("v.yaml", refusals[_i].text);
	expect_refusal("v.yaml", refusals[_i].line, refusals[_i].cause);
}
END_TEST

static const struct {
	const char *name;
	int line;
	const char *cause;
} examples[] = {
	{"cycle", 11, "cycle"},
	{"lengths-differ", 4, "lengths differ"},
	{"misspelt-key", 7, "unknown key 'expcet'"},
	{"newer-version", 1, "version 99"},
	{"no-expectation", 1, "checks nothing"},
	{"out-of-range", 3, "'99999999999' does not fit an int"},
	{"too-large", 4, "too large"},
};

START_TEST(the_bad_examples_are_refused)
{
	char *name = text_format("tests/data/examples/refuse/%s.yaml", examples[_i].name);

	expect_refusal(suite_source_path(name), examples[_i].line, examples[_i].cause);
	free(name);
}
END_TEST

START_TEST(a_file_that_cannot_be_read_is_one_error)
{
	expect_refusal("absent.yaml", 1, "No such file");
	suite_write("zeros.yaml", "clrig: 1\n");
	ck_assert_int_eq(truncate("zeros.yaml", 100), 0);
	expect_refusal("zeros.yaml", 1, "neither UTF-8");
	ck_assert_int_eq(truncate("zeros.yaml", (64 << 20) + 1), 0);
	expect_refusal("zeros.yaml", 1, "limit of 64 MiB");
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_mistake_is_refused_with_its_line_and_cause, 0,
			    ARRAY_SIZE(refusals));
	tcase_add_loop_test(tests, the_bad_examples_are_refused, 0, ARRAY_SIZE(examples));
	tcase_add_test(tests, a_file_that_cannot_be_read_is_one_error);
}
