# Each pass is long enough to be sampled, and the second loop goes through the first one's counts.
clrig: 1
program:
  text: |
    #define TEN(x) x x x x x x x x x x
    #define MIX(n) for (int i = 0; i < n; i++) { TEN(TEN(x = popcount(x) + clz(x) + i;)) }
    kernel void k(global uint *out)
    {
        uint x = 1;
        MIX(4095) MIX(4095) MIX(4095)
        *out = x < 5000;
    }
buffers: {out: {type: uint, count: 1}}
steps: [{kernel: k, global: 1, args: [out]}]
expect: {buffers: {out: [1]}}
