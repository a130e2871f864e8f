// backends/gpu/spirv/shapes.cpp: the instructions for each shape of spelling. They give the IR's result also where
// SPIR-V leaves its own undefined, and ask for the capabilities that they use.
#include <spirv/unified1/GLSL.std.450.h>

#include <bit>
#include <numbers>

#include "backends/gpu/spirv/table.h"

namespace nx::gpu::spirv {
namespace {

class ShapeWriter {
 public:
  ShapeWriter(FunctionWriter& out, const Instr& instr, const Words& operands)
      : out_(out), module_(out.module()), instr_(instr), in_(operands), type_(module_.scalar_type(instr.type)) {}

  Ref write(Shape shape, u32 number) {
    const auto op = static_cast<spv::Op>(number);
    switch (shape) {
      case Shape::Plain: return plain(op, in_);
      case Shape::Rounded: return rounded(op, in_);
      case Shape::Math: return out_.math(number, type_, in_);
      case Shape::Shift: return shift(op, in_[1]);
      case Shape::Rotate: return rotate(op);
      case Shape::Saturating: return saturate(op);
      case Shape::Atomic: return atomic(op);
      case Shape::Vote: return plain(op, {subgroup(spv::CapabilityGroupNonUniformVote), in_[0]});
      case Shape::Sum:
        return plain(op, {subgroup(spv::CapabilityGroupNonUniformArithmetic), spv::GroupOperationReduce, in_[0]});
      case Shape::Shuffle: return plain(op, {subgroup(spv::CapabilityGroupNonUniformShuffle), in_[0], in_[1]});
      case Shape::Barrier: return barrier(word(spv::ScopeWorkgroup), number);
      case Shape::SignedQuotient: return signed_quotient();
      // OpSRem is undefined in Vulkan for negative operands.
      case Shape::SignedRemainder: return plain(spv::OpISub, {in_[0], plain(spv::OpIMul, {signed_quotient(), in_[1]})});
      // Both searches give -1 for zero.
      case Shape::LeadingZeros: return plain(spv::OpISub, {word(31), out_.math(GLSLstd450FindUMsb, type_, in_)});
      case Shape::TrailingZeros:
        return out_.math(GLSLstd450UMin, type_, {out_.math(GLSLstd450FindILsb, type_, in_), word(32)});
      case Shape::FromBool: return select(in_[0], 1, word(0));
      case Shape::FromUnsigned: return from_unsigned();
      case Shape::FromWords:
        return out_.math(GLSLstd450PackDouble2x32, type_, {out_.value(spv::OpCompositeConstruct, word_pair(), in_)});
      case Shape::WordOfDouble: return numbered_word(out_.math(GLSLstd450UnpackDouble2x32, word_pair(), in_));
      case Shape::Log10:
        return rounded(spv::OpFMul, {out_.math(GLSLstd450Log2, type_, in_),
                                     real(static_cast<float>(std::numbers::ln2 / std::numbers::ln10))});
      case Shape::Ballot: return ballot(in_[0]);
      case Shape::Match: return match();
      case Shape::LaneBarrier: break;
    }
    return barrier(subgroup(spv::CapabilityGroupNonUniform),
                   spv::MemorySemanticsWorkgroupMemoryMask | spv::MemorySemanticsUniformMemoryMask);
  }

 private:
  Ref word(u32 bits) { return module_.word(bits); }
  Ref real(float value) { return module_.scalar_constant(kF32, std::bit_cast<u32>(value)); }
  Ref word_pair() { return module_.vector_type(module_.word_type(), 2); }
  Ref numbered_word(Ref vector) { return plain(spv::OpCompositeExtract, {vector, static_cast<u32>(instr_.imm)}); }
  Ref select(Ref condition, u32 bits, Ref otherwise) {
    return out_.word(spv::OpSelect, {condition, word(bits), otherwise});
  }

  Ref plain(spv::Op op, const Words& operands) {
    if (instr_.result) return out_.value(op, type_, operands);
    out_.statement(op, operands);
    return 0;
  }

  Ref rounded(spv::Op op, const Words& operands) {
    const Ref result = plain(op, operands);
    module_.decorate(result, spv::DecorationNoContraction);
    return result;
  }

  Ref shift(spv::Op op, Ref count) {
    const std::optional<u32> known = module_.known_word(count);
    return plain(op, {in_[0], known ? word(*known % 32) : plain(spv::OpBitwiseAnd, {count, word(31)})});
  }

  Ref rotate(spv::Op op) {
    const spv::Op back = op == spv::OpShiftLeftLogical ? spv::OpShiftRightLogical : spv::OpShiftLeftLogical;
    return plain(spv::OpBitwiseOr, {shift(op, in_[1]), shift(back, plain(spv::OpSNegate, {in_[1]}))});
  }

  // OpSDiv is undefined for MIN / -1.
  Ref signed_quotient() {
    if (module_.known_word(in_[1]).value_or(~0U) != ~0U) return plain(spv::OpSDiv, in_);
    const Ref negates = out_.truth(spv::OpIEqual, {in_[1], word(~0U)});
    const Ref quotient = plain(spv::OpSDiv, {in_[0], select(negates, 1, in_[1])});
    return plain(spv::OpSelect, {negates, plain(spv::OpSNegate, {in_[0]}), quotient});
  }

  // SwiftShader rounds twice from 2^31 on. Both halves convert exactly, so only their sum rounds.
  Ref from_unsigned() {
    const auto part = [&](u32 mask) {
      return plain(spv::OpConvertUToF, {out_.word(spv::OpBitwiseAnd, {in_[0], word(mask)})});
    };
    return rounded(spv::OpFAdd, {part(0xFFFF0000), part(0xFFFF)});
  }

  // Drivers assume that there is no NaN, so its bits are tested.
  Ref saturate(spv::Op op) {
    const bool is_signed = op == spv::OpConvertFToS;
    const float end = is_signed ? 0x1p31F : 0x1p32F;
    const Ref x = in_[0];
    const Ref kept = out_.math(GLSLstd450FClamp, module_.scalar_type(kF32),
                               {x, real(is_signed ? -end : 0), real(end * (1 - 0x1p-24F))});
    const Ref is_above = out_.truth(spv::OpFOrdGreaterThanEqual, {x, real(end)});
    const Ref magnitude = plain(spv::OpBitwiseAnd, {plain(spv::OpBitcast, {x}), word(INT32_MAX)});
    const Ref is_nan = out_.truth(spv::OpUGreaterThan, {magnitude, word(0x7F800000)});
    return select(is_nan, 0, select(is_above, is_signed ? INT32_MAX : UINT32_MAX, plain(op, {kept})));
  }

  Ref atomic(spv::Op op) {
    const Ref relaxed = word(spv::MemorySemanticsMaskNone);
    Words operands{in_[0], word(spv::ScopeDevice), relaxed};
    if (op == spv::OpAtomicCompareExchange) operands.insert(operands.end(), {relaxed, in_[2]});
    if (op != spv::OpAtomicLoad) operands.push_back(in_[1]);
    return plain(op, operands);
  }

  Ref barrier(Ref scope, u32 memory) {
    return plain(spv::OpControlBarrier, {scope, scope, word(spv::MemorySemanticsAcquireReleaseMask | memory)});
  }

  Ref subgroup(spv::Capability capability) {
    module_.require(spv::CapabilityGroupNonUniform);
    module_.require(capability);
    return word(spv::ScopeSubgroup);
  }

  Ref ballot(Ref condition) {
    const Ref lanes = module_.vector_type(type_, 4);
    return numbered_word(
        out_.value(spv::OpGroupNonUniformBallot, lanes, {subgroup(spv::CapabilityGroupNonUniformBallot), condition}));
  }

  // Keeps the lanes that agree with this one in each bit. It has no loop, so no lanes can part.
  Ref match() {
    Ref lanes = in_[0];
    for (u32 bit = 0; bit < 32; ++bit) {
      const Ref is_clear = out_.truth(spv::OpIEqual, {plain(spv::OpBitwiseAnd, {in_[1], word(1U << bit)}), word(0)});
      const Ref clear = ballot(is_clear);
      const Ref alike = plain(spv::OpSelect, {is_clear, clear, plain(spv::OpNot, {clear})});
      lanes = plain(spv::OpBitwiseAnd, {lanes, alike});
    }
    return lanes;
  }

  FunctionWriter& out_;
  ModuleWriter& module_;
  const Instr& instr_;
  const Words& in_;
  Ref type_;
};

}  // namespace

Ref write_spelling(FunctionWriter& out, const Spelling& spelling, const Instr& instr, const Words& operands) {
  return ShapeWriter(out, instr, operands).write(shape_of(spelling), number_of(spelling));
}

}  // namespace nx::gpu::spirv
