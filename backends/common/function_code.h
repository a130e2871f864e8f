// backends/common/function_code.h: what a back end makes of one function. It is position independent, and names
// everything outside itself by relocations, so functions can be compiled in any order and on any thread.
#pragma once

#include <string>
#include <vector>

#include "ir/body.h"
#include "ir/module.h"

namespace nx {

// Something with an address.
struct SymbolRef {
  enum class Kind : u8 { Function, Global, Constants, ZeroData };

  Kind kind = Kind::Function;
  // Of the function or global; for constants, of the function that owns them. The zeroed data starts at 0 and ends
  // at 1.
  u32 index = 0;
};

// As the GNU linker names them.
inline constexpr std::string_view kZeroDataNames[] = {"__bss_start", "_end"};

// S is the symbol's address, A the addend, P the address that is patched, and G that of a slot which holds S.
enum class RelocationKind : u8 {
  Absolute64,  // S + A
  Relative32,  // S + A - P
  X86Call,     // S + A - P, in a call or jump to a function of this module
  X86Slot,     // G + A - P: how extern functions and variables are reached
  RiscvJump,   // S + A - P, in a `jal`
  // Each of these patches an `auipc` and the full-size instruction after it.
  RiscvCall,     // S + A - P, with `jalr`
  RiscvAddress,  // S + A - P, with `addi`, a load or a store
  RiscvSlot,     // G - P, with `ld`
  // Each of these inserts a number, as long as it needs to be.
  WasmAddress,   // S + A; a function's address is its slot in the table
  WasmFunction,  // the function's index
  WasmType,      // the index of the type of the signature numbered A
};

constexpr bool needs_slot(RelocationKind kind) {
  return kind == RelocationKind::X86Slot || kind == RelocationKind::RiscvSlot;
}

// Whether code reaches it through a slot. A program may hold the live copy of a library's exported variable.
bool is_bound_at_load(const Module& module, SymbolRef symbol);

struct Relocation {
  u32 offset = 0;
  RelocationKind kind = RelocationKind::Absolute64;
  SymbolRef symbol;
  i64 addend = 0;
};

// From `offset` on, the code stems from this place.
struct LineRow {
  u32 offset = 0;
  Location location;
  InlineSiteId inline_site;
};

// What holds from `offset` on, for unwinding. Registers have their DWARF numbers.
struct FrameStep {
  enum class Kind : u8 {
    FrameIs,  // the caller's stack pointer is `reg` plus `distance`
    Saved,    // `reg` is kept at the caller's stack pointer plus `distance`
    Remember,
    Restore,  // all is again as at the matching Remember
  };

  u32 offset = 0;
  Kind kind = Kind::FrameIs;
  u8 reg = 0;
  i64 distance = 0;
};

// By their DWARF numbers.
struct FrameRegisters {
  u8 stack_pointer = 0;
  u8 frame_pointer = 0;
  u8 return_address = 0;
  i64 pushed_by_call = 0;  // bytes
};

constexpr FrameRegisters frame_registers(Arch arch) {
  return arch == Arch::Riscv ? FrameRegisters{2, 8, 1, 0} : FrameRegisters{7, 6, 16, 8};
}

// Where a variable lies once the prologue has run.
struct FrameVariable {
  SourceVariable variable;
  u8 base_register = 0;
  i64 offset = 0;
};

struct FunctionCode {
  std::vector<u8> bytes;
  u32 alignment = 16;
  std::vector<Relocation> relocations;

  // Read-only data of its own: floats, vectors and jump tables.
  std::vector<u8> constants;
  u32 constants_alignment = 1;
  std::vector<Relocation> constant_relocations;

  // Each of these only when BackendOptions asks for it.
  std::vector<LineRow> lines;
  std::vector<FrameStep> frame_steps;
  std::vector<FrameVariable> variables;
  Pool<InlineSiteId, InlineSite> inline_sites;
  std::string assembly;  // the function's label, instructions and constants, in the GNU assembler's syntax
};

// How assembly spells a symbol: quoted where its name is no identifier.
std::string assembly_name(const Module& module, SymbolRef symbol);

}  // namespace nx
