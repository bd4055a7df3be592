clrig: 1
name: sample
matrix:
  SAMPLER:
    - {addressing: clamp}
    - {addressing: clamp_to_edge}
    - {addressing: clamp, filter: linear}
    - {addressing: clamp_to_edge, filter: linear}
    - {normalized: true, addressing: clamp_to_edge, filter: linear}
    - {normalized: true, addressing: repeat}
    - {normalized: true, addressing: repeat, filter: linear}
    - {normalized: true, addressing: mirrored_repeat}
    - {normalized: true, addressing: mirrored_repeat, filter: linear}
program: images.cl
buffers:
  line: {image: {type: 1d, order: rgba, channel: float, width: 4}, random: {seed: 1}}
  lines: {image: {type: 1d_array, order: rgba, channel: float, width: 4, layers: 3}, random: {seed: 2}}
  plane: {image: {type: 2d, order: rgba, channel: float, width: 4, height: 3}, random: {seed: 3}}
  planes: {image: {type: 2d_array, order: rgba, channel: float, width: 4, height: 3, layers: 2}, random: {seed: 4}}
  volume: {image: {type: 3d, order: rgba, channel: float, width: 4, height: 3, depth: 2}, random: {seed: 5}}
  places: {type: int4, count: 64, random: {min: -10, max: 40}}
  out: {type: float4, count: 320}
steps:
  - kernel: sample
    global: 64
    args:
      - line
      - lines
      - plane
      - planes
      - volume
      - {sampler: "${SAMPLER}"}
      - places
      - {float: {select: {SAMPLER=1: 0.125, SAMPLER=2: 0.125, SAMPLER=3: 0.125, SAMPLER=4: 0.125, default: 0.03125}}}
      - out
expect:
  buffers:
    out: {tolerance: {abs: 1e-6}}
---
clrig: 1
name: convert
matrix:
  IMAGE:
    - {type: 2d, width: 8, height: 2, order: rgba, channel: unorm_int8}
    - {type: 2d, width: 8, height: 2, order: rgba, channel: snorm_int8}
    - {type: 2d, width: 8, height: 2, order: rgba, channel: unorm_int16}
    - {type: 2d, width: 8, height: 2, order: rgba, channel: snorm_int16}
    - {type: 2d, width: 8, height: 2, order: rgba, channel: signed_int8}
    - {type: 2d, width: 8, height: 2, order: rgba, channel: signed_int16}
    - {type: 2d, width: 8, height: 2, order: rgba, channel: signed_int32}
    - {type: 2d, width: 8, height: 2, order: rgba, channel: unsigned_int8}
    - {type: 2d, width: 8, height: 2, order: rgba, channel: unsigned_int16}
    - {type: 2d, width: 8, height: 2, order: rgba, channel: unsigned_int32}
    - {type: 2d, width: 8, height: 2, order: rgba, channel: half_float}
    - {type: 2d, width: 8, height: 2, order: rgba, channel: float}
    - {type: 2d, width: 8, height: 2, order: r, channel: float}
    - {type: 2d, width: 8, height: 2, order: a, channel: signed_int16}
    - {type: 2d, width: 8, height: 2, order: bgra, channel: unorm_int8}
    - {type: 2d, width: 8, height: 2, order: argb, channel: unsigned_int8}
program: images.cl
buffers:
  from: {image: "${IMAGE}", random: {seed: 1}}
  to: {image: "${IMAGE}"}
  in: {type: int4, count: 16, random: {min: -300, max: 300}}
  out: {type: float4, count: 16}
  facts: {type: int4, count: 1}
steps:
  - {kernel: convert, global: [8, 2], args: [from, to, in, out, facts]}
