clrig: 1
name: archives
program: {text: "kernel void nothing(void) {}"}
buffers:
  a: {file: stored.npz}
  b: {type: int, file: compressed.npz}
  c: {type: int, count: 4}
steps:
  - copy: {from: b, to: c}
  - copy: {from: a, to: b}
expect:
  buffers:
    b: {data: [1, 2, 3, 4]}
    c: {file: stored.npz, array: golden}
