// backends/riscv/veneers.cpp: distances are bounded from above by giving every call a veneer. Cost: near linear.
#include "backends/riscv/veneers.h"

#include <map>

#include "backends/riscv/opcodes.h"
#include "backends/riscv/registers.h"

namespace nx::riscv {
namespace {

constexpr i64 kVeneerBytes = 8;

i64 largest_size(const FunctionCode& code) {
  return static_cast<i64>(code.bytes.size() + code.alignment) +
         kVeneerBytes * static_cast<i64>(code.relocations.size());
}

void put_word(FunctionCode& code, u32 offset, u32 word) {
  code.bytes.resize(std::max<size_t>(code.bytes.size(), offset + 4));
  for (u32 i = 0; i < 4; ++i) code.bytes[offset + i] |= static_cast<u8>(word >> 8 * i);
}

template <typename IsNear>
void redirect_far_calls(FunctionCode& code, IsNear is_near) {
  std::map<u32, u32> veneers;  // by callee
  std::vector<Relocation> kept;
  for (const Relocation& relocation : code.relocations) {
    if (relocation.kind != RelocationKind::RiscvJump || is_near(FuncId(relocation.symbol.index))) {
      kept.push_back(relocation);
      continue;
    }
    const auto [entry, is_new] = veneers.try_emplace(relocation.symbol.index, static_cast<u32>(code.bytes.size()));
    const u32 veneer = entry->second;
    put_word(code, relocation.offset, encode({Opcode::Jal, {}, false, static_cast<i32>(veneer - relocation.offset)}));
    if (!is_new) continue;
    put_word(code, veneer, encode({Opcode::Auipc, {kScratch}}));
    put_word(code, veneer + 4, encode({Opcode::Jalr, {kZero, kScratch}}));
    kept.push_back({veneer, RelocationKind::RiscvCall, relocation.symbol});
  }
  code.relocations = std::move(kept);
}

}  // namespace

void add_veneers(const Module& module, CompiledProgram& program) {
  const ImmediateRange reach = immediate_range(Opcode::Jal);
  Pool<FuncId, i64> starts;
  starts.resize(module.functions.size());
  i64 end = program.entry_point ? largest_size(*program.entry_point) : 0;
  for (const FuncId id : program.functions) starts[id] = std::exchange(end, end + largest_size(program.code[id]));
  if (end <= reach.most) return;

  const auto redirect = [&](FunctionCode& code, i64 own_start) {
    const i64 own_end = own_start + largest_size(code);
    redirect_far_calls(code, [&](FuncId callee) {
      return std::max(starts[callee] - own_start, own_end - starts[callee]) <= reach.most;
    });
  };
  if (program.entry_point) redirect(*program.entry_point, 0);
  for (const FuncId id : program.functions) redirect(program.code[id], starts[id]);
}

}  // namespace nx::riscv
