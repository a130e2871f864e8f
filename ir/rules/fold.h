// ir/rules/fold.h: simplifies one instruction, looking only at the definitions of its operands.
#pragma once

#include "ir/builder.h"
#include "ir/rules/expression.h"

namespace nx {

// Gives a value equal to the expression's result if one exists without it. Otherwise gives none, and leaves
// `expression` in its canonical form, for which it may have emitted other instructions.
ValueId fold(Builder& builder, Expression& expression);

// The result, if the opcode is a function of its operands and they are all constants that it is defined for.
ValueId fold_constants(Body& body, const Expression& expression);

// The part of `fold` for `gep`, `load` and `store`, whose offsets no rule can name.
ValueId fold_address(Builder& builder, Expression& expression);
// The part for vectors whose lanes only change places.
ValueId fold_lanes(Builder& builder, const Expression& expression);

}  // namespace nx
