clrig: 1
name: three
call: {input1: [1, 2, 3], input2: [4, 5, 6], w1: 6, w2: 7}
expect: {buffers: {output: [118, 199, 306]}}
---
clrig: 1
name: seven
call: {input1: [1, 2, 3, 4, 5, 6, 7], input2: [1, 1, 1, 1, 1, 1, 1], w1: 1, w2: -1}
expect: {buffers: {output: [0, 3, 8, 15, 24, 35, 48]}}
