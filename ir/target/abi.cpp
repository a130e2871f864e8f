// ir/target/abi.cpp: the C ABI classifiers.
// Sources: System V AMD64 psABI, section 3.2.3; RISC-V ELF psABI, "Hardware Floating-point Calling Convention";
// WebAssembly tool conventions, BasicCABI.md.
#include "ir/target/abi.h"

#include <algorithm>

namespace nx {
namespace {

constexpr u32 kWordBytes = 8;

bool takes_float_register(TypeId type) { return is_float(type) || is_vector(type); }

u32 count_float_pieces(std::span<const Part> pieces) {
  return static_cast<u32>(
      std::count_if(pieces.begin(), pieces.end(), [](Part piece) { return takes_float_register(piece.type); }));
}

AbiValue in_pieces(std::span<const Part> pieces) {
  AbiValue value;
  for (const Part piece : pieces) value.all_pieces[value.piece_count++] = piece;
  return value;
}

bool fits_registers(const AbiValue& value, u32 integer_registers, u32 float_registers) {
  const u32 floats = count_float_pieces(value.pieces());
  return floats <= float_registers && value.piece_count - floats <= integer_registers;
}

// The word at `offset` as one value: the leaf that is alone in it, or else its bits.
Part word_at(const AbiType& type, u32 offset, bool may_be_float) {
  u32 count = 0;
  bool is_all_float = may_be_float;
  Part last;
  for (const Part leaf : type.leaves) {
    if (leaf.end() <= offset || leaf.offset >= offset + kWordBytes) continue;
    ++count;
    last = leaf;
    is_all_float = is_all_float && is_float(lane_type(leaf.type));
  }
  if (count == 1 && last.type == kPtr) return last;
  const bool is_short = type.size - offset <= 4;
  if (is_all_float) return {offset, is_short ? kF32 : kF64};
  return {offset, is_short ? kI32 : kI64};
}

AbiValue classify_x86(const AbiType& type, u32 integer_registers, u32 float_registers) {
  if (type.size > kLargestRegisterAggregate) return {AbiClass::Stack};
  AbiValue value;
  for (u32 offset = 0; offset < type.size; offset += kWordBytes) {
    const bool is_padding =
        std::none_of(type.leaves.begin(), type.leaves.end(), [offset](Part leaf) { return leaf.end() > offset; });
    if (!is_padding) value.all_pieces[value.piece_count++] = word_at(type, offset, true);
  }
  return fits_registers(value, integer_registers, float_registers) ? value : AbiValue{AbiClass::Stack};
}

// One float, two, or a float and an integer, however they are nested.
bool is_float_struct(const AbiType& type) {
  if (type.has_union || type.leaves.size() > 2 || count_float_pieces(type.leaves) == 0) return false;
  return std::none_of(type.leaves.begin(), type.leaves.end(),
                      [](Part leaf) { return leaf.type == kPtr || is_vector(leaf.type); });
}

AbiValue classify_riscv(const AbiType& type, u32 integer_registers, u32 float_registers) {
  if (type.size > kLargestRegisterAggregate) return {AbiClass::Reference};
  if (is_float_struct(type)) {
    const AbiValue value = in_pieces(type.leaves);
    if (fits_registers(value, integer_registers, float_registers)) return value;
  }
  AbiValue value;
  for (u32 offset = 0; offset < type.size; offset += kWordBytes) {
    value.all_pieces[value.piece_count++] = word_at(type, offset, false);
  }
  return value;
}

AbiValue classify_wasm(const AbiType& type) {
  const bool is_single = type.size <= kWordBytes && type.leaves.size() == 1 && type.leaves[0].end() == type.size;
  if (!is_single) return {AbiClass::Reference};
  return type.size < 4 ? AbiValue{.piece_count = 1, .all_pieces = {Part{0, kI32}}} : in_pieces(type.leaves);
}

}  // namespace

AbiClassifier::AbiClassifier(Arch arch)
    : arch_(arch), integer_registers_(arch == Arch::X86 ? 6 : 8), float_registers_(8) {}

AbiValue AbiClassifier::classify(const AbiType& type, u32 integer_registers, u32 float_registers) const {
  if (type.size == 0) return {};
  if (!type.is_aggregate) {
    const TypeId scalar = type.leaves[0].type;
    if (type.size < 4) return {AbiClass::Widened};
    if (arch_ != Arch::Riscv || !is_float(scalar)) return in_pieces(type.leaves);
  }
  switch (arch_) {
    case Arch::X86: return classify_x86(type, integer_registers, float_registers);
    case Arch::Riscv: return classify_riscv(type, integer_registers, float_registers);
    case Arch::Wasm:
    case Arch::Gpu: break;
  }
  return classify_wasm(type);
}

AbiValue AbiClassifier::result(const AbiType& type) {
  const AbiValue value = classify(type, 2, 2);
  if (value.how == AbiClass::Pieces || value.how == AbiClass::Widened) return value;
  --integer_registers_;
  return {AbiClass::Reference};
}

AbiValue AbiClassifier::argument(const AbiType& type) {
  const AbiValue value = classify(type, integer_registers_, float_registers_);
  const u32 floats = count_float_pieces(value.pieces());
  const bool is_one_integer = value.how == AbiClass::Widened || value.how == AbiClass::Reference;
  float_registers_ -= std::min(float_registers_, floats);
  integer_registers_ -= std::min(integer_registers_, is_one_integer ? 1 : value.piece_count - floats);
  return value;
}

}  // namespace nx
