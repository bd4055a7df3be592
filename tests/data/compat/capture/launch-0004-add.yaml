clrig: 1
name: launch-0004-add
origin:
  command: ./app kernels.cl kinds images headers linked
  device: pthread-haswell-AMD EPYC
  platform: Portable Computing Language
  runtime: 3.1+debian
  launch: 4
  thread: 1
pin: [local]
program:
  units:
  - text: |
      #include "scale.h"
      kernel void add(global const int *in, global int *out, int k)
      { out[get_global_id(0)] = in[get_global_id(0)] + scale(k); }
    options: ""
  - text: |
      int scale(int k) { return k * FACTOR; }
    options: -DFACTOR=6
  headers:
    scale.h:
      text: |
        int scale(int k);
buffers:
  in: {type: int, count: 8, access: read, data: [0, 1, 2, 3, 4, 5, 6, 7]}
  out: {type: int, count: 8}
steps:
- kernel: add
  global: [8]
  local: [8]
  args: [in, out, {int: 1}]
expect:
  status: 0
  buffers:
    out: {data: [6, 7, 8, 9, 10, 11, 12, 13]}
