// selftest/regalloc/allocator.cpp: random functions, on machines with few registers, against the checker.
// An argument sets the number of seeds.
#include "selftest/regalloc/random_function.h"
#include "support/check.h"

using namespace nx;

static std::string fault_in(const MachineFunction& function, const RegisterFile& registers, AllocationEffort effort,
                            Allocation& allocation) {
  try {
    Arena arena;
    allocate_registers(function, registers, effort, arena, allocation);
    return check_allocation(function, registers, allocation);
  } catch (const InternalError& error) {
    return error.message;
  }
}

int main(int argument_count, char** arguments) {
  const u32 seeds = argument_count > 1 ? static_cast<u32>(std::strtoul(arguments[1], nullptr, 10)) : 150;
  u32 faults = 0;
  size_t edits = 0;
  Allocation allocation;
  for (u32 seed = 0; seed < seeds; ++seed) {
    // The first is long enough for intervals to be cut by their length.
    const RandomFunction function(seed, seed == 0 ? 3500 : 4 + seed % 120);
    expect_no_fault(check_machine_function(function.code()));
    const RegisterFile registers = test_machine(5 + seed % 7);
    for (const AllocationEffort effort : {AllocationEffort::Quick, AllocationEffort::Thorough}) {
      const std::string fault = fault_in(function.code(), registers, effort, allocation);
      if (!fault.empty()) fmt::print(stderr, "seed {}, effort {}: {}\n", seed, static_cast<int>(effort), fault);
      faults += fault.empty() ? 0 : 1;
      edits += allocation.edits.size();
    }
  }
  NX_EXPECT(faults == 0);
  NX_EXPECT(edits > seeds);
}
