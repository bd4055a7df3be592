clrig: 1
vary:
  N: {min: 1, max: 200}
  K: {min: "${-N}", max: "${N}", multiple_of: 4}
program: kernels.cl
buffers:
  at: {type: int, count: 16, random: {min: 0, max: "${N - 1}"}}
  x: {type: float, count: "${N}", random: {min: -2, max: 0.5}}
  y: {type: float, count: 16}
steps:
  - {kernel: gather, global: 16, local: 16, args: [at, x, y, {int: "${N}"}, {int: "${K}"}]}
expect:
  buffers:
    y: {fill: 1}
