clrig: 1
name: convolution
program: kernels.cl
types:
  Filter: {bias: char, taps: float3, width: int, pitch: int}
buffers:
  in: {type: float, data: [[1, 2, 4, 99], [8, 0, 8, 99]]}
  out: {type: float, shape: [2, 4]}
steps:
  - kernel: convolve
    global: [3, 2]
    args: [in, out, {Filter: {bias: 1, taps: [0.25, 0.5, 0.25], width: 3, pitch: 4}}]
expect:
  buffers:
    out:
      region: {count: [2, 3]}
      data: [[2.25, 3.25, 4.5], [7, 5, 7]]
      tolerance: {ulp: 2}
---
clrig: 1
name: histogram
matrix: {GROUP: [4, 16]}
program: kernels.cl
pin: [local]
buffers:
  in: {type: uchar, count: 32, range: {step: 2}}
  bins: {type: uint, count: 4}
steps:
  - fill: {buffer: bins, value: 0}
    expect: {buffers: {bins: {fill: 0}}}
  - {kernel: histogram, global: 32, local: ${GROUP}, args: [in, bins, {local: 16}]}
expect:
  buffers:
    bins: [16, 0, 16, 0]
---
clrig: 1
name: compaction
program: kernels.cl
buffers:
  in: {type: int, data: [5, -1, 0, 7, -2, 9]}
  pairs: {type: int, count: 12}
  length: {type: uint, data: [0]}
steps:
  - {kernel: compact, global: 6, args: [in, pairs, length]}
expect:
  buffers:
    pairs: {data: [5, 9, 0, 5, 3, 7], length: {buffer: length}, order: any, record: 2}
---
clrig: 1
name: image
program: kernels.cl
x-format: &format {type: 2d, order: rgba, channel: unsigned_int8, width: 2, height: 1}
buffers:
  in: {image: *format, access: read, data: [[1, 2, 3, 4], [5, 6, 7, 8]]}
  out: {image: *format, access: write}
steps:
  - {kernel: shift_left, global: [2, 1], args: [in, {sampler: {addressing: clamp_to_edge}}, out]}
expect:
  buffers:
    out: {fill: [5, 6, 7, 8]}
---
clrig: 1
name: view-and-svm
program: kernels.cl
buffers:
  whole: {type: int, count: 1026, range: {start: -1024}}
  tail: {view: {buffer: whole, offset: 1024}}
  pairs: {type: int, count: 4, svm: true}
  length: {type: uint, data: [0]}
steps:
  - {kernel: compact, global: 2, args: [tail, {buffer: pairs, offset: 2}, length]}
expect:
  buffers:
    pairs: {fill: 1, mask: [0, 0, 1, 1]}
