/* EACH(f, x, a, b) is f(x, a) f(x, b): it spreads the parameter lists of opencl-calls.def. */
#ifndef CORE_EACH_H
#define CORE_EACH_H

/* clang-format off */
#define EACH(f, x, ...) \
	EACH_PICK(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(f, x, __VA_ARGS__)
#define EACH_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) EACH_##count
#define EACH_1(f, x, a) f(x, a)
#define EACH_2(f, x, a, ...) f(x, a) EACH_1(f, x, __VA_ARGS__)
#define EACH_3(f, x, a, ...) f(x, a) EACH_2(f, x, __VA_ARGS__)
#define EACH_4(f, x, a, ...) f(x, a) EACH_3(f, x, __VA_ARGS__)
#define EACH_5(f, x, a, ...) f(x, a) EACH_4(f, x, __VA_ARGS__)
#define EACH_6(f, x, a, ...) f(x, a) EACH_5(f, x, __VA_ARGS__)
#define EACH_7(f, x, a, ...) f(x, a) EACH_6(f, x, __VA_ARGS__)
#define EACH_8(f, x, a, ...) f(x, a) EACH_7(f, x, __VA_ARGS__)
#define EACH_9(f, x, a, ...) f(x, a) EACH_8(f, x, __VA_ARGS__)
#define EACH_10(f, x, a, ...) f(x, a) EACH_9(f, x, __VA_ARGS__)
#define EACH_11(f, x, a, ...) f(x, a) EACH_10(f, x, __VA_ARGS__)
#define EACH_12(f, x, a, ...) f(x, a) EACH_11(f, x, __VA_ARGS__)
#define EACH_13(f, x, a, ...) f(x, a) EACH_12(f, x, __VA_ARGS__)
#define EACH_14(f, x, a, ...) f(x, a) EACH_13(f, x, __VA_ARGS__)

/* The halves of a (type, name) pair: `PAIR_NAME pair`. */
#define PAIR_TYPE(type, name) type
#define PAIR_NAME(type, name) name
/* clang-format on */

#endif
