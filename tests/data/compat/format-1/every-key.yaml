clrig: 1
name: call
origin: {by: [anything, 1, 2.5, true]}
x-weights: &weights {w1: 6, w2: 7}
call:
  <<: *weights
  count: 3
  input1: {range: {start: 1, step: 1}}
  input2: input1
  misalign: {input1: 4, input2: 0, output: 124}
expect:
  status: 0
  buffers: {output: [13, 52, 117]}
---
clrig: 1
name: numbers
program: kernels.cl
buffers:
  integers: {type: INT, data: [12, -3, 1e3, 0x1f, 0b101, 0o17, true, 0xffffffff]}
  floats: {type: float, data: [1.5f, 0x1.8p3, inf, -.inf, .nan, 1e-3]}
  halves: {type: half2, count: 2, fill: [0.5, 65504]}
  drawn: {type: ushort, count: 4, random: {seed: 7, min: 10, max: 999}}
  units: {type: double, count: 2, random: {}}
  hashed: {type: uchar3, data: [1, 2, 3]}
  word: {type: int, data: [0]}
steps: [{kernel: answer, global: 1, args: [word, {int: 0}]}]
expect:
  buffers:
    integers: [12, -3, 1000, 31, 5, 15, 1, -1]
    floats: [1.5, 12, inf, -inf, nan, 0.001]
    halves: [0.5, 65504, 0.5, 65504]
    drawn: [67, 934, 406, 43]
    units: [0.8833108082136426, 0.43152799704850997]
    hashed: {hash: "xxh128:dbd1d274e5599fd76bb2373ca60d0d71"}
---
clrig: 1
name: files
program: kernels.cl
buffers:
  npy: {file: grid.npy}
  csv: {type: int, shape: [2, 3], file: grid.csv}
  tsv: {type: long, file: grid.tsv}
  txt: {type: float3, file: grid.txt}
  raw: {type: char, file: bytes.raw}
  word: {type: int, data: [0]}
steps: [{kernel: answer, global: 1, args: [word, {int: 0}]}]
expect:
  buffers:
    npy: {type: short, shape: [2, 3], data: [[1, 2, 3], [4, 5, 6]]}
    csv: {file: grid.npy}
    tsv: {range: {start: 1}}
    txt: [[1, 2, 3], [4, 5, 6]]
    raw: [97, 98, 10]
---
clrig: 1
name: arguments
program: {source: kernels.cl}
pin: [local, queue, memory]
types:
  Point: {x: float, y: float}
  Params: {bias: char, origin: Point, taps: {type: float, count: 2}}
  Row: {cells: "int[2]"}
buffers:
  points: {type: Point, access: read_write, data: [{x: 1, y: 2}, {x: 3, y: 4}]}
  row: {type: Row, data: [{cells: [1, 2]}]}
steps:
  - kernel: shift
    global: [1]
    local: [1]
    offset: [1]
    args:
      - points
      - {Params: {bias: 1, origin: {x: 10, y: 20}, taps: [0, 0.5]}}
      - {float2: [100, 200]}
      - {bytes: "02000000"}
      - {local: 4}
      - {local: {type: float, count: 1}}
      - null
expect:
  buffers:
    points: [1, 2, 116, 224.5]
    row: [1, 2]
---
clrig: 1
name: steps
program: kernels.cl
buffers:
  a: {type: int, count: 4}
  b: {type: int, count: 4}
  source: {type: int, access: read, data: [7, 8, 9]}
steps:
  - {id: rounds, kernel: increment, global: 4, args: [a, b], repeat: 3, swap: [a, b], after: copy}
  - {id: zero, fill: {buffer: a, value: 0}, after: []}
  - fill: {buffer: a, pattern: {short: 1}, offset: {bytes: 2}, count: {bytes: 2}}
  - id: copy
    copy: {from: source, to: a, from_offset: 1, to_offset: 2, count: 2}
    expect: {buffers: {a: [65536, 0, 8, 9]}}
expect:
  buffers: {a: [65539, 3, 11, 12]}
---
clrig: 1
name: memory
program: kernels.cl
buffers:
  whole: {type: int, count: 1026, range: {}}
  tail: {view: {buffer: whole, offset: 1024}}
  shared: {type: int, count: 3, fill: 0, svm: true, access: write}
steps: [{kernel: increment, global: 2, args: [tail, {buffer: shared, offset: 1}]}]
expect:
  buffers: {shared: [0, 1025, 1026]}
---
clrig: 1
name: images
program: kernels.cl
buffers:
  picture:
    image: {type: 2d, order: rgba, channel: unsigned_int8, width: 2, height: 1}
    access: read
    data: [[1, 2, 3, 4], [5, 6, 7, 8]]
  solid: {image: {type: 3d, order: CL_RGBA, channel: float, width: 1, height: 1, depth: 2}, fill: 0}
  stack: {image: {type: 1d_array, order: rgba, channel: unorm_int8, width: 1, layers: 2}, fill: 0}
  pixel: {type: uint4, count: 1}
steps:
  - kernel: sample
    global: 1
    args: [picture, {sampler: {normalized: true, addressing: repeat, filter: nearest}}, pixel]
expect:
  buffers: {pixel: [5, 6, 7, 8]}
---
clrig: 1
name: units
program:
  units:
    - {source: unit.cl, options: -DOWN=100}
    - text: "int scaled(int); kernel void k(global int *x) { *x = scaled(*x); }"
  headers:
    factor.h: {text: "#define FACTOR 3"}
    sum.h: {source: sum.inc}
  include: [.]
  options: [-DONE=1000, -DTWO=2000]
buffers:
  x: {type: int, data: [2]}
steps: [{kernel: k, global: 1, args: [x]}]
expect:
  buffers: {x: [3106]}
---
clrig: 1
name: partial
program: kernels.cl
x-grid: &grid {type: float, data: [[1, 2, 3], [4, 5, 6]]}
buffers: {near: *grid, steps: *grid, box: *grid, masked: *grid, list: *grid, used: {type: int, data: [0]}}
steps: [{kernel: answer, global: 1, args: [used, {int: 4}]}]
expect:
  buffers:
    near: {data: [1.1, 2, 3, 4, 5, 6.6], tolerance: {abs: 0.05, rel: 0.09}}
    steps: {data: [0x1.000004p0, 2, 3, 4, 5, 6], tolerance: {ulp: 2, ulp_at_expected: true}}
    box: {region: {start: [1, 1], count: [1, 2]}, data: [5, 6]}
    masked: {fill: 2, mask: [0, 1, 0, 0, 0, 0]}
    list: {data: [3, 4, 1, 2], length: {buffer: used}, order: any, record: 2}
---
clrig: 1
name: status-${CODE}
matrix: {CODE: [0, 5], T: [int]}
program: kernels.cl
buffers:
  word: {type: "${T}", count: 1}
status: {buffer: word, tries: 2}
steps: [{kernel: answer, global: 1, args: [word, {int: ${CODE}}]}]
expect:
  status: {select: {"CODE=5": any_failure, default: 0}}
---
clrig: 1
name: faults
program: kernels.cl
buffers:
  word: {type: int, count: 1}
status: {buffer: word}
steps: [{kernel: answer, global: 1, args: [word, {int: 0}]}]
matrix: {CASE: [error, firmware]}
faults:
  select:
    CASE=error: [{busy: 1}, {call: clEnqueueNDRangeKernel, nth: 2, error: CL_OUT_OF_RESOURCES}]
    CASE=firmware: {firmware: 9, times: forever}
expect:
  status: {select: {CASE=error: CL_OUT_OF_RESOURCES, CASE=firmware: 9}}
---
clrig: 1
name: known-failure
xfail: [{device: "cpu,gpu,accelerator", kind: wrong-output, reason: the answer is 13}]
call: {input1: [1], input2: [1], w1: 6, w2: 7}
expect: {buffers: {output: [14]}}
---
clrig: 1
name: skipped-termination
skip: kept for its keys
call: {input1: [1], input2: [1], w1: 6, w2: 7}
faults: {terminate: device}
expect: {status: any_failure}
---
clrig: 1
name: skipped-${FORM}
skip: kept for its keys
matrix: {FORM: [binary, spirv]}
program: {select: {FORM=binary: {binary: bytes.raw}, FORM=spirv: {spirv: bytes.raw}}}
steps: [{kernel: k, global: 1}]
expect: {status: 0}
---
clrig: 1
name: skipped-requirements
requires:
  extensions: [cl_clrig_none]
  platform_extensions: cl_khr_icd
  opencl: "1.2"
  opencl_c: {min: "1.0", max: "3.0"}
  device: cpu,gpu
  platform: portable
  device_regex: .*
  platform_regex: .*
  images: true
  svm: true
  max_work_item_sizes: [1, 1, 1]
  max_work_group_size: 1
  max_compute_units: 1
  CL_DEVICE_LOCAL_MEM_SIZE: 1
  global_mem_size: 1
  max_mem_alloc_size: 1
  max_constant_buffer_size: 1
  max_constant_args: 1
  max_parameter_size: 1
  address_bits: 1
  limits:
    max_samplers: 1
    max_read_image_args: 1
    max_write_image_args: 1
    image2d_max_width: 1
    image2d_max_height: 1
    image3d_max_width: 1
    image3d_max_height: 1
    image3d_max_depth: 1
    image_max_array_size: 1
    image_max_buffer_size: 1
call: {input1: [1], input2: [1], w1: 6, w2: 7}
expect: {status: 0}
