# The firmware's own error: status 1 when a true result does not fit an int. The last elements give
# 46340^2 + 296^2, which just fits, and 46340^2 + 297^2, which does not.
clrig: 1
name: overflow
matrix:
  LAST: [296, 297]
program: {source: ../../firmware/firmware.cl, options: -DFIRMWARE_CHECK_OVERFLOW}
buffers:
  input1: {type: int, data: [1, 2, 46340]}
  input2: {type: int, data: [3, 4, "${LAST}"]}
  output: {type: int, count: 3}
  word: {type: int, count: 1}
status: {buffer: word}
steps:
  - {kernel: firmware, global: 4, local: 4, args: [input1, input2, output, word, {int: 1}, {int: 1}, {uint: 3}]}
expect:
  buffers:
    output:
      data:
        select:
          LAST=296: [10, 20, 2147483216]
          LAST=297: [10, 20, -2147483487]
  status:
    select:
      default: 0
      LAST=297: 1
model: cd -P ../.. && build/vectors/model
---
# Each term overflows by far, but they cancel.
clrig: 1
name: terms-cancel
program: {source: ../../firmware/firmware.cl, options: -DFIRMWARE_CHECK_OVERFLOW}
buffers:
  input1: {type: int, data: [2147483647, -2000000000]}
  input2: {type: int, data: [-2147483647, 2000000000]}
  output: {type: int, count: 2}
  word: {type: int, count: 1}
status: {buffer: word}
steps:
  - kernel: firmware
    global: 4
    local: 4
    args: [input1, input2, output, word, {int: 2147483647}, {int: -2147483647}, {uint: 2}]
expect:
  buffers:
    output: {data: [0, 0]}
model: cd -P ../.. && build/vectors/model
---
# One work-item, whose result is at or just past either end of an int, or is 2^64.
clrig: 1
name: edges
matrix:
  CASE: [most, above, least, below, wraps]
program: {source: ../../firmware/firmware.cl, options: -DFIRMWARE_CHECK_OVERFLOW}
buffers:
  input1: {type: int, data: {select: {default: [1], CASE=wraps: [131072]}}}
  input2: {type: int, data: {select: {default: [0], CASE=above: [1], CASE=below: [1]}}}
  output: {type: int, count: 1}
  word: {type: int, count: 1}
status: {buffer: word}
steps:
  - kernel: firmware
    global: 1
    args:
      - input1
      - input2
      - output
      - word
      - int: {select: {default: 2147483647, CASE=least: -2147483648, CASE=below: -2147483648, CASE=wraps: 1073741824}}
      - int: {select: {default: 1, CASE=below: -1}}
      - uint: 1
expect:
  buffers:
    output:
      data:
        select:
          CASE=most: [2147483647]
          CASE=above: [-2147483648]
          CASE=least: [-2147483648]
          CASE=below: [2147483647]
          CASE=wraps: [0]
  status:
    select:
      default: 0
      CASE=above: 1
      CASE=least: 0
      CASE=below: 1
      CASE=wraps: 1
model: cd -P ../.. && build/vectors/model
