#include "backends/common/call_table.h"

#include <fmt/core.h>

#include <map>

#include "backends/common/late_data.h"

namespace nx {
namespace {

// The two places count from the caller's stack pointer, and are 0 where the register is not on the stack.
struct FrameShape {
  u32 counts_from_frame_pointer = 0;
  i32 size = 0;
  i32 return_address_at = 0;
  i32 frame_pointer_at = 0;
};

struct CallRow {
  u32 code_offset = 0;
  u32 text_offset = 0;
  FrameShape frame;
};

class FrameFollower {
 public:
  explicit FrameFollower(Arch arch) : registers_(frame_registers(arch)) {
    shape_.size = static_cast<i32>(registers_.pushed_by_call);
    shape_.return_address_at = -shape_.size;
  }

  const FrameShape& shape() const { return shape_; }

  void follow(const FrameStep& step) {
    const i32 distance = static_cast<i32>(step.distance);
    switch (step.kind) {
      case FrameStep::Kind::FrameIs:
        shape_.counts_from_frame_pointer = step.reg == registers_.frame_pointer ? 1 : 0;
        shape_.size = distance;
        return;
      case FrameStep::Kind::Saved:
        if (step.reg == registers_.return_address) shape_.return_address_at = distance;
        if (step.reg == registers_.frame_pointer) shape_.frame_pointer_at = distance;
        return;
      case FrameStep::Kind::Remember: return remembered_.push_back(shape_);
      case FrameStep::Kind::Restore: shape_ = remembered_.back(); return remembered_.pop_back();
    }
  }

 private:
  FrameRegisters registers_;
  FrameShape shape_;
  std::vector<FrameShape> remembered_;
};

class CallTable {
 public:
  explicit CallTable(const Module& module) : module_(module) {}

  void add_function(FuncId id, const FunctionCode& code, u64 start) {
    FrameFollower frame(module_.target.arch);
    auto line = code.lines.begin();
    auto step = code.frame_steps.begin();
    u32 text = 0;
    for (u32 offset = 0; offset < code.bytes.size();) {
      for (; line != code.lines.end() && line->offset == offset; ++line) text = intern(describe(id, code, *line));
      for (; step != code.frame_steps.end() && step->offset == offset; ++step) frame.follow(*step);
      rows_.push_back({static_cast<u32>(start + offset), text, frame.shape()});
      offset = static_cast<u32>(code.bytes.size());
      if (line != code.lines.end()) offset = std::min(offset, line->offset);
      if (step != code.frame_steps.end()) offset = std::min(offset, step->offset);
    }
    rows_.push_back({static_cast<u32>(start + code.bytes.size())});
  }

  // The count of rows, room for the distance to the code, the rows and the texts.
  std::vector<u8> bytes() const {
    std::vector<u8> all;
    const auto append = [&](const void* data, size_t size) {
      all.insert(all.end(), static_cast<const u8*>(data), static_cast<const u8*>(data) + size);
    };
    const u32 header[] = {static_cast<u32>(rows_.size()), 0};
    append(header, sizeof header);
    append(rows_.data(), rows_.size() * sizeof(CallRow));
    append(texts_.data(), texts_.size());
    return all;
  }

 private:
  // One line for the function, after one for each call that was inlined into it there.
  std::string describe(FuncId id, const FunctionCode& code, const LineRow& row) const {
    std::string text;
    const auto add = [&](FuncId function, Location place) {
      if (place.line == 0 || module_.files[place.file].starts_with("std/runtime/")) return;
      text += fmt::format("  in {} at {}:{}:{}\n", module_.name_of(function), module_.files[place.file], place.line,
                          place.column);
    };
    Location place = row.location;
    for (InlineSiteId site = row.inline_site; site; site = code.inline_sites[site].parent) {
      add(code.inline_sites[site].callee, std::exchange(place, code.inline_sites[site].location));
    }
    add(id, place);
    return text;
  }

  u32 intern(const std::string& text) {
    const auto [found, is_new] = text_offsets_.try_emplace(text, texts_.size());
    if (is_new) texts_.append(text).push_back('\0');
    return found->second;
  }

  const Module& module_;
  std::vector<CallRow> rows_;
  std::string texts_{'\0'};
  std::map<std::string, u32> text_offsets_;
};

}  // namespace

void add_call_table(Object& object, const Module& module, const CompiledProgram& program, LaidOutBy layout) {
  const SymbolId code_start = object.symbols.add(Symbol{.section = SectionKind::Text});
  const SymbolId symbol = find_extern(object, kCallTableName);
  if (!symbol) return;

  std::vector<FuncId> functions = program.functions;
  std::erase_if(functions, [&](FuncId id) {
    return program.code[id].bytes.empty() || (layout == LaidOutBy::Linker && module.functions[id].section);
  });
  const auto start_of = [&](FuncId id) { return object.symbols[object.function_symbols[id]].offset; };
  std::ranges::sort(functions, {}, start_of);
  CallTable table(module);
  for (const FuncId id : functions) table.add_function(id, program.code[id], start_of(id));

  define_late_data(object, symbol, table.bytes());
  object.sections[SectionKind::ReadOnly].relocations.push_back(
      {object.symbols[symbol].offset + 4, RelocationKind::Relative32, code_start, 4});
}

}  // namespace nx
