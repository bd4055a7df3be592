clrig: 1
name: recorded
model: python3 model.py
program: {text: "kernel void k(global int *x, global int *t) { t[0] = x[0]; x[0] = t[0] * 2; }"}
buffers:
  x: {type: int, data: [21], model_tolerance: {abs: 0}}
  t: {type: int, count: 1, scratch: true}
steps: [{kernel: k, global: 1, args: [x, t]}]
expect: {buffers: {x: {file: answer.txt}}}
recorded:
  answer.txt: xxh3:23187990b93d5ef7
