#include "tools/conform/laws.h"

#include <fmt/core.h>

namespace nx::conform {
namespace {

constexpr u32 kRandomLawCases = 200;

// The two sides of a law's equation.
struct Sides {
  Datum left, right;
};

// One opcode on one set of operands.
struct LawCase {
  const Instance& instance;
  Operands operands;

  Datum apply(const Operands& values) const {
    return evaluate(instance.row->op, instance.result, values, instance.imm);
  }
  Operands with(size_t position, const Datum& value) const {
    Operands changed = operands;
    changed[position] = value;
    return changed;
  }

  Sides commute() const {
    Operands swapped = with(0, operands[1]);
    swapped[1] = operands[0];
    return {apply(operands), is_usable(instance, swapped) ? apply(swapped) : apply(operands)};
  }
  Sides associate(const Datum& third) const {
    return {apply({apply(operands), third}), apply({operands[0], apply({operands[1], third})})};
  }
  Sides involve() const { return {apply({apply(operands)}), operands[0]}; }
  Sides keep(Identity identity) const {
    const u64 bits = identity == Identity::AllOnes ? ~u64{0} : identity == Identity::One ? 1 : 0;
    return {apply(with(1, repeated(operands[1].type, bits))), operands[0]};
  }
  Sides undo(Op inverse) const { return {evaluate(inverse, operands[0].type, with(0, apply(operands))), operands[0]}; }
};

std::string refute_on_values(const LawCase& item, Inputs& inputs) {
  const Laws& laws = item.instance.row->laws;
  std::string refutation;
  const auto check = [&](std::string_view law, const Sides& sides, std::string_view more = "") {
    if (agree(item.instance.row->op, sides.left, sides.right)) return;
    refutation =
        fmt::format("{}: the law `{}` is false\n{}{}  one side:    {}\n  the other:   {}\n", item.instance.text(), law,
                    operands_text(item.operands), more, datum_text(sides.left), datum_text(sides.right));
  };
  if (laws.commutative) check("commutative", item.commute());
  if (laws.involution) check("involution", item.involve());
  if (laws.identity != Identity::None) check("identity", item.keep(laws.identity));
  if (laws.inverse != Op::None) check("inverse", item.undo(laws.inverse));
  if (!laws.associative) return refutation;
  const Datum third = inputs.random_operands(item.instance)[1];
  const Sides sides = item.associate(third);
  if (!agree(item.instance.row->op, sides.left, sides.right))
    check("associative", sides, fmt::format("  and then:    {}\n", datum_text(third)));
  return refutation;
}

// Of a row that works in memory, only commutativity has a meaning: the first two pointers may change places.
std::string refute_in_memory(const LawCase& item, Inputs& inputs) {
  const Instance& instance = item.instance;
  if (!instance.row->laws.commutative || law_count(instance.row->laws) > 1) {
    return instance.text() + ": of a row with pointers, only the law `commutative` can be derived\n";
  }
  std::array<std::vector<u8>, 4> memory;
  for (size_t i = 0; i < item.operands.size(); ++i) {
    const std::span<const u8> bytes = inputs.noise().subspan(inputs.noise_offset(instance, i), kLargestExtent);
    memory[i].assign(bytes.begin(), bytes.end());
  }
  std::array<std::vector<u8>, 4> other = memory;
  u8* const straight[] = {memory[0].data(), memory[1].data(), memory[2].data(), memory[3].data()};
  u8* const crossed[] = {other[1].data(), other[0].data(), other[2].data(), other[3].data()};
  const Op op = instance.row->op;
  const Sides sides{evaluate_in_memory(op, instance.result, item.operands, straight),
                    evaluate_in_memory(op, instance.result, item.operands, crossed)};
  if (agree(op, sides.left, sides.right) && memory == other) return "";
  return instance.text() + ": the law `commutative` is false: exchanging the first two pointers changes the outcome\n";
}

}  // namespace

u32 law_count(const Laws& laws) {
  return u32{laws.commutative} + u32{laws.associative} + u32{laws.involution} + u32{laws.identity != Identity::None} +
         u32{laws.inverse != Op::None};
}

std::string refute_laws(const Instance& instance, Inputs& inputs) {
  const Laws& laws = instance.row->laws;
  if (law_count(laws) == 0) return "";
  const bool needs_two = laws.commutative || laws.associative || laws.identity != Identity::None;
  if (instance.operands.size() < (needs_two ? 2 : 1))
    return instance.text() + ": it has too few operands for its laws\n";

  const u32 edge_cases = inputs.edge_case_count(instance);
  for (u32 i = 0; i < edge_cases + kRandomLawCases; ++i) {
    const LawCase item{instance, i < edge_cases ? inputs.edge_operands(instance, i) : inputs.random_operands(instance)};
    if (!is_usable(instance, item.operands)) continue;
    std::string refutation =
        instance.accesses_memory() ? refute_in_memory(item, inputs) : refute_on_values(item, inputs);
    if (!refutation.empty()) return refutation;
  }
  return "";
}

}  // namespace nx::conform
