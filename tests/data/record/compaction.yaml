clrig: 1
program: {source: kernels.cl}
buffers:
  in: {type: int, count: 32, random: {seed: 3, min: 0, max: 99}}
  pairs: {type: int, count: 64}
  n_ints: {type: uint, count: 2, fill: 0}
  noise: {type: uchar, count: 1}
steps:
  - {kernel: compact, global: [32], args: [in, {int: 60}, pairs, n_ints, noise]}
expect:
  buffers:
    pairs: {length: {buffer: n_ints}, order: any, record: 2}
