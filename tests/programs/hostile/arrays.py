"""A correct PyOpenCL program that uses host memory in several ways."""

import numpy as np
import pyopencl as cl

COUNT = 1 << 14
SOURCE = "kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }"


def main() -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    twice = cl.Program(context, SOURCE).build(cache_dir=False).twice
    for turn in range(100):
        given = np.arange(turn, turn + COUNT, dtype=np.int32)
        got = np.empty_like(given)

        plain = cl.Buffer(context, cl.mem_flags.READ_WRITE, given.nbytes)
        upload = cl.enqueue_copy(queue, plain, given, is_blocking=False)
        twice(queue, (COUNT,), None, plain, wait_for=[upload])
        cl.enqueue_copy(queue, got, plain, is_blocking=False).wait()
        assert (got == 2 * given).all()

        shared = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=got)
        twice(queue, (COUNT,), None, shared)
        for buffer, factor in (plain, 2), (shared, 4):
            view, _ = cl.enqueue_map_buffer(
                queue, buffer, cl.map_flags.READ, 0, (COUNT,), np.int32
            )
            assert (view == factor * given).all()
            view.base.release(queue)
            del view  # it holds the buffer, but not the array that the buffer lives in
        queue.finish()


main()
