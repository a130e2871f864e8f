#include "frontend/check/operations.h"

#include "support/check.h"

namespace nx::front {
namespace {

ScalarOperation float_operation(TokenKind op) {
  using enum TokenKind;
  switch (op) {
    case Plus: return {Op::FAdd};
    case Minus: return {Op::FSub};
    case Star: return {Op::FMul};
    case Slash: return {Op::FDiv};
    case EqualEqual: return {Op::FEq};
    case NotEqual: return {Op::FNe};
    case Less: return {Op::FLt};
    case LessEqual: return {Op::FLe};
    case Greater: return {Op::FLt, true};
    case GreaterEqual: return {Op::FLe, true};
    default: internal_error("`{}` is no operator on floats", spelling(op));
  }
}

}  // namespace

TypeId value_type(const SourceTypes& types, SourceTypeId type) {
  const SourceType& found = types[type];
  switch (found.kind) {
    case SourceTypeKind::Bool: return kBool;
    case SourceTypeKind::Integer:
    case SourceTypeKind::Enum: return integer_type(found.size);
    case SourceTypeKind::Float: return found.size == 4 ? kF32 : kF64;
    case SourceTypeKind::Pointer:
    case SourceTypeKind::Function: return kPtr;
    case SourceTypeKind::Vector: return vector_type(value_type(types, found.element), found.size);
    default: return kVoid;
  }
}

ScalarOperation binary_operation(const SourceTypes& types, TokenKind op, SourceTypeId type) {
  using enum TokenKind;
  if (types.kind(type) == SourceTypeKind::Float) return float_operation(op);
  const bool is_signed = types[type].is_signed;
  switch (op) {
    case Plus: return {Op::Add};
    case Minus: return {Op::Sub};
    case Star: return {Op::Mul};
    case Slash: return {is_signed ? Op::DivS : Op::DivU};
    case Percent: return {is_signed ? Op::RemS : Op::RemU};
    case AndAnd:
    case Ampersand: return {Op::And};
    case OrOr:
    case Pipe: return {Op::Or};
    case Caret: return {Op::Xor};
    case ShiftLeft: return {Op::Shl};
    case ShiftRight: return {is_signed ? Op::ShrS : Op::ShrU};
    case EqualEqual: return {Op::Eq};
    case NotEqual: return {Op::Ne};
    case Less: return {is_signed ? Op::LtS : Op::LtU};
    case LessEqual: return {is_signed ? Op::LeS : Op::LeU};
    case Greater: return {is_signed ? Op::GtS : Op::GtU};
    case GreaterEqual: return {is_signed ? Op::GeS : Op::GeU};
    default: internal_error("`{}` is no binary operator", spelling(op));
  }
}

Op unary_operation(const SourceTypes& types, TokenKind op, SourceTypeId type) {
  if (op != TokenKind::Minus) return Op::Not;
  return types.kind(type) == SourceTypeKind::Float ? Op::FNeg : Op::Neg;
}

Op cast_operation(const SourceTypes& types, SourceTypeId from, SourceTypeId to) {
  const TypeId source = value_type(types, from);
  const TypeId result = value_type(types, to);
  if (source == result) return Op::Copy;
  if (source == kPtr) return Op::PtrToInt;
  if (result == kPtr) return Op::IntToPtr;
  if (is_float(source) && is_float(result)) return result == kF64 ? Op::F32ToF64 : Op::F64ToF32;
  if (is_float(source)) return types[to].is_signed ? Op::FToI : Op::FToU;
  if (is_float(result)) return types[from].is_signed ? Op::IToF : Op::UToF;
  if (size_of(result) < size_of(source)) return Op::Trunc;
  return types[from].is_signed ? Op::Sext : Op::Zext;
}

}  // namespace nx::front
