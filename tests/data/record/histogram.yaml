clrig: 1
matrix:
  N: [1, 100, 256]
program: {source: kernels.cl}
buffers:
  pixels: {type: uchar, count: ${N}, random: {seed: 2}}
  bins: {type: uint, count: 16, fill: 0}
steps:
  - {kernel: histogram, global: [256], local: [32], args: [pixels, {uint: ${N}}, bins]}
