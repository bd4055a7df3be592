clrig: 1
program: {source: misuse.cl, options: -cl-std=CL3.0 -w}
buffers:
  in: {image: {type: 2d, order: r, channel: float, width: 4, height: 2}, fill: 1}
  blank: {image: {type: 2d, order: r, channel: float, width: 4, height: 2}}
  fresh: {image: {type: 2d, order: r, channel: float, width: 4, height: 2}, scratch: true}
  out: {type: float, count: 4}
steps:
  - {kernel: misuse, global: 4, local: 4, args: [in, blank, fresh, out]}
expect:
  buffers:
    out: {fill: 0}
