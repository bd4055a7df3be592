"""An ordinary PyOpenCL script: ROUNDS of small array operations on each of two threads."""
import sys
import threading

import numpy
import pyopencl
import pyopencl.array


def work(context: pyopencl.Context, rounds: int, results: list[float]) -> None:
    queue = pyopencl.CommandQueue(context)
    source = pyopencl.array.to_device(queue, numpy.arange(4096, dtype=numpy.float32))
    target = pyopencl.array.empty_like(source)
    triple = pyopencl.Kernel(program, "triple")
    for _ in range(rounds):
        triple(queue, source.shape, None, source.data, target.data)
        last = target.get()[-1]
    results.append(float(last))


context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
program = pyopencl.Program(context, """
    kernel void triple(global const float *from, global float *to)
    { to[get_global_id(0)] = 3 * from[get_global_id(0)]; }""").build(cache_dir=False)
results: list[float] = []
threads = [threading.Thread(target=work, args=(context, int(sys.argv[1]), results))
           for _ in range(2)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
assert results == [3 * 4095] * 2
