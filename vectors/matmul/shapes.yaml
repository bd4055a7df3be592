clrig: 1
name: two-by-three-by-two
program: ../../firmware/matmul.cl
buffers:
  a: {type: float, data: [[1, 2, 3], [4, 5, 6]]}
  b: {type: float, data: [[7, 8], [9, 10], [11, 12]]}
  c: {type: float, shape: [2, 2]}
steps:
  - {kernel: matmul, global: [16, 16], local: [16, 16], args: [a, b, c, {uint: 2}, {uint: 3}, {uint: 2}]}
expect:
  buffers:
    c: {data: [[58, 64], [139, 154]]}
model: cd -P ../.. && build/vectors/model
---
# Less than a tile, and some tiles and a bit, along each side. With values within 1, a sum of K
# floats is within K * K * 2^-24 of the true one: 6.5e-5 for K = 33.
clrig: 1
name: matmul
matrix:
  M: [1, 17]
  K: [1, 33]
  N: [3, 40]
program: ../../firmware/matmul.cl
buffers:
  a: {type: float, shape: ["${M}", "${K}"], random: {seed: 8, min: -1, max: 1}}
  b: {type: float, shape: ["${K}", "${N}"], random: {seed: 9, min: -1, max: 1}}
  c: {type: float, shape: ["${M}", "${N}"]}
steps:
  - kernel: matmul
    global: [48, 32]
    local: [16, 16]
    args: [a, b, c, {uint: "${M}"}, {uint: "${K}"}, {uint: "${N}"}]
expect:
  buffers:
    c: {tolerance: {abs: 6.5e-5}, file: {select: {
      'M=1,K=1,N=3': shapes.matmul_M=1_K=1_N=3.c.npy,
      'M=1,K=1,N=40': shapes.matmul_M=1_K=1_N=40.c.npy,
      'M=1,K=33,N=3': shapes.matmul_M=1_K=33_N=3.c.npy,
      'M=1,K=33,N=40': shapes.matmul_M=1_K=33_N=40.c.npy,
      'M=17,K=1,N=3': shapes.matmul_M=17_K=1_N=3.c.npy,
      'M=17,K=1,N=40': shapes.matmul_M=17_K=1_N=40.c.npy,
      'M=17,K=33,N=3': shapes.matmul_M=17_K=33_N=3.c.npy,
      'M=17,K=33,N=40': shapes.matmul_M=17_K=33_N=40.c.npy}}}
model: cd -P ../.. && build/vectors/model
