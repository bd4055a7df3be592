clrig: 1
program:
  text: "kernel void scale(global int *a, global int *b) { b[get_global_id(0)] = 2 * a[get_global_id(0)]; }"
buffers:
  a: {type: int, data: [1, 2, 3, 4]}
  b: {type: int, count: 4}
steps:
  - {kernel: scale, global: 4, args: [a, b]}
