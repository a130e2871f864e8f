#include "backends/elf/unwind.h"

#include <algorithm>

#include "backends/elf/section_writer.h"

namespace nx::elf {
namespace {

constexpr u8 kCfaAdvance = 0x40, kCfaAdvance4 = 0x04, kCfaUndefined = 0x07, kCfaRemember = 0x0A, kCfaRestore = 0x0B,
             kCfaDefine = 0x0C, kCfaSavedAt = 0x11;
constexpr u8 kPointerUnsigned4 = 0x03, kPointerRelativeToItself = 0x1B, kPointerRelativeToIndex = 0x3B;
constexpr i64 kSlotSize = -8;

struct FrameDescription {
  SymbolId function;
  u64 offset = 0;
};

void write_frame_step(SectionWriter& out, const FrameStep& step) {
  switch (step.kind) {
    case FrameStep::Kind::FrameIs:
      out.byte(kCfaDefine);
      out.unsigned_leb(step.reg);
      return out.unsigned_leb(static_cast<u64>(step.distance));
    case FrameStep::Kind::Saved:
      out.byte(kCfaSavedAt);
      out.unsigned_leb(step.reg);
      return out.signed_leb(step.distance / kSlotSize);
    case FrameStep::Kind::Remember: return out.byte(kCfaRemember);
    case FrameStep::Kind::Restore: return out.byte(kCfaRestore);
  }
}

// What holds at the first instruction of every function.
void write_common_entry(SectionWriter& out, const FrameRegisters& registers) {
  const u64 start = out.begin_length();
  out.number(0, 4);
  out.byte(1);  // the version
  out.text("zR");
  out.unsigned_leb(1);
  out.signed_leb(kSlotSize);
  out.byte(registers.return_address);
  out.unsigned_leb(1);
  out.byte(kPointerRelativeToItself);
  write_frame_step(out, {0, FrameStep::Kind::FrameIs, registers.stack_pointer, registers.pushed_by_call});
  if (registers.pushed_by_call != 0) {
    write_frame_step(out, {0, FrameStep::Kind::Saved, registers.return_address, -registers.pushed_by_call});
  }
  out.align(8);
  out.end_length(start);
}

void write_function_entry(SectionWriter& out, const Object& object, SymbolId symbol, const FunctionCode& code) {
  const u64 start = out.begin_length();
  out.number(start, 4);  // back to the common entry
  out.address(RelocationKind::Relative32, symbol);
  out.number(code.bytes.size(), 4);
  out.unsigned_leb(0);
  if (symbol == object.entry_point) {
    out.byte(kCfaUndefined);
    out.unsigned_leb(frame_registers(object.target.arch).return_address);
  }
  u32 offset = 0;
  for (const FrameStep& step : code.frame_steps) {
    const u32 advance = step.offset - std::exchange(offset, step.offset);
    if (advance > 0) out.byte(advance < kCfaAdvance ? kCfaAdvance | advance : kCfaAdvance4);
    if (advance >= kCfaAdvance) out.number(advance, 4);
    write_frame_step(out, step);
  }
  out.align(8);
  out.end_length(start);
}

void add_unwind_index(Object& object, std::span<const FrameDescription> descriptions) {
  const SymbolId table = object.symbols.add(Symbol{.section = SectionKind::Unwind});
  SectionWriter out(object.sections[SectionKind::UnwindIndex]);
  out.align(4);
  for (const u8 field : {u8{1}, kPointerRelativeToItself, kPointerUnsigned4, kPointerRelativeToIndex}) out.byte(field);
  out.address(RelocationKind::Relative32, table);
  out.number(descriptions.size(), 4);
  for (const FrameDescription& description : descriptions) {
    out.address(RelocationKind::Relative32, description.function, static_cast<i64>(out.offset()));
    out.address(RelocationKind::Relative32, table, static_cast<i64>(out.offset() + description.offset));
  }
}

}  // namespace

void add_unwind_tables(Object& object, const CompiledProgram& program, LaidOutBy layout) {
  SectionWriter out(object.sections[SectionKind::Unwind]);
  write_common_entry(out, frame_registers(object.target.arch));
  std::vector<FrameDescription> descriptions;
  const auto describe = [&](SymbolId symbol, const FunctionCode& code) {
    descriptions.push_back({symbol, out.offset()});
    write_function_entry(out, object, symbol, code);
  };
  if (program.entry_point) describe(object.entry_point, *program.entry_point);
  for (const FuncId id : program.functions) {
    if (!program.code[id].bytes.empty()) describe(object.function_symbols[id], program.code[id]);
  }
  if (layout == LaidOutBy::Linker) return;
  out.number(0, 4);
  // The index is searched by address, and named sections lie after the other code.
  std::ranges::sort(descriptions, {},
                    [&](const FrameDescription& item) { return object.symbols[item.function].offset; });
  add_unwind_index(object, descriptions);
}

}  // namespace nx::elf
