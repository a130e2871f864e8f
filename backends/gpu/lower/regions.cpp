// backends/gpu/lower/regions.cpp: lists the memory that a kernel names.
#include <cstring>

#include "backends/gpu/lower/lowering.h"

namespace nx::gpu {
namespace {

Region region_of_global(const Module& module, Body& body, GlobalId id) {
  const Global& global = module.globals[id];
  const bool is_shared = global.space == AddressSpace::Shared;
  Region region{.base = body.address_of(id),
                .space = is_shared ? AddressSpace::Shared : AddressSpace::Constant,
                .name = module.name_of(id),
                .bytes = static_cast<u32>(align_up(std::max(global.size, 1U), 4)),
                .is_writable = is_shared};
  if (is_shared) return region;
  region.words.resize(region.bytes / 4);
  std::ranges::copy(module.bytes_of(id), reinterpret_cast<u8*>(region.words.data()));
  return region;
}

// Also those that only other globals point at. In Form::Words, an address is a region's number from 1, and an offset.
void add_globals(const Module& module, Body& body, std::vector<Region>& regions) {
  std::vector<GlobalId> globals;
  std::vector<u32> numbers(module.globals.size());
  const size_t first = regions.size();
  const auto number_of = [&](GlobalId id) {
    if (numbers[id.index] == 0) {
      globals.push_back(id);
      regions.push_back(region_of_global(module, body, id));
      numbers[id.index] = static_cast<u32>(regions.size());
    }
    return numbers[id.index];
  };
  for (const ValueId id : body.value_ids()) {
    if (body[id].kind == ValueKind::Global && body[id].use_count > 0)
      number_of(GlobalId(static_cast<u32>(body[id].bits)));
  }
  for (size_t i = 0; i < globals.size(); ++i) {
    for (const DataAddress& address : module.addresses_in(globals[i])) {
      if (!address.global) continue;
      const std::array<u32, 2> words{static_cast<u32>(address.addend), number_of(address.global)};
      std::memcpy(reinterpret_cast<u8*>(regions[first + i].words.data()) + address.offset, words.data(), sizeof words);
    }
  }
}

}  // namespace

std::vector<Region> find_regions(const Lowering& context, Body& body) {
  std::vector<Region> regions{{.base = body.params(kEntryBlock)[0],
                               .space = AddressSpace::Constant,
                               .name = "arguments",
                               .bytes = argument_buffer_bytes(context.kernel),
                               .binding = kArgumentsBinding}};
  for (const KernelParam& param : context.kernel.params) {
    if (!param.is_slice) continue;
    regions.push_back({.base = body.params(kEntryBlock)[regions.size()],
                       .space = AddressSpace::Global,
                       .name = context.module.names[param.name],
                       .binding = kFirstSliceBinding + static_cast<u32>(regions.size()) - 1,
                       .is_writable = param.is_written});
  }
  add_globals(context.module, body, regions);
  for (const InstrId id : body.instrs_in(kEntryBlock)) {
    if (body[id].op != Op::Alloca) continue;
    const u32 bytes = std::max(static_cast<u32>(body[id].imm), 4U);
    regions.push_back({.base = body[id].result, .name = "slot", .bytes = bytes, .is_writable = true});
  }
  return regions;
}

}  // namespace nx::gpu
