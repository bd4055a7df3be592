# A blinker turns through a right angle in every generation.
clrig: 1
name: blinker
program: ../../firmware/life.cl
buffers:
  grid:
    type: uchar
    data:
      - [0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0]
      - [0, 1, 1, 1, 0]
      - [0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0]
  next: {type: uchar, shape: [5, 5]}
steps:
  - kernel: life
    global: [8, 8]
    local: [8, 8]
    args: [grid, next, {uint: 5}, {uint: 5}]
    repeat: 7
    swap: [grid, next]
expect:
  buffers:
    grid:
      data:
        - [0, 0, 0, 0, 0]
        - [0, 0, 1, 0, 0]
        - [0, 0, 1, 0, 0]
        - [0, 0, 1, 0, 0]
        - [0, 0, 0, 0, 0]
model: cd -P ../.. && build/vectors/model
---
# A toad has period 2.
clrig: 1
name: toad
program: ../../firmware/life.cl
buffers:
  grid:
    type: uchar
    data:
      - [0, 0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0, 0]
      - [0, 0, 1, 1, 1, 0]
      - [0, 1, 1, 1, 0, 0]
      - [0, 0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0, 0]
  next: {type: uchar, shape: [6, 6]}
steps:
  - kernel: life
    global: [8, 8]
    local: [8, 8]
    args: [grid, next, {uint: 6}, {uint: 6}]
    repeat: 10
    swap: [grid, next]
expect:
  buffers:
    grid:
      data:
        - [0, 0, 0, 0, 0, 0]
        - [0, 0, 0, 0, 0, 0]
        - [0, 0, 1, 1, 1, 0]
        - [0, 1, 1, 1, 0, 0]
        - [0, 0, 0, 0, 0, 0]
        - [0, 0, 0, 0, 0, 0]
model: cd -P ../.. && build/vectors/model
---
# A glider moves one cell down and right every 4 generations; after 20 it lies across the edges.
clrig: 1
name: glider
program: ../../firmware/life.cl
buffers:
  grid:
    type: uchar
    data:
      - [0, 1, 0, 0, 0, 0, 0]
      - [0, 0, 1, 0, 0, 0, 0]
      - [1, 1, 1, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0, 0, 0]
  next: {type: uchar, shape: [6, 7]}
steps:
  - kernel: life
    global: [8, 8]
    local: [8, 8]
    args: [grid, next, {uint: 7}, {uint: 6}]
    repeat: 20
    swap: [grid, next]
expect:
  buffers:
    grid:
      data:
        - [1, 0, 0, 0, 0, 0, 0]
        - [1, 0, 0, 0, 0, 1, 1]
        - [0, 0, 0, 0, 0, 0, 0]
        - [0, 0, 0, 0, 0, 0, 0]
        - [0, 0, 0, 0, 0, 0, 0]
        - [0, 0, 0, 0, 0, 0, 1]
model: cd -P ../.. && build/vectors/model
