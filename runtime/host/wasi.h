// runtime/host/wasi.h: the part of WASI preview 1 that wasi_runner.cjs serves.
#pragma once

#include <string_view>

#include "support/integers.h"

namespace nx {

// Those that std/ makes.
inline constexpr std::string_view kServedWasiCalls[] = {
    "args_get",      "args_sizes_get",      "clock_time_get", "environ_get", "environ_sizes_get", "fd_close",
    "fd_fdstat_get", "fd_prestat_dir_name", "fd_prestat_get", "fd_read",     "fd_seek",           "fd_write",
    "path_open",     "path_unlink_file",    "poll_oneoff",    "proc_exit",   "random_get"};

// Linux's errno for each of WASI's errors.
inline constexpr u32 kErrnosOfWasi[] = {0,  7,  13, 98,  99, 97,  11,  114, 9,   74,  16,  125, 10, 103, 111, 104,
                                        35, 89, 33, 122, 17, 14,  27,  113, 43,  84,  115, 4,   22, 5,   106, 21,
                                        40, 24, 31, 90,  72, 36,  100, 102, 101, 23,  105, 19,  2,  8,   37,  67,
                                        12, 42, 92, 28,  38, 107, 20,  39,  131, 88,  95,  25,  6,  75,  130, 1,
                                        32, 71, 93, 91,  34, 30,  29,  3,   116, 110, 26,  18};

}  // namespace nx
