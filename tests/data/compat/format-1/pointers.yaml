clrig: 1
program:
  text: |
    typedef struct { long step; global int *values; } bundle;

    kernel void follow(global const bundle *b)
    {
    	b->values[get_global_id(0)] += b->step;
    }
buffers:
  bundle: {type: long, data: [5, 0]}
  values: {type: int, data: [1, 2, 3], svm: true}
pointers:
  - {buffer: bundle, at: 1, to: values, offset: 1}
steps:
  - {kernel: follow, global: 2, args: [bundle]}
expect:
  buffers:
    values: {data: [1, 7, 8]}
