// ir/target/legality.h: which operations a back end selects as they are. Legalisation rewrites the others.
#pragma once

#include "ir/op.h"
#include "ir/target/target.h"
#include "ir/types.h"

namespace nx {

struct Operation {
  Op op = Op::None;
  TypeId result = kVoid;
  TypeId operand = kVoid;  // the first one's type
};

// What legalisation knows of one back end. Each architecture has a file of its own.
struct Legality {
  // Is asked only about vectors that fit a register, and about opcodes that the target offers.
  bool (*is_native)(FeatureSet features, Operation operation);
  // The widest load or store that is fast at any alignment.
  u32 widest_unaligned_access;
};

extern const Legality kX86Legality;
extern const Legality kWasmLegality;
extern const Legality kRiscvLegality;

const Legality& legality_of(Arch arch);

}  // namespace nx
