#include "backends/common/object.h"

#include <algorithm>
#include <map>

#include "support/check.h"

namespace nx {
namespace {

class ObjectBuilder {
 public:
  ObjectBuilder(const Module& module, const CompiledProgram& program) : module_(module), program_(program) {
    object_.target = module.target;
    object_.used_features = module.target.features;
    object_.function_symbols.resize(module.functions.size());
    constant_symbols_.resize(module.functions.size());
    object_.global_symbols.resize(module.globals.size());
  }

  Object build(const Board& board) && {
    // First, because a bare-metal board starts at the lowest address.
    if (program_.entry_point) {
      object_.entry_point = object_.symbols.add(Symbol{.name = "_start", .is_function = true});
      place_code(object_.entry_point, *program_.entry_point);
    }
    for (const FuncId id : program_.functions) {
      if (!module_.functions[id].section) place_function(id);
    }
    place_named_sections(board);
    place_globals();
    if (program_.entry_point && is_board(module_.target)) mark_zero_data();

    if (program_.entry_point) add_relocations(object_.entry_point, program_.entry_point->relocations);
    for (const FuncId id : program_.functions) {
      add_relocations(object_.function_symbols[id], program_.code[id].relocations);
      add_relocations(constant_symbols_[id], program_.code[id].constant_relocations);
    }
    for (const GlobalId id : program_.globals) add_addresses(id);
    return std::move(object_);
  }

 private:
  void place(SymbolId id, SectionKind kind, std::span<const u8> bytes, u64 size, u32 alignment) {
    Section& section = object_.sections[kind];
    Symbol& symbol = object_.symbols[id];
    symbol.section = kind;
    symbol.offset = align_up(section.size, alignment);
    symbol.size = size;
    section.size = symbol.offset + size;
    section.alignment = std::max(section.alignment, alignment);
    if (kind == SectionKind::Zero) return;

    // Padding between functions traps if it is run: `int3` on x86-64, and an illegal instruction on RISC-V.
    const bool is_x86_code = kind == SectionKind::Text && module_.target.arch == Arch::X86;
    section.bytes.resize(symbol.offset, is_x86_code ? 0xCC : 0);
    section.bytes.insert(section.bytes.end(), bytes.begin(), bytes.end());
    section.bytes.resize(section.size);
  }

  void place_code(SymbolId id, const FunctionCode& code) {
    place(id, SectionKind::Text, code.bytes, code.bytes.size(), code.alignment);
  }

  void place_function(FuncId id) {
    const Function& function = module_.functions[id];
    object_.function_symbols[id] =
        object_.symbols.add(Symbol{module_.name_of(id), function.linkage, true, function.location});
    if (function.linkage == Linkage::Extern) return;

    object_.used_features.add(function.features);
    const FunctionCode& code = program_.code[id];
    place_code(object_.function_symbols[id], code);
    if (code.constants.empty()) return;
    constant_symbols_[id] = object_.symbols.add();
    place(constant_symbols_[id], SectionKind::ReadOnly, code.constants, code.constants.size(),
          code.constants_alignment);
  }

  // Those without a start of their own come first, by name.
  void place_named_sections(const Board& board) {
    std::map<std::pair<u64, std::string>, std::vector<FuncId>> sections;
    for (const FuncId id : program_.functions) {
      if (!module_.functions[id].section) continue;
      const std::string& name = module_.names[module_.functions[id].section];
      const auto start = std::ranges::find(board.section_starts, name, &SectionStart::name);
      sections[{start == board.section_starts.end() ? 0 : start->address - board.load_address, name}].push_back(id);
    }
    Section& text = object_.sections[SectionKind::Text];
    object_.plain_code_size = text.size;
    for (const auto& [key, functions] : sections) {
      text.size = std::max(align_up(text.size, text.alignment), key.first);
      const CodeSectionId section = object_.code_sections.add(CodeSection{key.second, text.size});
      for (const FuncId id : functions) {
        place_function(id);
        object_.symbols[object_.function_symbols[id]].code_section = section;
      }
      object_.code_sections[section].size = text.size - object_.code_sections[section].offset;
    }
  }

  // Small ones first, so that huge arrays do not push them out of the code's reach.
  void place_globals() {
    std::vector<GlobalId> order = program_.globals;
    std::stable_sort(order.begin(), order.end(),
                     [&](GlobalId a, GlobalId b) { return module_.globals[a].size < module_.globals[b].size; });
    for (const GlobalId id : order) {
      const Global& global = module_.globals[id];
      object_.global_symbols[id] =
          object_.symbols.add(Symbol{module_.name_of(id), global.linkage, false, global.location});
      if (global.linkage == Linkage::Extern) continue;
      const SectionKind kind = section_of(module_, id);
      place(object_.global_symbols[id], kind, module_.bytes_of(id), global.size, global.alignment);
    }
  }

  void mark_zero_data() {
    for (size_t i = 0; i < zero_data_symbols_.size(); ++i) {
      zero_data_symbols_[i] = object_.symbols.add(Symbol{.name = std::string(kZeroDataNames[i]),
                                                         .section = SectionKind::Zero,
                                                         .offset = i * object_.sections[SectionKind::Zero].size});
    }
  }

  SymbolId symbol_for(SymbolRef ref) const {
    if (ref.kind == SymbolRef::Kind::ZeroData) return zero_data_symbols_[ref.index];
    const SymbolId id = ref.kind == SymbolRef::Kind::Function ? object_.function_symbols[FuncId(ref.index)]
                        : ref.kind == SymbolRef::Kind::Global ? object_.global_symbols[GlobalId(ref.index)]
                                                              : constant_symbols_[FuncId(ref.index)];
    NX_CHECK(id);
    return id;
  }

  void add_relocation(SymbolId owner, const Relocation& relocation) {
    const Symbol& place = object_.symbols[owner];
    object_.sections[place.section].relocations.push_back(
        {place.offset + relocation.offset, relocation.kind, symbol_for(relocation.symbol), relocation.addend});
  }

  void add_relocations(SymbolId owner, std::span<const Relocation> relocations) {
    for (const Relocation& relocation : relocations) add_relocation(owner, relocation);
  }

  void add_addresses(GlobalId id) {
    for (const DataAddress& address : module_.addresses_in(id)) {
      add_relocation(object_.global_symbols[id],
                     {address.offset, RelocationKind::Absolute64, symbol_of(address), address.addend});
    }
  }

  const Module& module_;
  const CompiledProgram& program_;
  Object object_;
  Pool<FuncId, SymbolId> constant_symbols_;
  std::array<SymbolId, std::size(kZeroDataNames)> zero_data_symbols_;
};

}  // namespace

std::string_view section_name(SectionKind kind) {
  static constexpr PerSection<std::string_view> kNames{
      {".text", ".rodata", ".eh_frame_hdr", ".eh_frame", ".data.rel.ro", ".data", ".bss"}};
  return kNames[kind];
}

std::string_view section_name(DebugSectionKind kind) {
  static constexpr std::string_view kNames[] = {".debug_info", ".debug_abbrev", ".debug_line", ".debug_ranges"};
  return kNames[static_cast<size_t>(kind)];
}

SectionKind section_of(const Module& module, GlobalId global) {
  const bool is_constant = module.globals[global].is_constant;
  if (!module.addresses_in(global).empty()) return is_constant ? SectionKind::Relocated : SectionKind::Data;
  const std::span<const u8> bytes = module.bytes_of(global);
  if (std::all_of(bytes.begin(), bytes.end(), [](u8 byte) { return byte == 0; })) return SectionKind::Zero;
  return is_constant ? SectionKind::ReadOnly : SectionKind::Data;
}

bool is_bound_at_load(const Module& module, SymbolRef symbol) {
  if (symbol.kind == SymbolRef::Kind::Global)
    return module.globals[GlobalId(symbol.index)].linkage != Linkage::Internal;
  return symbol.kind == SymbolRef::Kind::Function && module.functions[FuncId(symbol.index)].linkage == Linkage::Extern;
}

Object make_object(const Module& module, const CompiledProgram& program, const Board& board) {
  return ObjectBuilder(module, program).build(board);
}

}  // namespace nx
