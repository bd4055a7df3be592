# Which calls share a launch is the driver's choice, so these launch firmware_batch themselves. The
# block has two status words, then each request's weights and place of input2, then the inputs.
clrig: 1
name: batch-of-two
program: {source: ../firmware/firmware.cl, options: -DFIRMWARE_BATCH}
buffers:
  block: {type: int, data: [9, -1, -1, 2, 3, 13, 5, 7, 15, 1, 2, 3, 4, 5, 6, 7, 8]}
steps:
  - {kernel: firmware_batch, global: 4, local: 2, args: [{uint: 1}, {uint: 3}, {uint: 9}, block]}
expect:
  buffers:
    block: {data: [9, 0, 0, 2, 3, 13, 5, 7, 15, 77, 116, 388, 528, 5, 6, 7, 8]}
---
clrig: 1
name: batch-with-one-overflow
program: {source: ../firmware/firmware.cl, options: -DFIRMWARE_BATCH -DFIRMWARE_CHECK_OVERFLOW}
buffers:
  block: {type: int, data: [-1, -1, 2, 3, 10, 1, 1, 11, 1, 65536, 5, 6]}
steps:
  - {kernel: firmware_batch, global: 2, local: 1, args: [{uint: 0}, {uint: 2}, {uint: 8}, block]}
expect:
  buffers:
    block: {data: [0, 1, 2, 3, 10, 1, 1, 11, 77, 36, 5, 6]}
