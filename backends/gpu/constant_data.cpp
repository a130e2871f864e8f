#include "backends/gpu/constant_data.h"

namespace nx::gpu {
namespace {

std::vector<DataLong> longs_of(const Module& module, GlobalId id, const Region& region) {
  std::vector<DataLong> longs((region.words.size() + 1) / 2);
  for (size_t i = 0; i < region.words.size(); ++i) longs[i / 2].bits |= u64{region.words[i]} << (i % 2 * 32);
  for (const DataAddress& address : module.addresses_in(id)) {
    if (address.global) longs[address.offset / 8] = {static_cast<u64>(address.addend), address.global};
  }
  return longs;
}

}  // namespace

std::vector<ConstantData> constant_data(const Module& module, const PreparedKernel& kernel) {
  std::vector<const Region*> waiting(module.globals.size());
  std::vector<GlobalId> roots;
  for (const Region& region : kernel.regions) {
    if (region.space != AddressSpace::Constant || region.binding) continue;
    roots.emplace_back(static_cast<u32>(kernel.body[region.base].bits));
    waiting[roots.back().index] = &region;
  }
  struct Visit {
    GlobalId id;
    const Region* region;
    u32 next = 0;
  };
  std::vector<Visit> path;
  const auto visit = [&](GlobalId id) {
    if (id && waiting[id.index] != nullptr) path.push_back({id, std::exchange(waiting[id.index], nullptr)});
  };
  std::vector<ConstantData> constants;
  for (const GlobalId root : roots) {
    for (visit(root); !path.empty();) {
      const auto [id, region, next] = path.back();
      ++path.back().next;
      if (next < module.addresses_in(id).size()) {
        visit(module.addresses_in(id)[next].global);
      } else {
        constants.push_back({id, region, longs_of(module, id, *region)});
        path.pop_back();
      }
    }
  }
  return constants;
}

}  // namespace nx::gpu
