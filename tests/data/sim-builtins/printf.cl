kernel void print(void)
{
	printf("%d %5d %-5d| %05d %+d % d %.3d %x %#X %#o %u\n", 1, 2, 3, 4, 5, 6, 7, 255, 255, 8, -1);
	printf("%hhd %hd %ld %lu\n", (char)-44, (short)4464, -5L, -5L);
	printf("%f %e %g %a %.2f %10.3e %G %#g\n", 1.1f, 1.1f, 1.1f, 1.1f, 2.5f, 1e10f, 1e-10f, 1.0f);
	printf("%f %F %-6f|\n", NAN, INFINITY, -INFINITY);
	printf("%v4hlf|%5v2hld|%#v4hhx|%v3hd|%v2ld\n", (float4)(1, 2, 3, 4), (int2)(1, -2),
	       (uchar4)(0xfa), (short3)(1, 2, -3), (long2)(1, 2));
	printf("%c %3c %-3c| %s %6s %-6s| %.2s %%\n", 'a', 'b', 'c', "abc", "abc", "abc", "abc");
}
