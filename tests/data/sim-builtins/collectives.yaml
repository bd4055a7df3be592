clrig: 1
program: {source: collectives.cl, options: -cl-std=CL3.0}
buffers:
  in: {type: int, count: 150, random: {min: -100, max: 85}}
  wrong: {type: uint, count: 150}
steps:
  - {kernel: collectives, global: 150, local: 50, args: [in, wrong]}
expect:
  buffers:
    wrong: {fill: 0}
