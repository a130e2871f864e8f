// ir/interp/systems.h: the host of each system.
#pragma once

#include "ir/interp/host.h"

namespace nx::interp {

std::unique_ptr<Host> make_linux_host(HostOptions options);
std::unique_ptr<Host> make_board_host(HostOptions options);
std::unique_ptr<Host> make_wasm_host(HostOptions options);

// Where writes to the descriptor are collected, or null if they go to the system.
std::string* collector_for(const HostOptions& options, u64 descriptor);

using CallArguments = std::array<u64, 6>;

// Makes a Linux call whose only need is that its pointers be translated. Nothing if it is no such call.
std::optional<i64> forward_linux_call(Machine& machine, u64 number, CallArguments arguments);

}  // namespace nx::interp
