#include "backends/elf/dwarf_lines.h"

#include "backends/elf/dwarf_entries.h"

namespace nx::elf {
namespace {

constexpr u8 kLineExtended = 0, kLineCopy = 1, kLineAdvanceAddress = 2, kLineAdvanceLine = 3, kLineSetFile = 4,
             kLineSetColumn = 5, kLineEndOfPrologue = 10;
constexpr u8 kLineEndSequence = 1, kLineSetAddress = 2;
constexpr u8 kLineOperandCounts[] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};

void write_line_header(SectionWriter& out, const Module& module) {
  out.number(4, 2);  // the version
  const u64 start = out.begin_length();
  // Addresses count bytes, every row starts a statement, and the special opcodes are not used.
  for (const u8 field : {1, 1, 1, 0, 1}) out.byte(field);
  out.byte(std::size(kLineOperandCounts) + 1);
  for (const u8 count : kLineOperandCounts) out.byte(count);
  out.byte(0);  // no folders
  for (const std::string& path : module.files) {
    out.text(path.empty() ? "-" : path);
    out.number(0, 3);
  }
  out.byte(0);
  out.end_length(start);
}

void write_line_row(SectionWriter& out, const LineRow& previous, const LineRow& row) {
  const auto set = [&](u8 opcode, u64 value) {
    out.byte(opcode);
    out.unsigned_leb(value);
  };
  if (row.offset != previous.offset) set(kLineAdvanceAddress, row.offset - previous.offset);
  if (row.location.file != previous.location.file) set(kLineSetFile, dwarf_file_number(row.location.file));
  if (row.location.line != previous.location.line) {
    out.byte(kLineAdvanceLine);
    out.signed_leb(i64{row.location.line} - previous.location.line);
  }
  set(kLineSetColumn, row.location.column);
  out.byte(kLineCopy);
}

void write_line_sequence(SectionWriter& out, SymbolId symbol, Location declared, const FunctionCode& code) {
  for (const u8 field : {kLineExtended, u8{9}, kLineSetAddress}) out.byte(field);
  out.address(RelocationKind::Absolute64, symbol);
  LineRow previous{.location = declared};
  write_line_row(out, {.location = {FileId(0), 1}}, previous);
  bool is_in_prologue = true;
  for (const LineRow& row : code.lines) {
    if (row.location.line == 0 || row.location == previous.location) continue;
    if (std::exchange(is_in_prologue, false)) out.byte(kLineEndOfPrologue);
    write_line_row(out, previous, row);
    previous = row;
  }
  out.byte(kLineAdvanceAddress);
  out.unsigned_leb(code.bytes.size() - previous.offset);
  for (const u8 field : {kLineExtended, u8{1}, kLineEndSequence}) out.byte(field);
}

}  // namespace

void add_line_table(Object& object, const Module& module, const CompiledProgram& program) {
  SectionWriter out(object.debug(DebugSectionKind::Lines).contents);
  const u64 start = out.begin_length();
  write_line_header(out, module);
  for (const FuncId id : program.functions) {
    const Location declared = module.functions[id].location;
    if (program.code[id].bytes.empty() || declared.line == 0) continue;
    write_line_sequence(out, object.function_symbols[id], declared, program.code[id]);
  }
  out.end_length(start);
}

}  // namespace nx::elf
