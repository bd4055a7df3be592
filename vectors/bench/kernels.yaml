# The kernels of `clrig bench sim`, each on two or more work-groups.
clrig: 1
name: stream
program: ../../firmware/bench.cl
buffers:
  a: {type: float, count: 8, random: {seed: 1, min: -1, max: 1}}
  b: {type: float, count: 8, random: {seed: 2, min: -1, max: 1}}
  out: {type: float, count: 8}
steps:
  - {kernel: stream, global: 8, local: 4, args: [a, b, out]}
expect:
  buffers:
    out: {tolerance: {abs: 1e-6}, data: [0.68026155, 1.9864616, 1.515834, 1.4812335, -1.2419385, -0.3944776, 2.112819, 1.4806583]}
model: cd -P ../.. && build/vectors/model
---
clrig: 1
name: stencil
program: ../../firmware/bench.cl
buffers:
  a: {type: float, shape: [4, 128], random: {seed: 3, min: -1, max: 1}}
  out: {type: float, shape: [4, 128]}
steps:
  - {kernel: stencil, global: [128, 4], local: [16, 2], args: [a, out]}
expect:
  buffers:
    out: {tolerance: {abs: 1e-6}, file: kernels.stencil.out.npy}
model: cd -P ../.. && build/vectors/model
---
clrig: 1
name: reduction
program: ../../firmware/bench.cl
buffers:
  a: {type: uint, count: 512, random: {seed: 4}}
  out: {type: uint, count: 2}
steps:
  - {kernel: reduction, global: 512, local: 256, args: [a, out]}
model: cd -P ../.. && build/vectors/model
expect:
  status: 0
  buffers:
    out: {data: [2482696289, 141374133]}
---
clrig: 1
name: scan-and-sort
matrix:
  KERNEL: [scan, sort]
program: ../../firmware/bench.cl
buffers:
  a: {type: uint, count: 512, random: {seed: 5}}
  out: {type: uint, count: 512}
steps:
  - {kernel: "${KERNEL}", global: 512, local: 256, args: [a, out]}
model: cd -P ../.. && build/vectors/model
expect:
  status: 0
  buffers:
    out:
      file:
        select:
          KERNEL=scan: kernels.scan-and-sort_KERNEL=scan.out.npy
          KERNEL=sort: kernels.scan-and-sort_KERNEL=sort.out.npy
---
# A sum of 128 floats within 1 is within 128 * 128 * 2^-24 of the true one.
clrig: 1
name: product
program: ../../firmware/bench.cl
buffers:
  a: {type: float, shape: [32, 128], random: {seed: 6, min: -1, max: 1}}
  b: {type: float, shape: [128, 128], random: {seed: 7, min: -1, max: 1}}
  out: {type: float, shape: [32, 128]}
steps:
  - {kernel: product, global: [128, 32], local: [16, 16], args: [a, b, out]}
expect:
  buffers:
    out: {tolerance: {abs: 1e-3}, file: kernels.product.out.npy}
model: cd -P ../.. && build/vectors/model
---
clrig: 1
name: histogram
program: ../../firmware/bench.cl
buffers:
  a: {type: uint, count: 8192, random: {seed: 8}}
  out: {type: uint, count: 256, fill: 0}
steps:
  - {kernel: histogram, global: 512, local: 256, args: [a, out]}
expect:
  buffers:
    out: {hash: 'xxh128:747badcd10b97196b70805d4eddde390'}
model: cd -P ../.. && build/vectors/model
---
clrig: 1
name: hash
program: ../../firmware/bench.cl
buffers:
  a: {type: uint, count: 32, random: {seed: 9}}
  out: {type: uint, count: 4}
steps:
  - {kernel: hash, global: 4, local: 2, args: [a, out]}
model: cd -P ../.. && build/vectors/model
expect:
  status: 0
  buffers:
    out: {data: [922557950, 532060918, 3574324858, 1960971171]}
