clrig: 1
matrix: {BUG: [0, 1, 2]}
vary:
  N: {min: 1, max: 5000}
  KEY: {min: 0, max: 0xffffffff}
program: kernels.cl
model: model.c
buffers:
  x: {type: uint, count: "${N}", random: {}}
  y: {type: uint, count: "${N}"}
steps:
  - kernel: next
    global: ${round_up(N, 64)}
    local: 64
    args: [x, y, {uint: "${N}"}, {uint: "${KEY}"}, {int: "${BUG}"}]
expect:
  buffers:
    y:
