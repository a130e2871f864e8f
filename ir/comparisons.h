// ir/comparisons.h: how the scalar integer comparisons relate to one another.
#pragma once

#include "ir/op.h"

namespace nx {

// The comparison that holds when this one does not. None for any other opcode.
constexpr Op negated_comparison(Op op) {
  switch (op) {
    case Op::Eq: return Op::Ne;
    case Op::Ne: return Op::Eq;
    case Op::LtS: return Op::GeS;
    case Op::LeS: return Op::GtS;
    case Op::GtS: return Op::LeS;
    case Op::GeS: return Op::LtS;
    case Op::LtU: return Op::GeU;
    case Op::LeU: return Op::GtU;
    case Op::GtU: return Op::LeU;
    case Op::GeU: return Op::LtU;
    default: return Op::None;
  }
}

constexpr bool is_integer_comparison(Op op) { return negated_comparison(op) != Op::None; }

// The comparison that gives the same answer with its operands exchanged.
constexpr Op swapped_comparison(Op op) {
  switch (op) {
    case Op::LtS: return Op::GtS;
    case Op::LeS: return Op::GeS;
    case Op::GtS: return Op::LtS;
    case Op::GeS: return Op::LeS;
    case Op::LtU: return Op::GtU;
    case Op::LeU: return Op::GeU;
    case Op::GtU: return Op::LtU;
    case Op::GeU: return Op::LeU;
    default: return op;
  }
}

}  // namespace nx
