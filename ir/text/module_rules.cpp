#include "ir/text/module_rules.h"

#include <fmt/core.h>

#include <algorithm>

namespace nx::text {
namespace {

// A node on a cycle, if there is one, by a depth-first search. `successors` gives a range of ids.
template <typename IdType, typename Successors>
IdType find_cycle(u32 count, Successors successors) {
  enum class State : u8 { Unseen, OnPath, Done };
  std::vector<State> states(count);
  std::vector<IdType> stack;
  for (u32 i = count; i-- > 0;) stack.emplace_back(i);
  while (!stack.empty()) {
    const IdType id = stack.back();
    if (states[id.index] != State::Unseen) {
      states[id.index] = State::Done;
      stack.pop_back();
      continue;
    }
    states[id.index] = State::OnPath;
    for (const IdType next : successors(id)) {
      if (states[next.index] == State::OnPath) return next;
      if (states[next.index] == State::Unseen) stack.push_back(next);
    }
  }
  return {};
}

// Those that lie in its own bytes.
std::vector<TypeId> parts_of(const Module& module, const Type& type) {
  if (type.kind == TypeKind::Ptr || type.kind == TypeKind::Slice || type.kind == TypeKind::Func) return {};
  std::vector<TypeId> parts{type.element};
  for (const StructField& field : items_in(module.fields, type.fields)) parts.push_back(field.type);
  std::erase(parts, TypeId());
  return parts;
}

}  // namespace

TypeId find_type_that_holds_itself(const Module& module) {
  return find_cycle<TypeId>(module.types.size(), [&](TypeId id) { return parts_of(module, module.types[id]); });
}

FuncId find_recursive_function(const Module& module) {
  return find_cycle<FuncId>(module.functions.size(), [&](FuncId id) { return module.functions_named_by(id); });
}

std::string kernel_flaw(const Module& module, const Kernel& kernel) {
  if (kernel.threads[0] * kernel.threads[1] * kernel.threads[2] > kMostBlockThreads) {
    return fmt::format("a block has at most {} threads", kMostBlockThreads);
  }
  size_t pointer_count = 1;
  for (const KernelParam& param : kernel.params) {
    if (!param.is_slice) continue;
    if (param.offset + kSliceBytes > kernel.argument_bytes) return "a slice must lie in the block of arguments";
    ++pointer_count;
  }
  const Signature& signature = module.signature_of(kernel.function);
  const bool fits = signature.results.empty() && signature.params.size() == pointer_count &&
                    std::ranges::all_of(signature.params, [](const Param& param) { return param.type == kPtr; });
  if (fits && module.functions[kernel.function].linkage != Linkage::Extern) return "";
  return "a kernel needs a body, no result, and as parameters a pointer to its arguments and one for each slice";
}

std::string gpu_instruction_flaw(const Module& module, const Body& body, InstrId id) {
  const Instr& instr = body[id];
  if (instr.op == Op::Call && module.functions[FuncId(instr.aux)].linkage == Linkage::Extern) {
    return "a GPU cannot call an `extern` function";
  }
  bool has_vector = is_vector(instr.type);
  for (const ValueId operand : body.operands(id)) {
    if (body[operand].kind == ValueKind::FuncAddr) return "a GPU has no pointers to functions";
    has_vector |= is_vector(body.type_of(operand));
  }
  return has_vector ? "a GPU has no vectors" : "";
}

}  // namespace nx::text
