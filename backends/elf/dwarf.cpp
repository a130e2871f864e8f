#include "backends/elf/dwarf.h"

#include <algorithm>
#include <tuple>

#include "backends/elf/dwarf_lines.h"
#include "backends/elf/dwarf_types.h"

namespace nx::elf {
namespace {

// C's rules for expressions are the nearest to Nx's that every debugger knows.
constexpr u64 kLanguageC99 = 0x0C;

// Offsets in a function's code, sorted, with neighbours joined.
struct CodeRanges {
  std::vector<std::pair<u32, u32>> ranges;

  void add(const FunctionCode& code, size_t row) {
    add(code.lines[row].offset, row + 1 < code.lines.size() ? code.lines[row + 1].offset : code.bytes.size());
  }

  void add(u32 begin, u32 end) {
    if (begin == end) return;
    if (ranges.empty() || ranges.back().second != begin) ranges.emplace_back(begin, end);
    ranges.back().second = end;
  }
};

struct InlinedCall {
  CodeRanges code;
  std::vector<InlineSiteId> children;
};

bool comes_before(Location a, Location b) { return std::pair(a.line, a.column) < std::pair(b.line, b.column); }

// Where a variable's scope starts or ends in the source. Both places belong to the scope.
struct ScopeEdge {
  Location place;
  bool is_end = false;
  u32 variable = 0;

  bool is_passed_at(Location other) const { return is_end ? comes_before(place, other) : !comes_before(other, place); }
};

std::vector<ScopeEdge> sorted_scope_edges(std::span<const FrameVariable> variables) {
  std::vector<ScopeEdge> edges;
  for (u32 i = 0; i < variables.size(); ++i) {
    edges.insert(edges.end(), {{variables[i].variable.declared, false, i}, {variables[i].variable.scope_end, true, i}});
  }
  std::ranges::sort(edges, {},
                    [](const ScopeEdge& edge) { return std::tuple(edge.place.line, edge.place.column, edge.is_end); });
  return edges;
}

// For each variable. A cursor follows the rows through the source, and enters or leaves a scope at each edge.
std::vector<CodeRanges> code_in_scopes(const FunctionCode& code) {
  const std::vector<ScopeEdge> edges = sorted_scope_edges(code.variables);
  std::vector<CodeRanges> scopes(code.variables.size());
  std::vector<std::optional<u32>> entered_at(scopes.size());
  const auto cross = [&](const ScopeEdge& edge, u32 offset) {
    std::optional<u32>& start = entered_at[edge.variable];
    if (start) scopes[edge.variable].add(*start, offset);
    start = start ? std::nullopt : std::optional(offset);
  };
  size_t passed = 0;
  for (const LineRow& row : code.lines) {
    if (row.location.line == 0) continue;
    while (passed < edges.size() && edges[passed].is_passed_at(row.location)) cross(edges[passed++], row.offset);
    while (passed > 0 && !edges[passed - 1].is_passed_at(row.location)) cross(edges[--passed], row.offset);
  }
  while (passed < edges.size()) cross(edges[passed++], code.bytes.size());
  return scopes;
}

// The code of the entry in hand. Offsets count from the unit's start, and so need no relocations, until `count_from`.
class RangeList {
 public:
  RangeList(Object& object, EntryWriter& entry) : out_(object.debug(DebugSectionKind::Ranges).contents) {
    entry.section_offset(DwarfAttribute::Ranges, DebugSectionKind::Ranges, out_.offset());
  }

  void count_from(SymbolId symbol) {
    out_.number(~u64{0}, 8);
    out_.address(RelocationKind::Absolute64, symbol);
  }
  void add(u64 begin, u64 end) {
    if (begin != end) write_pair(begin, end);
  }
  void end() { write_pair(0, 0); }

 private:
  void write_pair(u64 begin, u64 end) {
    out_.number(begin, 8);
    out_.number(end, 8);
  }

  SectionWriter out_;
};

class DebugInfo {
 public:
  DebugInfo(Object& object, const Module& module)
      : object_(object), module_(module), out_(object), types_(module, out_) {
    origins_.resize(module.functions.size());
  }

  void write(const CompiledProgram& program, std::string_view working_folder) {
    out_.begin(DwarfTag::Unit);
    out_.text(DwarfAttribute::Producer, "nxc");
    out_.number(DwarfAttribute::Language, kLanguageC99);
    out_.text(DwarfAttribute::Name, module_.files.empty() ? "" : module_.files[FileId(0)]);
    out_.text(DwarfAttribute::Folder, working_folder);
    write_unit_code(program);
    out_.section_offset(DwarfAttribute::LineTable, DebugSectionKind::Lines, 0);
    out_.end_with_children();
    for (const FuncId id : program.functions) {
      if (!program.code[id].bytes.empty()) write_function(id, program.code[id]);
    }
    for (const GlobalId id : program.globals) write_global(id);
    for (const FuncId id : origins_.ids()) write_origin(id);
    types_.write_all();
    out_.end_children();
    out_.finish();
  }

 private:
  void write_unit_code(const CompiledProgram& program) {
    const SymbolId start = object_.symbols.add(Symbol{.section = SectionKind::Text});
    if (object_.code_sections.empty()) return out_.code_range(start, object_.plain_code_size);
    out_.code_start(start);
    RangeList list(object_, out_);
    list.add(0, object_.plain_code_size);
    for (const FuncId id : program.functions) {
      const SymbolId function = object_.function_symbols[id];
      if (!object_.symbols[function].code_section) continue;
      list.count_from(function);
      list.add(0, object_.symbols[function].size);
    }
    list.end();
  }

  void describe_function(FuncId id) {
    const Function& function = module_.functions[id];
    out_.text(DwarfAttribute::Name, module_.name_of(id));
    out_.declared_at(function.location);
    if (!function.source_type) return;
    out_.reference(DwarfAttribute::Type, types_.label_of(module_.types[function.source_type].element));
  }

  void write_function(FuncId id, const FunctionCode& code) {
    function_ = object_.function_symbols[id];
    out_.begin(DwarfTag::Function);
    describe_function(id);
    if (module_.functions[id].linkage == Linkage::Export) out_.flag(DwarfAttribute::External);
    out_.code_range(function_, code.bytes.size());
    out_.end_with_children();
    write_variables(code);
    write_inlined_calls(code);
    out_.end_children();
  }

  // What the inlined copies of a function have in common.
  void write_origin(FuncId id) {
    if (!origins_[id]) return;
    out_.begin(DwarfTag::Function, origins_[id]);
    describe_function(id);
    out_.number(DwarfAttribute::Inline, 1);
    out_.end();
  }

  void write_global(GlobalId id) {
    const Global& global = module_.globals[id];
    const EntryLabel type = types_.label_of(global.source_type);
    if (!type || global.linkage == Linkage::Extern || global.location.line == 0) return;
    out_.begin(DwarfTag::Variable);
    out_.text(DwarfAttribute::Name, module_.name_of(id));
    out_.declared_at(global.location);
    out_.reference(DwarfAttribute::Type, type);
    out_.place_at(object_.global_symbols[id]);
    out_.end();
  }

  // Each variable opens a block that holds those declared later in its scope, so that an inner name hides an outer.
  void write_variables(const FunctionCode& code) {
    std::vector<Location> open_scopes;
    const std::vector<CodeRanges> scopes = code_in_scopes(code);
    for (const FrameVariable& placed : code.variables) {
      const SourceVariable& variable = placed.variable;
      for (; !open_scopes.empty() && comes_before(open_scopes.back(), variable.declared); open_scopes.pop_back()) {
        out_.end_children();
      }
      if (!variable.is_parameter) {
        const CodeRanges& scope = scopes[&placed - code.variables.data()];
        if (scope.ranges.empty()) continue;
        out_.begin(DwarfTag::LexicalBlock);
        write_ranges(scope);
        out_.end_with_children();
        open_scopes.push_back(variable.scope_end);
      }
      out_.begin(variable.is_parameter ? DwarfTag::Parameter : DwarfTag::Variable);
      out_.text(DwarfAttribute::Name, variable.name);
      out_.declared_at(variable.declared);
      out_.reference(DwarfAttribute::Type, types_.label_of(variable.type));
      out_.place_at(placed.base_register, placed.offset);
      out_.end();
    }
    for (; !open_scopes.empty(); open_scopes.pop_back()) out_.end_children();
  }

  void write_inlined_calls(const FunctionCode& code) {
    Pool<InlineSiteId, InlinedCall> calls;
    calls.resize(code.inline_sites.size());
    for (size_t row = 0; row < code.lines.size(); ++row) {
      for (InlineSiteId site = code.lines[row].inline_site; site; site = code.inline_sites[site].parent) {
        calls[site].code.add(code, row);
      }
    }
    std::vector<InlineSiteId> pending;  // where none stands, a call's children end
    for (const InlineSiteId site : calls.ids()) {
      const InlineSiteId parent = code.inline_sites[site].parent;
      if (!calls[site].code.ranges.empty()) (parent ? calls[parent].children : pending).push_back(site);
    }
    while (!pending.empty()) {
      const InlineSiteId site = pending.back();
      pending.pop_back();
      if (!site) {
        out_.end_children();
        continue;
      }
      begin_inlined_call(code.inline_sites[site], calls[site].code);
      pending.emplace_back();
      pending.insert(pending.end(), calls[site].children.begin(), calls[site].children.end());
    }
  }

  void begin_inlined_call(const InlineSite& site, const CodeRanges& code) {
    if (!origins_[site.callee]) origins_[site.callee] = out_.new_label();
    out_.begin(DwarfTag::InlinedCall);
    out_.reference(DwarfAttribute::Origin, origins_[site.callee]);
    write_ranges(code);
    if (site.location.line != 0) {
      out_.number(DwarfAttribute::CallFile, dwarf_file_number(site.location.file));
      out_.number(DwarfAttribute::CallLine, site.location.line);
      out_.number(DwarfAttribute::CallColumn, site.location.column);
    }
    out_.end_with_children();
  }

  // A linker may put a named section anywhere.
  void write_ranges(const CodeRanges& code) {
    const Symbol& function = object_.symbols[function_];
    RangeList list(object_, out_);
    if (function.code_section) list.count_from(function_);
    const u64 start = function.code_section ? 0 : function.offset;
    for (const auto& [begin, end] : code.ranges) list.add(start + begin, start + end);
    list.end();
  }

  Object& object_;
  const Module& module_;
  EntryWriter out_;
  TypeEntries types_;
  Pool<FuncId, EntryLabel> origins_;
  SymbolId function_;  // the one being written
};

}  // namespace

void add_debug_info(Object& object, const Module& module, const CompiledProgram& program,
                    std::string_view working_folder) {
  add_line_table(object, module, program);
  DebugInfo(object, module).write(program, working_folder);
}

}  // namespace nx::elf
