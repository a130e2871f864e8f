#include "ir/target/legality.h"

#include "support/check.h"

namespace nx {

const Legality& legality_of(Arch arch) {
  if (arch == Arch::Wasm) return kWasmLegality;
  if (arch == Arch::Riscv) return kRiscvLegality;
  NX_CHECK(arch == Arch::X86);
  return kX86Legality;
}

}  // namespace nx
