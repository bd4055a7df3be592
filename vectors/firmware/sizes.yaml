# Nothing, one, primes, and one either side of the usual work-group sizes.
clrig: 1
name: size
matrix:
  N: [0, 1, 2, 7, 63, 64, 65, 100, 255, 256, 257, 1021, 1023, 1024, 1025, 8191, 8193]
call:
  count: ${N}
  input1: {random: {seed: 1, min: -1000, max: 1000}}
  input2: {random: {seed: 2, min: -1000, max: 1000}}
  w1: 6
  w2: -7
expect:
  buffers:
    output:
      file:
        select:
          N=0: sizes.size_N=0.output.npy
          N=1: sizes.size_N=1.output.npy
          N=2: sizes.size_N=2.output.npy
          N=7: sizes.size_N=7.output.npy
          N=63: sizes.size_N=63.output.npy
          N=64: sizes.size_N=64.output.npy
          N=65: sizes.size_N=65.output.npy
          N=100: sizes.size_N=100.output.npy
          N=255: sizes.size_N=255.output.npy
          N=256: sizes.size_N=256.output.npy
          N=257: sizes.size_N=257.output.npy
          N=1021: sizes.size_N=1021.output.npy
          N=1023: sizes.size_N=1023.output.npy
          N=1024: sizes.size_N=1024.output.npy
          N=1025: sizes.size_N=1025.output.npy
          N=8191: sizes.size_N=8191.output.npy
          N=8193: sizes.size_N=8193.output.npy
model: cd -P ../.. && build/vectors/model
---
clrig: 1
name: one-mi
call:
  count: 1048576
  input1: {random: {seed: 3}}
  input2: {range: {start: -524288}}
  w1: 3
  w2: 5
expect:
  buffers:
    output: {hash: 'xxh128:d38f55171ed147b1a2ab896aa5951ee8'}
model: cd -P ../.. && build/vectors/model
