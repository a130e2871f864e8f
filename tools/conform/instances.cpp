#include "tools/conform/instances.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace nx::conform {
namespace {

bool has_pattern(const OpInfo& row, Pattern pattern) {
  return std::any_of(row.operands.begin(), row.operands.end(),
                     [&](const OperandInfo& item) { return item.pattern == pattern; });
}

std::vector<TypeId> types_in(TypeSet set) {
  if (set == 0) return {kVoid};
  std::vector<TypeId> types;
  for (u32 i = 0; i < kValueTypeCount; ++i) {
    if (type_set_has(set, TypeId(i))) types.emplace_back(i);
  }
  return types;
}

// An immediate is a lane's number, or else tells of a T that no value shows.
std::set<i64> immediates_of(const Instance& instance) {
  const i64 lanes = lane_count(instance.t);
  if (has_pattern(*instance.row, Pattern::Immediate)) return {0, 1, lanes / 2 - 1, lanes / 2, lanes - 1};
  const bool shows_t =
      instance.t == kVoid || instance.row->result == Pattern::T || has_pattern(*instance.row, Pattern::T);
  return {shows_t ? 0 : lanes};
}

}  // namespace

bool Instance::accesses_memory() const {
  return std::any_of(row->operands.begin(), row->operands.end(),
                     [](const OperandInfo& item) { return item.is_read || item.is_written; });
}

bool Instance::is_count(size_t position) const {
  return std::any_of(row->operands.begin(), row->operands.end(), [&](const OperandInfo& item) {
    return (item.extent == Extent::PerCount || item.extent == Extent::Lanes) && item.count == position;
  });
}

std::string Instance::text() const {
  std::string text(row->mnemonic);
  if (t != kVoid) text += fmt::format(" {}", type_name(t));
  if (row->result_types != 0) text += fmt::format(" -> {}", type_name(result));
  return has_pattern(*row, Pattern::Immediate) ? fmt::format("{} lane={}", text, imm) : text;
}

bool is_drivable(const OpInfo& row) {
  const bool is_bare = row.result == Pattern::None && row.operands[0].pattern == Pattern::None;
  const bool has_hidden_inputs = row.result != Pattern::None && row.operands[0].pattern == Pattern::None;
  return row.family != Family::Control && (row.family != Family::System || is_bare) && !row.is_variadic &&
         !has_hidden_inputs;
}

std::vector<Instance> instances_of(const OpInfo& row) {
  std::vector<Instance> instances;
  for (const TypeId t : types_in(row.types)) {
    for (const TypeId r : types_in(row.result_types)) {
      Instance instance{&row, t, pattern_type(row.result, t, r)};
      if (row.result != Pattern::None && instance.result == kVoid) continue;
      if (r != kVoid && !relation_holds(row.relation, t, r)) continue;
      for (const OperandInfo& operand : row.operands) {
        const TypeId type = pattern_type(operand.pattern, t, r);
        if (type != kVoid) instance.operands.push_back(type);
      }
      for (const i64 imm : immediates_of(instance)) {
        instance.imm = imm;
        instances.push_back(instance);
      }
    }
  }
  return instances;
}

}  // namespace nx::conform
