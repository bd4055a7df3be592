clrig: 1
name: launch-0002-sample
origin:
  command: ./app kernels.cl kinds images headers linked
  device: pthread-haswell-AMD EPYC
  platform: Portable Computing Language
  runtime: 3.1+debian
  launch: 2
  thread: 1
pin: [local]
program:
  source: data/500e05ec63c5370b37c58986c4bf43a8.cl
  options: -cl-kernel-arg-info
buffers:
  row:
    type: int4
    shape: [6]
    image: {type: 1d, order: rgba, channel: signed_int32, width: 6}
    access: read
    data: [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11], [12, 13, 14, 15], [16, 17, 18, 19], [20, 21,
        22, 23]]
  rows:
    type: int4
    shape: [2, 4]
    image: {type: 1d_array, order: rgba, channel: signed_int32, width: 4, layers: 2}
    access: read
    data:
    - [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11], [12, 13, 14, 15]]
    - [[16, 17, 18, 19], [20, 21, 22, 23], [24, 25, 26, 27], [28, 29, 30, 31]]
  out:
    type: int4
    shape: [2, 4]
    image: {type: 2d, order: rgba, channel: signed_int32, width: 4, height: 2}
steps:
- kernel: sample
  global: [8]
  local: [8]
  args: [row, rows, {sampler: {normalized: false, addressing: clamp_to_edge, filter: nearest}}, out]
expect:
  status: 0
  buffers:
    out:
      data:
      - [[0, 2, 4, 6], [24, 26, 28, 30], [16, 18, 20, 22], [40, 42, 44, 46]]
      - [[28, 30, 32, 34], [48, 50, 52, 54], [32, 34, 36, 38], [48, 50, 52, 54]]
