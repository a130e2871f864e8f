// backends/gpu/constant_data.h: constants for the languages in which they may hold addresses (Form::Pointers).
#pragma once

#include "backends/gpu/prepare.h"

namespace nx::gpu {

// Eight bytes of a constant: these bits, plus the address of `target` if there is one.
struct DataLong {
  u64 bits = 0;
  GlobalId target;
};

struct ConstantData {
  GlobalId id;
  const Region* region = nullptr;
  std::vector<DataLong> longs;
};

// The kernel's constants, each after those that it points at.
std::vector<ConstantData> constant_data(const Module& module, const PreparedKernel& kernel);

}  // namespace nx::gpu
