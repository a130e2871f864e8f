// backends/gpu/provision.cpp: prepare.cpp refuses f64 and stages where a language lacks them, and builds all else that
// the tables lack from what they have.
#include "backends/gpu/provision.h"

#include "backends/gpu/stages.h"
#include "ir/op_info.h"

namespace nx::gpu {

Provision provision_of(const Language& language, TypedOp form) {
  const OpInfo& row = op_info(form.op);
  const bool has_f64 = form.type == kF64 || form.result == kF64 || row.operands[0].pattern == Pattern::F64;
  if ((has_f64 && !language.has_f64) || (needs_stage(form.op) && !language.has_stages)) return Provision::Refused;
  // Shuffles and matches get one word at a time.
  if (needs_subgroups(form.op) && (row.types & types::kBool) != 0) {
    if (size_of(form.type) != 4) return Provision::Emulated;
    form = {form.op, kI32, kI32};
  }
  // So does a mask of lanes.
  if (needs_subgroups(form.op) && row.result == Pattern::U64) form.result = kI32;
  const bool is_own = can_express(language, form) && std::ranges::count(language.composed, form.op) == 0;
  return is_own ? Provision::Native : Provision::Emulated;
}

}  // namespace nx::gpu
