// ir/target/abi.h: how C passes arguments and results on each CPU: System V x86-64, RISC-V LP64D, and wasm32's basic
// C ABI. It turns each of them into plain values, so that a back end only has to hand out registers in order.
#pragma once

#include <array>
#include <span>

#include "ir/target/target.h"
#include "ir/types.h"

namespace nx {

// A scalar or vector within a larger value.
struct Part {
  u32 offset = 0;
  TypeId type;

  u32 end() const { return offset + size_of(type); }
  bool operator==(const Part&) const = default;
};

// No larger aggregate travels in registers.
inline constexpr u32 kLargestRegisterAggregate = 16;

struct AbiType {
  u32 size = 0;
  u32 alignment = 1;
  bool is_aggregate = false;
  bool has_union = false;
  std::span<const Part> leaves;  // by offset; not needed above kLargestRegisterAggregate. They overlap in a union
};

enum class AbiClass : u8 {
  Pieces,     // the bytes of each piece, as a value of the piece's type
  Widened,    // a narrow integer or a bool, extended to i32 by its own sign
  Reference,  // an argument: a pointer to a copy that the callee may change. A result: a pointer before all arguments
  Stack,      // copied among the stack arguments
};

struct AbiValue {
  AbiClass how = AbiClass::Pieces;
  u32 piece_count = 0;
  std::array<Part, 2> all_pieces;

  std::span<const Part> pieces() const { return {all_pieces.data(), piece_count}; }
};

// Classifies one signature: first its result, then each argument in order.
class AbiClassifier {
 public:
  explicit AbiClassifier(Arch arch);

  AbiValue result(const AbiType& type);
  AbiValue argument(const AbiType& type);

 private:
  AbiValue classify(const AbiType& type, u32 integer_registers, u32 float_registers) const;

  Arch arch_;
  u32 integer_registers_;  // still free
  u32 float_registers_;
};

// Whether a function that fills a result by reference also returns that pointer.
constexpr bool returns_result_pointer(Arch arch) { return arch == Arch::X86; }

// Where the arguments for `...` go, once C has promoted them.
enum class VariadicPassing : u8 {
  AsDeclared,
  AsIntegers,  // floats travel as their bits
  InBuffer,    // each at its natural alignment, with a pointer to them as the last argument
};
constexpr VariadicPassing variadic_passing(Arch arch) {
  if (arch == Arch::Riscv) return VariadicPassing::AsIntegers;
  return arch == Arch::Wasm ? VariadicPassing::InBuffer : VariadicPassing::AsDeclared;
}

}  // namespace nx
