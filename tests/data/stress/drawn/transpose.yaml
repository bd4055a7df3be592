clrig: 1
matrix: {BUG: [0, 1]}
vary:
  W: {min: 1, max: 300}
  H: {min: 1, max: 300}
program: kernels.cl
buffers:
  a: {type: float, shape: ["${H}", "${W}"], random: {}}
  b: {type: float, shape: ["${W}", "${H}"]}
steps:
  - kernel: transpose
    global: ["${round_up(W, 8)}", "${round_up(H, 8)}"]
    local: [8, 8]
    args: [a, b, {int: "${W}"}, {int: "${H}"}, {int: "${BUG}"}]
