clrig: 1
name: call-0001
origin:
  command: ./caller
  driver: /usr/local/lib/libdriver.so
  call: 1
  thread: 1
call:
  input1: {count: 300, file: data/2c1de981d9ba0385b8742794771240f6.npy}
  input2: input1
  w1: 1
  w2: 1
  misalign: {output: 80}
expect:
  status: 0
  buffers:
    output: {file: data/157f0b4f935403fe0d3c2b282e99ff35.npy}
