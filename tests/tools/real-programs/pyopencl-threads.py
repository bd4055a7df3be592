"""Two threads double arrays of their own, on queues of their own. Exits with 1 for wrong data."""
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy
import pyopencl
import pyopencl.array


def doubles(context: pyopencl.Context, value: int) -> bool:
    array = pyopencl.array.to_device(pyopencl.CommandQueue(context), numpy.full(64, value))
    return all(((array + array).get() == 2 * value).all() for _ in range(5))


def main() -> int:
    try:
        context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
        with ThreadPoolExecutor(2) as pool:
            right = doubles(context, 1) and all(list(pool.map(doubles, [context] * 2, [2, 3])))
    except pyopencl.Error:
        return 2
    return 0 if right else 1


sys.exit(main())
