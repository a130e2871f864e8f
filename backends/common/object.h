// backends/common/object.h: a program as sections, symbols and relocations. Executables, libraries and the in-process
// loader are all made from this one model, for either CPU.
#pragma once

#include "backends/common/compiled_program.h"
#include "ir/target/board.h"

namespace nx {

using SymbolId = Id<struct SymbolTag>;
using CodeSectionId = Id<struct CodeSectionTag>;

// In the order in which they are laid out. Relocated is read-only data that holds addresses.
enum class SectionKind : u8 { Text, ReadOnly, UnwindIndex, Unwind, Relocated, Data, Zero };
inline constexpr SectionKind kSectionKinds[] = {SectionKind::Text,   SectionKind::ReadOnly,  SectionKind::UnwindIndex,
                                                SectionKind::Unwind, SectionKind::Relocated, SectionKind::Data,
                                                SectionKind::Zero};

// These are not loaded.
enum class DebugSectionKind : u8 { Info, Abbreviations, Lines, Ranges };
inline constexpr DebugSectionKind kDebugSectionKinds[] = {DebugSectionKind::Info, DebugSectionKind::Abbreviations,
                                                          DebugSectionKind::Lines, DebugSectionKind::Ranges};

template <typename Item>
struct PerSection {
  std::array<Item, std::size(kSectionKinds)> items{};

  Item& operator[](SectionKind kind) { return items[static_cast<size_t>(kind)]; }
  const Item& operator[](SectionKind kind) const { return items[static_cast<size_t>(kind)]; }
};

struct SectionRelocation {
  u64 offset = 0;
  RelocationKind kind = RelocationKind::Absolute64;
  SymbolId symbol;
  i64 addend = 0;
};

struct Section {
  std::vector<u8> bytes;  // none in the Zero section
  u64 size = 0;
  u32 alignment = 1;
  std::vector<SectionRelocation> relocations;
};

// Four bytes that hold an offset in another debug section, which a linker must adjust when it joins objects.
struct DebugLink {
  u64 offset = 0;
  DebugSectionKind section = DebugSectionKind::Info;
  u64 target_offset = 0;
};

struct DebugSection {
  Section contents;
  std::vector<DebugLink> links;
};

// What a linker does when it meets the name in several objects.
enum class Merging : u8 {
  None,
  Fallback,     // any other definition wins
  SharedState,  // all use one of them, which stays unseen from outside the program or library
};

struct Symbol {
  std::string name;  // empty for a function's constants
  Linkage linkage = Linkage::Internal;
  bool is_function = false;
  Location location;
  // Unless it is extern:
  SectionKind section = SectionKind::Text;
  u64 offset = 0;
  u64 size = 0;
  Merging merging = Merging::None;
  CodeSectionId code_section;

  // Whether a definition from outside may stand in. A program may hold the live copy of a library's variable, but our
  // own functions are always ours, so that their addresses are the same in code and in data.
  bool is_bound_by_name() const { return linkage == Linkage::Extern || (linkage == Linkage::Export && !is_function); }
};

// A linker may move each section on its own, named ones too. An image is ours to lay out.
enum class LaidOutBy : bool { Us, Linker };

// The functions of one `@section`. These are the last parts of the Text section.
struct CodeSection {
  std::string name;
  u64 offset = 0;
  u64 size = 0;
};

struct Object {
  Target target;
  PerSection<Section> sections;
  Pool<SymbolId, Symbol> symbols;
  Pool<FuncId, SymbolId> function_symbols;  // none for a function that is left out
  Pool<GlobalId, SymbolId> global_symbols;
  SymbolId entry_point;
  Pool<CodeSectionId, CodeSection> code_sections;
  u64 plain_code_size = 0;  // of what comes before them
  FeatureSet used_features;
  std::array<DebugSection, std::size(kDebugSectionKinds)> debug_sections;

  DebugSection& debug(DebugSectionKind kind) { return debug_sections[static_cast<size_t>(kind)]; }
  const DebugSection& debug(DebugSectionKind kind) const { return debug_sections[static_cast<size_t>(kind)]; }
};

std::string_view section_name(SectionKind kind);
std::string_view section_name(DebugSectionKind kind);
SectionKind section_of(const Module& module, GlobalId global);

// A named section starts where the board says, unless other code has taken that place.
Object make_object(const Module& module, const CompiledProgram& program, const Board& board = {});

}  // namespace nx
