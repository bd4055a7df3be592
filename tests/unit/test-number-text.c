#include "config.h"

#include "testbench/vector/import/number-text.h"
#include "tests/unit/array-text.h"
#include "tests/unit/suite.h"

#include <stdlib.h>

/* The values, or the error. */
static char *parse(const char *name, const struct type *type, const char *text)
{
	struct array array = {.type = type, .count = CLRIG_NONE};
	char *result = NULL;

	if (number_text_parse(name, text, strlen(text), &array, &result) == 0)
		result = array_text(&array);
	free(array.data);
	return result;
}

static const char *const one_table[] = {
	"1,2,3\n4,5,60\n",
	"\357\273\2771,2,3\r\n4,5,60",
	"1,2,3\r4,5,60\r",
	"\n# a, comment; here\n1, 2, 3 # and here\n\n4, 5, 60\n\n",
	"a,b,c\n1,2,3\n4,5,60\n",
	"Results of run 7; first try\n,,\n\"time, s\",x1,y (m)\n1,2,3\n,,\n4,5,60\n",
	"\"1\",\"2\",\"3\"\n\"4\",\" 5 \",\"60\"\n",
	"sep=;\na;b;c\n1;2;3\n4;5;60\n",
	"1\t2\t3\n4\t5\t60\n",
	"\t1\t\t2\t\t3\n\t4\t\t5\t\t60\n",
	"1,\t2\t,3\n4,\t5\t,60\n",
	"1|2|3\n4|5|60\n",
	"  1  2   3 \t\n  4  5  60\n",
	"1,2,3,\n4,5,60,\n",
	",a,b,c,,\n,1,2,3,,\n,4,5,60,,\n",
	"+1,2.0,0x3\n4e0,5.00,6E+1\n",
};

START_TEST(a_table_is_the_same_however_it_is_saved)
{
	char *result = parse("a.csv", type_find("int"), one_table[_i]);

	ck_assert_str_eq(result, "int 2x3: 1 2 3 4 5 60");
	free(result);
}
END_TEST

struct sample {
	const char *name, *type, *text, *result;
};

static const struct sample accepted[] = {
	{"a.txt", "float", "nan -inf 1e3 0x1p-1 .5", "float: nan -inf 1000 0.5 0.5"},
	{"a.csv", "float", "NaN,Infinity\n", "float: nan inf"},
	{"a.csv", "int", "value\n1\n2\n", "int: 1 2"},
	{"a.txt", "int", "1 2 3\n4\n", "int: 1 2 3 4"},
	{"a.csv", "int", "1, 2, 3,\n4\n", "int: 1 2 3 4"},
	{"a.csv", "int", "007,010\n", "int: 7 10"},
	{"a.csv", "int", "1.000,2.000\n", "int: 1 2"},
	{"a.csv", "float", "1.234;0.5\n", "float: 1.234 0.5"},
	{"a.csv", "float3", "1,2,3\n4,5,6\n", "float3: 1 2 3 4 5 6"},
	{"a.csv", "int2", "1,2,3,4\n5,6,7,8\n", "int2 2x2: 1 2 3 4 5 6 7 8"},
	{"a.txt", "ulong", "18446744073709551615", "ulong: 18446744073709551615"},
	{"a.csv", "int", "#####\n#TODO check\n#####\n1\n#2\n#note\n3 ## why\n", "int: 1 3"},
	{"a.csv", "int", "#X,Y\n1,2\n", "int: 1 2"},
	{"a.csv", "int", "c1,c2\n10,20\n", "int: 10 20"},
	{"a.csv", "int2", "x,y\n1,2\n", "int2: 1 2"},
	{"a.csv", "float", "acc\n0.5\n", "float: 0.5"},
	{"a.csv", "float", "1, 5\n2, 5\n", "float 2x2: 1 5 2 5"},
	{"a.csv", "int", "Title\n\"\"\nширина1\n−2\n", "int: -2"},
};

START_TEST(numbers_are_read)
{
	const struct sample *sample = &accepted[_i];
	char *result = parse(sample->name, type_find(sample->type), sample->text);

	ck_assert_str_eq(result, sample->result);
	free(result);
}
END_TEST

static const struct sample refused[] = {
	{"a.csv", "float", "1;2\n1,5;2\n",
	 "a.csv:2: '1,5' is not a number; write numbers as 1234.5"},
	{"a.tsv", "float", "1,5\t2,5\n", "a.tsv:1: '1,5' is not a number"},
	{"a.txt", "float", "1,5 2,5\n", "a.txt:1: '5 2' is not a number"},
	{"a.txt", "float", "1,5\n2\n3,25\n", "a.txt:2: this row has 1 value, but line 1 has 2"},
	{"a.csv", "float", "x\n1,5\n2,5\n",
	 "a.csv:1: the header names 1 column, but the rows have 2"},
	{"a.csv", "int", "\"1,234\",5\n", "a.csv:1: '1,234' is not a number"},
	{"a.csv", "int", "1,000\n2,500\n", "a.csv:1: '1,000' may be one number or two"},
	{"a.txt", "int", "12 000\n", "a.txt:1: '12 000' may be one number or two"},
	{"a.csv", "float", "7;1.234\n", "a.csv:1: the point in '1.234' may separate thousands"},
	{"a.txt", "int", "7\n1.000\n", "a.txt:2: the point in '1.000' may separate thousands"},
	{"a.csv", "int", "1,,3\n", "a.csv:1: cell 2 is empty; write 0 or nan"},
	{"a.csv", "int", "1,2\n,4\n", "a.csv:2: cell 1 is empty"},
	{"a.csv", "int", "1,2,3\n4,5,\n", "a.csv:2: cell 3 is empty"},
	{"a.txt", "int", "1\t\t3\n4\t5\t6\n", "a.txt:1: cell 2 is empty"},
	{"a.csv", "int", "1\n\"\"\n3\n", "a.csv:2: cell 1 is empty"},
	{"a.csv", "int", "1,2,3\n4,5\n", "a.csv:2: this row has 2 values, but line 1 has 3"},
	{"a.csv", "int", "a,b,c\n1,2,\n4,5,\n", "a.csv:1: the header names 3 columns"},
	{"a.csv", "int", ",a\n0,5\n1,6\n", "a.csv:1: column 1 has no name"},
	{"a.csv", "int", "1,x,3\n4,5,6\n", "a.csv:1: 'x' is not a number; correct it or, if this"},
	{"a.txt", "int", "l0\n20\n", "a.txt:1: 'l0' is not a number"},
	{"a.txt", "float", "O.5\n1\n", "a.txt:1: 'O.5' is not a number"},
	{"a.txt", "float", "N/A\n1\n", "a.txt:1: 'N/A' is not a number"},
	{"a.csv", "float", "1\n#DIV/0!\n", "a.csv:2: '#DIV/0!' is not a number"},
	{"a.csv", "int", "1\n#WERT!\n2\n", "a.csv:2: '#WERT!' is not a number; put the value"},
	{"a.csv", "int", "1;2\n#VALEUR !;4\n", "a.csv:2: '#VALEUR"},
	{"a.csv", "int", "#NV\n2\n", "a.csv:1: '#NV' is not a number"},
	{"a.csv", "int", "1;2\n#ЗНАЧ!;4\n", "a.csv:2: '#ЗНАЧ!' is not a number"},
	{"a.csv", "int", "1\n#Н/Д\n", "a.csv:2: '#Н/Д' is not a number"},
	{"a.txt", "int", "1 2 #¡VALOR!\n", "a.txt:1: '#¡VALOR!' is not a number"},
	{"a.csv", "int", "1\n#####\n2\n", "a.csv:2: '#####' is not a number"},
	{"a.csv", "int", "Err:502\n2\n", "a.csv:1: 'Err:502' is not a number"},
	{"a.txt", "int", "ff\n10\n", "a.txt:1: 'ff' may be a header or a hexadecimal number"},
	{"a.txt", "int", "byte\na0\n10\n", "a.txt:2: 'a0' may be a header or a hexadecimal number"},
	{"a.txt", "int", "10\nff\n",
	 "a.txt:2: 'ff' is not a number; write hexadecimal numbers with 0x"},
	{"a.csv", "float", "1,5\n2,25\n", "a.csv:1: '1,5' may be one number or two"},
	{"a.csv", "float", "0,1\n0.5,2.0\n",
	 "a.csv:1: this row may be a header that numbers the columns"},
	{"a.csv", "int3", ",Z,Y,X\n,3,2,1\n", "a.csv:1: 'Z' is column 1, but value 3 of int3"},
	{"a.txt", "float", "1.#INF\n", "a.txt:1: '1.#INF' is not a number"},
	{"a.csv", "int", "1\r\n2\r\ntotal\r\n", "a.csv:3: 'total' is not a number"},
	{"a.csv", "int", "a,b\n", "a.csv:1: the file holds no numbers"},
	{"a.txt", "int", "", "a.txt:1: the file holds no numbers"},
	{"a.txt", "int", "１\n2\n", "a.txt:1: '１' is not a number"},
	{"a.txt", "float", "0x3f800000", "a.txt:1: '0x3f800000' may be a float's bits"},
	{"a.txt", "char", "128", "a.txt:1: '128' does not fit a char"},
	{"a.txt", "int2", "1 2 3", "a.txt:1: the file has 3 values, but each int2 takes 2"},
	{"a.csv", "int2", "1,2,3\n4,5,6\n",
	 "a.csv:1: the rows have 3 values, but each int2 takes 2"},
};

START_TEST(what_is_ambiguous_or_wrong_is_refused)
{
	const struct sample *sample = &refused[_i];
	char *result = parse(sample->name, type_find(sample->type), sample->text);

	ck_assert_contains(result, sample->result);
	free(result);
}
END_TEST

START_TEST(utf16_is_refused)
{
	struct array array = {.type = type_find("int")};
	char *error = NULL;

	ck_assert_int_eq(number_text_parse("a.txt", "1\0 \0002\0", 6, &array, &error), -1);
	ck_assert_contains(error, "save it as UTF-8");
	free(error);
}
END_TEST

START_TEST(a_header_must_follow_the_order_of_a_struct)
{
	struct type *type = type_new_struct("item");

	type_add_field(type, "id", type_find("char"), 0);
	type_add_field(type, "mass", type_find("float"), 0);

	char *right = parse("a.csv", type, "id,mass\n1,2.125\n");
	char *swapped = parse("a.csv", type, "mass,id\n2,1\n");

	ck_assert_str_eq(right, "item: 1 2.125");
	ck_assert_contains(swapped, "a.csv:1: 'mass' is column 1, but value 2 of item");
	free(swapped);
	free(right);
	type_free(type);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_table_is_the_same_however_it_is_saved, 0,
			    ARRAY_SIZE(one_table));
	tcase_add_loop_test(tests, numbers_are_read, 0, ARRAY_SIZE(accepted));
	tcase_add_loop_test(tests, what_is_ambiguous_or_wrong_is_refused, 0, ARRAY_SIZE(refused));
	tcase_add_test(tests, utf16_is_refused);
	tcase_add_test(tests, a_header_must_follow_the_order_of_a_struct);
}
