// The tables of OpenCL C, CUDA C, Metal and PTX.
#include <gtest/gtest.h>

#include "backends/gpu/c_family/c_family.h"
#include "backends/gpu/ptx/ptx.h"

namespace nx::gpu {

TEST(ComputeLanguages, SpellEveryOperand) {
  for (const Language* language : {&opencl_language(), &cuda_language(), &metal_language(), &ptx_language()})
    EXPECT_EQ(find_table_flaws(*language), std::vector<std::string>{}) << language->name;
}

}  // namespace nx::gpu
