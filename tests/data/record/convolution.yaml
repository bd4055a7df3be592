# A 6x4 picture in rows of 8 floats.
clrig: 1
program: {source: kernels.cl}
types:
  Filter: {width: int, height: int, border: char, pitch: int, taps: "float[9]"}
buffers:
  in: {type: float, shape: [4, 8], random: {seed: 1}}
  out: {type: float, shape: [4, 8]}
steps:
  - kernel: convolve
    global: [8, 4]
    args:
      - in
      - out
      - Filter: {width: 6, height: 4, border: 1, pitch: 8, taps: [0, -1, 0, -2, 7, -3, 0, -1, 0.5]}
expect:
  buffers:
    out:
      region: {count: [4, 6]}  # not the padding
      tolerance: {abs: 1e-5}
