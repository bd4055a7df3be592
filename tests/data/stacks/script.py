"""Two lines release a context twice through one function. ctypes drops the interpreter's lock."""
import ctypes
import threading

cl = ctypes.CDLL("libOpenCL.so.1")
cl.clCreateContextFromType.restype = ctypes.c_void_p


def make():
    everything = ctypes.c_uint64(0xFFFFFFFF)
    return ctypes.c_void_p(cl.clCreateContextFromType(None, everything, None, None, None))


def größe_释放(context):
    cl.clReleaseContext(context)
    cl.clReleaseContext(context)  # GUILTY


def work():
    größe_释放(make())  # CALLER


thread = threading.Thread(target=work)
thread.start()
thread.join()
