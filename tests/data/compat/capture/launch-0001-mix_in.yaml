clrig: 1
name: launch-0001-mix_in
origin:
  command: ./app kernels.cl kinds images headers linked
  device: pthread-haswell-AMD EPYC
  platform: Portable Computing Language
  runtime: 3.1+debian
  launch: 1
  thread: 1
pin: [local]
program:
  source: data/500e05ec63c5370b37c58986c4bf43a8.cl
  options: -cl-kernel-arg-info
types:
  Params: {tag: char, weights: 'float[2]'}
buffers:
  values: {type: float, count: 8, data: [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5]}
steps:
- kernel: mix_in
  global: [8]
  local: [8]
  args: [values, {Params: {tag: 3, weights: [0, 0.25]}}, {local: 32}, null]
expect:
  status: 0
  buffers:
    values: {data: [3.375, 3.125, 3.875, 3.625, 4.375, 4.125, 4.875, 4.625]}
