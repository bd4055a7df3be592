clrig: 1
name: vary
vary:
  N: {min: 1, max: 1000}
  STEP: {min: -8, max: "${min(N, 8)}", multiple_of: 4, default: -4}
  GROUP: [16, 64]
program:
  text: |
    kernel void ramp(global int *out, int n, int step)
    {
        int i = get_global_id(0);
        if (i < n)
            out[i] = 7 + i * step;
    }
buffers:
  out: {type: int, count: "${N}"}
steps:
  - kernel: ramp
    global: ${round_up(N, GROUP)}
    local: ${GROUP}
    args: [out, {int: "${N}"}, {int: "${STEP}"}]
expect:
  buffers:
    out: {range: {start: 7, step: "${STEP}"}}
