clrig: 1
name: chain-0001-0004
origin:
  command: ./app kernels.cl graph
  device: pthread-haswell-AMD EPYC
  platform: Portable Computing Language
  runtime: 3.1+debian
  launches: [1, 2, null, null, 3, 4]
  threads: [1, 1, 1, 1, 1, 1]
pin: [local]
program:
  source: data/500e05ec63c5370b37c58986c4bf43a8.cl
  options: -cl-kernel-arg-info
buffers:
  in: {type: int, count: 8, access: read, data: [0, 1, 2, 3, 4, 5, 6, 7]}
  out: {type: int, count: 8}
  out_2: {type: int, count: 8}
  in_2: {type: int, count: 8}
  in_3: {type: int, count: 8, access: read, data: [40, 0, 0, 0, 0, 0, 0, 0]}
steps:
- id: step1
  kernel: add
  global: [8]
  local: [8]
  args: [in, out, {int: 1}]
  expect:
    buffers:
      out: {data: [1, 2, 3, 4, 5, 6, 7, 8]}
- id: step2
  kernel: add
  global: [8]
  local: [8]
  args: [in, out_2, {int: 2}]
  after: []
  expect:
    buffers:
      out_2: {data: [2, 3, 4, 5, 6, 7, 8, 9]}
- fill: {buffer: in_2, value: 7}
  after: [step1, step2]
  expect:
    buffers:
      in_2: {fill: 7}
- id: step4
  copy: {from: out, to: in_2, from_offset: 1, count: 1}
  expect:
    buffers:
      in_2: {data: [2, 7, 7, 7, 7, 7, 7, 7]}
- kernel: add
  global: [8]
  local: [8]
  args: [in_2, out_2, {int: 3}]
  expect:
    buffers:
      out_2: {data: [5, 10, 10, 10, 10, 10, 10, 10]}
- kernel: add
  global: [8]
  local: [8]
  args: [in_3, out, {int: 4}]
  after: [step4]
  expect:
    buffers:
      out: {data: [44, 4, 4, 4, 4, 4, 4, 4]}
expect:
  status: 0
