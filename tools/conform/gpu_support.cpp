#include "tools/conform/gpu_support.h"

#include "backends/gpu/prepare.h"
#include "driver/shaders.h"
#include "tools/conform/device_kernels.h"

namespace nx::conform {
namespace {

bool is_written_in_programs(const OpInfo& row) {
  const bool is_own = row.op == Op::Copy || row.op == Op::PtrToInt || row.op == Op::IntToPtr;
  return !row.builtin.empty() || row.op == Op::Load || row.op == Op::Store || (row.family < Family::Memory && !is_own);
}

std::string types_text(const Instance& instance) {
  std::string text(type_name(instance.t));
  if (is_integer(instance.t) && (instance.row->types & types::kSigned) == 0) text[0] = 'u';
  return instance.row->result_types == 0 ? text : text.append(" -> ").append(type_name(instance.result));
}

GpuSupport support_of_instance(const Instance& instance) {
  GpuSupport support;
  if (gpu::needs_subgroups(instance.row->op)) support.needs.emplace_back("subgroups");
  if (has_f64(instance)) support.needs.emplace_back("f64");
  for (const GpuLanguage& language : gpu_languages())
    support.provisions.push_back(gpu::provision_of(language.tables, {instance.row->op, instance.t, instance.result}));
  return support;
}

}  // namespace

std::vector<GpuSupport> gpu_support_of(const OpInfo& row) {
  std::vector<GpuSupport> groups;
  if (!is_written_in_programs(row)) return groups;
  for (const Instance& instance : kernel_instances_of(row)) {
    if (instance.t == kPtr || (row.op == Op::Bitcast && instance.t == instance.result)) continue;
    const GpuSupport support = support_of_instance(instance);
    auto group = std::ranges::find_if(groups, [&](const GpuSupport& other) {
      return other.needs == support.needs && other.provisions == support.provisions;
    });
    if (group == groups.end()) group = groups.insert(group, support);
    if (instance.t != kVoid) group->types.push_back(types_text(instance));
  }
  return groups;
}

}  // namespace nx::conform
