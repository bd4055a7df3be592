clrig: 1
name: soup-24x24-for-1000
program: ../../firmware/life.cl
buffers:
  grid: {type: uchar, shape: [24, 24], random: {seed: 10, min: 0, max: 1}}
  next: {type: uchar, shape: [24, 24]}
steps:
  - kernel: life
    global: [24, 24]
    local: [8, 8]
    args: [grid, next, {uint: 24}, {uint: 24}]
    repeat: 1000
    swap: [grid, next]
expect:
  buffers:
    grid: {file: soup-24x24-for-1000.grid.npy}
model: cd -P ../.. && build/vectors/model
---
# Grids so narrow that a cell is its own neighbour, and ones that fill no whole work-group.
clrig: 1
name: soup
matrix:
  HEIGHT: [1, 13]
  WIDTH: [2, 21]
program: ../../firmware/life.cl
buffers:
  grid: {type: uchar, shape: ["${HEIGHT}", "${WIDTH}"], random: {seed: 12, min: 0, max: 1}}
  next: {type: uchar, shape: ["${HEIGHT}", "${WIDTH}"]}
steps:
  - kernel: life
    global: [24, 16]
    local: [8, 8]
    args: [grid, next, {uint: "${WIDTH}"}, {uint: "${HEIGHT}"}]
    repeat: 3
    swap: [grid, next]
expect:
  buffers:
    grid:
      file:
        select:
          HEIGHT=1,WIDTH=2: soup_HEIGHT=1_WIDTH=2.grid.npy
          HEIGHT=1,WIDTH=21: soup_HEIGHT=1_WIDTH=21.grid.npy
          HEIGHT=13,WIDTH=2: soup_HEIGHT=13_WIDTH=2.grid.npy
          HEIGHT=13,WIDTH=21: soup_HEIGHT=13_WIDTH=21.grid.npy
model: cd -P ../.. && build/vectors/model
