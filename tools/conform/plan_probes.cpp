// tools/conform/plan_probes.cpp: chooses the probes of an instance, their constants and their cases.
#include <fmt/core.h>

#include <algorithm>

#include "tools/conform/probes.h"

namespace nx::conform {
namespace {

constexpr u32 kRandomCases = 32;
constexpr u32 kMemoryCases = 80;
constexpr u32 kFewCases = 6;
// So many bytes beside those that a pointer may touch are watched.
constexpr u64 kMargin = 64;

enum class Placement : u8 { BeforeGuard, AfterGuard, Unaligned, Same, Overlapping };
constexpr u32 kPlacementCount = 5;

class ProbePlanner {
 public:
  ProbePlanner(const Instance& instance, Inputs& inputs)
      : instance_(instance), inputs_(inputs), random_(inputs.random()) {}

  std::vector<Probe> run() && {
    const size_t count = instance_.operands.size();
    if (count > 0 && instance_.row->operands[count - 1].pattern == Pattern::LaneNumbers) {
      plan_lane_orders();
      return std::move(probes_);
    }
    add_cases(add_probe(Shape::Plain), inputs_.edge_case_count(instance_),
              instance_.accesses_memory() ? kMemoryCases : kRandomCases);
    add_few_cases(add_probe(Shape::Crowded));
    const auto is_lost_in_calls = [](TypeId type) { return is_float(type) || is_vector(type); };
    if (std::any_of(instance_.operands.begin(), instance_.operands.end(), is_lost_in_calls))
      add_few_cases(add_probe(Shape::Reloaded));
    if (count > 1 && instance_.operands[0] == instance_.operands[1] && !instance_.is_accessed(0))
      add_few_cases(add_probe(Shape::Repeated));
    if (instance_.accesses_memory() && has_fixed_extents()) add_few_cases(add_probe(Shape::Local));
    for (size_t i = 0; i < count; ++i) {
      if (!instance_.is_accessed(i)) plan_constants(i);
    }
    if (count > 1 && !instance_.accesses_memory()) {
      Probe& probe = add_probe(Shape::Plain);
      const Operands operands = usable_operands();
      std::copy(operands.begin(), operands.end(), probe.constants.begin());
      add_cases(probe, 0, 1);
    }
    std::erase_if(probes_, [](const Probe& probe) { return probe.cases.empty(); });
    return std::move(probes_);
  }

 private:
  Probe& add_probe(Shape shape) { return probes_.emplace_back(Probe{instance_, shape}); }

  bool has_fixed_extents() const {
    const auto is_fixed = [](const OperandInfo& item) {
      return item.extent == Extent::Fixed || item.extent == Extent::SizeOfT;
    };
    return std::all_of(instance_.row->operands.begin(), instance_.row->operands.end(), is_fixed);
  }

  Operands usable_operands() {
    Operands operands = inputs_.random_operands(instance_);
    while (!is_usable(instance_, operands)) operands = inputs_.random_operands(instance_);
    return operands;
  }

  void plan_lane_orders() {
    for (const Datum& order : inputs_.lane_orders(instance_)) {
      Probe& probe = add_probe(random_.one_in(3)    ? Shape::Repeated
                               : random_.one_in(12) ? Shape::Crowded
                                                    : Shape::Plain);
      probe.constants[instance_.operands.size() - 1] = order;
      add_cases(probe, 0, 2);
    }
  }

  // Back ends have the most special cases for a last operand that is a constant integer, so it takes every edge.
  void add_edge_constants(size_t position, std::vector<Datum>& constants) {
    const TypeId type = instance_.operands[position];
    const std::span<const u64> edges = inputs_.edges(type);
    const bool is_first = position == 0 && instance_.operands.size() > 1;
    const bool is_last = position > 0 && (position + 1 == instance_.operands.size() || instance_.accesses_memory());
    if (is_last && !is_vector(instance_.t) && !is_float(type) && !instance_.accesses_memory()) {
      for (const u64 edge : edges) constants.push_back(repeated(type, edge));
      return;
    }
    if (is_first || is_last) constants.push_back(repeated(type, random_.pick(edges.first(2))));
    for (u32 i = 0; is_last && i < 2; ++i) constants.push_back(repeated(type, random_.pick(edges)));
  }

  void plan_constants(size_t position) {
    std::vector<Datum> constants{usable_operands()[position]};
    if (instance_.is_count(position)) {
      const u32 more = is_vector(instance_.t) ? 4 : 24;
      for (u32 i = 0; i < more; ++i) constants.push_back(usable_operands()[position]);
    } else {
      add_edge_constants(position, constants);
    }
    for (const Datum& constant : constants) {
      Probe& probe = add_probe(Shape::Plain);
      probe.constants[position] = constant;
      add_few_cases(probe);
    }
  }

  // For scalars these walk through the edges of the first operand.
  void add_few_cases(Probe& probe) {
    const bool walks = !instance_.operands.empty() && !instance_.accesses_memory() &&
                       !is_vector(instance_.operands[0]) && probe.shape != Shape::Crowded && !probe.constants[0];
    add_cases(probe, walks ? static_cast<u32>(inputs_.edges(instance_.operands[0]).size()) : 0, kFewCases);
  }

  void add_cases(Probe& probe, u32 edge_cases, u32 random_cases) {
    for (u32 i = 0; i < edge_cases + random_cases; ++i) {
      Case item{i < edge_cases ? inputs_.edge_operands(instance_, i) : usable_operands()};
      for (size_t k = 0; k < item.operands.size(); ++k)
        item.operands[k] = probe.constants[k].value_or(item.operands[k]);
      if (probe.shape == Shape::Repeated) item.operands[1] = item.operands[0];
      if (!is_usable(instance_, item.operands)) continue;
      if (instance_.accesses_memory()) place_pointers(item, static_cast<Placement>(i % kPlacementCount));
      probe.cases.push_back(std::move(item));
    }
  }

  u64 offset_in_window(Placement placement, u64 size) {
    constexpr u64 kMiddle = 1024;
    const u64 alignment = instance_.row->family == Family::Atomic ? size : 1;
    switch (placement) {
      case Placement::BeforeGuard: return kWindowBytes - size;
      case Placement::AfterGuard: return 0;
      case Placement::Same: return kMiddle;
      case Placement::Unaligned:
      case Placement::Overlapping: break;
    }
    return align_up(kMiddle + random_.below(placement == Placement::Unaligned ? 64 : 24), alignment);
  }

  void place_pointers(Case& item, Placement placement) {
    const bool shares_window = placement == Placement::Same || placement == Placement::Overlapping;
    for (u32 i = 0; i < item.operands.size(); ++i) {
      if (!instance_.is_accessed(i)) continue;
      const u64 size = accessed_bytes(instance_.row->op, i, instance_.result, item.operands);
      const u64 window = (2 * (shares_window ? 0 : u64{i}) + 1) * kWindowBytes;
      const u64 pointer = window + offset_in_window(placement, size);
      item.operands[i].words[0] = pointer;

      Patch& patch = item.patches[shares_window ? 0 : i];
      u64 first = std::max(window, pointer - kMargin);
      u64 end = std::min(window + kWindowBytes, pointer + size + kMargin);
      if (patch.size != 0) {
        end = std::max(end, patch.offset + patch.size);
        first = std::min(first, patch.offset);
      }
      patch = {first, end - first, inputs_.noise_offset(instance_, i) - (pointer - first)};
    }
  }

  const Instance& instance_;
  Inputs& inputs_;
  SeededRandom& random_;
  std::vector<Probe> probes_;
};

}  // namespace

std::vector<Probe> plan_probes(const Instance& instance, Inputs& inputs) {
  return ProbePlanner(instance, inputs).run();
}

std::string Probe::text() const {
  constexpr std::string_view kShapeTexts[] = {"", ", under register pressure", ", with operands reloaded after a call",
                                              ", with one value as two operands", ", on local arrays"};
  std::string result = instance.text() + std::string(kShapeTexts[static_cast<size_t>(shape)]);
  for (size_t i = 0; i < constants.size(); ++i) {
    if (constants[i]) result += fmt::format(", operand {} constant", i + 1);
  }
  return result;
}

}  // namespace nx::conform
