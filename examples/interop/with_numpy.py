#!/usr/bin/env python3
"""Passes NumPy arrays to Nx, without a copy.

nxc build kernels.nx --emit shared && python3 with_numpy.py ./libkernels.so
"""
import ctypes
import sys

import numpy
from numpy.typing import NDArray


class Slice(ctypes.Structure):
    """How C sees `[]T`."""

    _fields_ = [("ptr", ctypes.c_void_p), ("len", ctypes.c_int64)]


def slice_of(array: NDArray[numpy.float32]) -> Slice:
    if array.dtype != numpy.float32 or not array.flags.c_contiguous:
        raise TypeError("the kernel takes contiguous arrays of float32")
    return Slice(array.ctypes.data, array.size)


def main() -> int:
    saxpy = ctypes.CDLL(sys.argv[1]).saxpy
    saxpy.argtypes = [ctypes.c_float, Slice, Slice]
    saxpy.restype = None

    xs = numpy.arange(1_000_003, dtype=numpy.float32)
    ys = numpy.sqrt(xs)
    expected = ys + numpy.float32(2.5) * xs
    saxpy(2.5, slice_of(xs), slice_of(ys))
    agrees = numpy.array_equal(ys, expected)
    print("Nx agrees with NumPy, bit for bit" if agrees else "Nx and NumPy differ")
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
