clrig: 1
matrix: {BUG: [0, 1]}
vary:
  N: {min: 1, max: 100000, default: 128}
program: kernels.cl
model: model.c
buffers:
  x: {type: int, count: "${N}", random: {min: -9, max: 9}}
  total: {type: int, count: 1, fill: 0}
steps:
  - kernel: sum
    global: ${round_up(N, 64)}
    local: 64
    args: [x, total, {uint: "${N}"}, {int: "${BUG}"}]
expect:
  buffers:
    total:
