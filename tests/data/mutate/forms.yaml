clrig: 1
name: forms
matrix: {SCALE: [2, 3]}
program: {source: forms.cl, options: "-DSCALE=${SCALE}"}
buffers:
  out: {type: int, count: 4}
  real: {type: float, data: [2, 4, 6, 8]}
  count: {type: int, count: 5, fill: 0}
steps: [{kernel: forms, global: 4, local: 4, args: [out, real, count, {int: 3}]}]
expect:
  buffers:
    out: ["${6 - 3 * SCALE}", "${4 - 3 * SCALE}", "${2 - 3 * SCALE}", "${0 - 3 * SCALE}"]
    real: [9, 8, 7, 6]
    count: [-12, 0, 1, 2, 2]
