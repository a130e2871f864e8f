"""nvrtc.py FILE: fails unless NVRTC compiles this CUDA C. It needs no GPU."""
import ctypes
import sys
from pathlib import Path

nvrtc = ctypes.CDLL("libnvrtc.so")
program = ctypes.c_void_p()
nvrtc.nvrtcCreateProgram(ctypes.byref(program), Path(sys.argv[1]).read_bytes(), b"kernels.cu", 0, None, None)
if nvrtc.nvrtcCompileProgram(program, 1, (ctypes.c_char_p * 1)(b"--gpu-architecture=compute_75")) != 0:
    size = ctypes.c_size_t(1)
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    sys.exit("NVRTC refuses it: " + log.value.decode())
