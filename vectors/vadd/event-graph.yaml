# 2C = (A+A)+(B+B): two launches that may overlap, and one that waits for both.
clrig: 1
name: event-graph
matrix:
  N: [1, 63, 1024]
program: ../../firmware/vadd.cl
buffers:
  a: {type: float, count: "${N}", random: {seed: 6, min: -100, max: 100}}
  b: {type: float, count: "${N}", random: {seed: 7, min: -100, max: 100}}
  aa: {type: float, count: "${N}"}
  bb: {type: float, count: "${N}"}
  c: {type: float, count: "${N}"}
steps:
  - {id: twice-a, kernel: vadd, global: 1024, local: 64, args: [a, a, aa, {uint: "${N}"}]}
  - {id: twice-b, kernel: vadd, global: 1024, local: 64, args: [b, b, bb, {uint: "${N}"}], after: []}
  - {kernel: vadd, global: 1024, local: 64, args: [aa, bb, c, {uint: "${N}"}], after: [twice-a, twice-b]}
expect:
  buffers:
    c: {tolerance: {abs: 0.001}, file: {select: {
      N=1: event-graph_N=1.c.npy,
      N=63: event-graph_N=63.c.npy,
      N=1024: event-graph_N=1024.c.npy}}}
model: cd -P ../.. && build/vectors/model
---
clrig: 1
name: special-floats
program: ../../firmware/vadd.cl
buffers:
  a: {type: float, data: [inf, inf, nan, 3e38, 0, 1]}
  b: {type: float, data: [1, -inf, 1, 0, -0.0, 1e-10]}
  aa: {type: float, count: 6}
  bb: {type: float, count: 6}
  c: {type: float, count: 6}
steps:
  - {id: twice-a, kernel: vadd, global: 64, local: 64, args: [a, a, aa, {uint: 6}]}
  - {id: twice-b, kernel: vadd, global: 64, local: 64, args: [b, b, bb, {uint: 6}], after: []}
  - {kernel: vadd, global: 64, local: 64, args: [aa, bb, c, {uint: 6}], after: [twice-a, twice-b]}
expect:
  buffers:
    c: {data: [inf, nan, nan, inf, 0, 2]}
model: cd -P ../.. && build/vectors/model
