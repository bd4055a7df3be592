"""A PyOpenCL script as people write them: arithmetic on arrays, and a sum read back each round."""
import numpy
import pyopencl
import pyopencl.array
import pyopencl.clmath

context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
queue = pyopencl.CommandQueue(context)
values = numpy.linspace(0, 1, 100000, dtype=numpy.float32)
x = pyopencl.array.to_device(queue, values)
for _ in range(1000):
    total = pyopencl.array.sum(pyopencl.clmath.sin(x) * 2 + x).get()
assert numpy.isclose(total, numpy.sum(numpy.sin(values) * 2 + values), rtol=1e-3)
