// backends/wasm/link.cpp: numbers the functions, types and table slots that a program reaches, places its globals, and
// fills the gaps in its code. Cost: n log n in the number of function types, else linear.
#include "backends/wasm/link.h"

#include <map>

#include "backends/messages.h"
#include "backends/wasm/byte_reader.h"
#include "backends/wasm/conventions.h"

namespace nx::wasm {
namespace {

// What the JavaScript interface of WebAssembly lets an engine refuse.
constexpr size_t kMostParams = 1000;
constexpr u64 kMostLocals = 50'000;
constexpr size_t kLargestFunction = 7'654'321;
constexpr size_t kMostSegments = 100'000;
constexpr size_t kMostImports = 100'000;
constexpr size_t kMostExports = 100'000;
constexpr size_t kMostFunctions = 1'000'000;

constexpr std::string_view kOwnExports[] = {kMemoryExport, kStartExport, kStackPointerExport};

constexpr u64 kDataLimit = u64{1} << 31;
constexpr u32 kLongestWrittenGap = 10;  // what starting a segment costs

u64 count_locals(std::span<const u8> code) {
  ByteReader reader(code);
  u64 count = 0;
  for (u64 groups = reader.take_unsigned(); groups > 0; --groups) {
    count += reader.take_unsigned();
    reader.byte();
  }
  return count;
}

class Linker {
 public:
  Linker(const CompiledProgram& program, const LinkErrors& errors)
      : module_(errors.module), program_(program), errors_(errors) {
    numbers_.resize(module_.functions.size());
    slots_.resize(module_.functions.size());
    addresses_.resize(module_.globals.size());
  }

  std::optional<LinkedModule> run() && {
    const u32 earlier_errors = errors_.diagnostics.error_count();
    add_functions(true);
    linked_.import_count = static_cast<u32>(linked_.functions.size());
    add_functions(false);
    check_counts();
    place_globals();
    if (errors_.diagnostics.error_count() > earlier_errors) return std::nullopt;

    for (LinkedFunction& function : linked_.functions) {
      function.code = relocated(program_.code[function.source]);
      check_limits(function);
    }
    if (program_.entry_point) {
      linked_.functions.push_back({kStartExport, {}, type_number({}), true, relocated(*program_.entry_point)});
    }
    for (const GlobalId id : program_.globals) write_global(id);
    if (errors_.diagnostics.error_count() > earlier_errors) return std::nullopt;
    return std::move(linked_);
  }

 private:
  u32 type_number(const Signature& signature) {
    FunctionType type;
    for (const Param& param : signature.params) type.params.push_back(value_type(param.type));
    for (const TypeId result : signature.results) type.results.push_back(value_type(result));
    const auto [entry, is_new] = type_numbers_.try_emplace(type, linked_.types.size());
    if (is_new) linked_.types.push_back(std::move(type));
    return entry->second;
  }

  void add_functions(bool imports) {
    for (const FuncId id : program_.functions) {
      const Linkage linkage = module_.functions[id].linkage;
      if ((linkage == Linkage::Extern) != imports) continue;
      const std::string& name = module_.name_of(id);
      if (linkage == Linkage::Export && std::ranges::count(kOwnExports, name) > 0) {
        errors_.report(id, messages::kReservedExport).with_fix("give the function another name");
      }
      numbers_[id] = static_cast<u32>(linked_.functions.size());
      linked_.functions.push_back({name, id, type_number(module_.signature_of(id)), linkage == Linkage::Export});
    }
  }

  // Room is kept for the module's own exports and for the entry point.
  void check_counts() {
    size_t exports = std::size(kOwnExports);
    for (size_t number = 0; number < linked_.functions.size(); ++number) {
      const LinkedFunction& function = linked_.functions[number];
      exports += function.is_exported ? 1 : 0;
      const size_t most = number < linked_.import_count ? kMostImports : kMostFunctions - 1;
      if (number < most && exports <= kMostExports) continue;
      errors_.report(function.source, messages::kTooManyWasmFunctions).with_fix("build several modules");
      return;
    }
  }

  void check_limits(const LinkedFunction& function) {
    const size_t params = linked_.types[function.type].params.size();
    if (params > kMostParams) {
      errors_.report(function.source, messages::kTooManyWasmParams).with_fix("pass a pointer to a struct");
    } else if (!function.code.empty() &&
               (function.code.size() > kLargestFunction || params + count_locals(function.code) > kMostLocals)) {
      errors_.report(function.source, messages::kWasmFunctionTooLarge).with_fix("split it into several functions");
    }
  }

  bool is_zero(GlobalId id) const { return module_.bytes_of(id).empty() && module_.addresses_in(id).empty(); }

  // Those that start as zero come last, so that the others can share a segment.
  void place_globals() {
    u64 next = kStackTop;
    for (const bool zeros : {false, true}) {
      for (const GlobalId id : program_.globals) {
        const Global& global = module_.globals[id];
        if (is_zero(id) != zeros) continue;
        if (global.linkage == Linkage::Extern) {
          errors_.report(id, messages::kExternVariableInWasm).with_fix("import a function that gives its value");
        }
        const u64 address = align_up(next, global.alignment);
        if (address + global.size > kDataLimit) {
          errors_.report(id, messages::kWasmDataTooLarge).with_fix("get large arrays from `alloc` in std/mem.nx");
          return;
        }
        addresses_[id] = static_cast<u32>(address);
        next = address + global.size;
      }
    }
    linked_.memory_pages = static_cast<u32>(align_up(next, kPageBytes) / kPageBytes);
  }

  // A function's address is its slot in the table.
  u32 address_of(SymbolRef symbol, i64 addend) {
    if (symbol.kind == SymbolRef::Kind::Global) return addresses_[GlobalId(symbol.index)] + static_cast<u32>(addend);
    const FuncId id(symbol.index);
    if (slots_[id] == 0) {
      linked_.has_table = true;
      linked_.table.push_back(numbers_[id]);
      slots_[id] = static_cast<u32>(linked_.table.size());
    }
    return slots_[id] + static_cast<u32>(addend);
  }

  Bytes relocated(const FunctionCode& code) {
    Bytes out;
    out.reserve(code.bytes.size() + 4 * code.relocations.size());
    u32 copied = 0;
    for (const Relocation& relocation : code.relocations) {
      put_bytes(out, std::span(code.bytes).subspan(copied, relocation.offset - copied));
      copied = relocation.offset;
      if (relocation.kind == RelocationKind::WasmAddress) {
        put_signed(out, sign_extend(address_of(relocation.symbol, relocation.addend), 32));
      } else if (relocation.kind == RelocationKind::WasmFunction) {
        put_unsigned(out, numbers_[FuncId(relocation.symbol.index)]);
      } else {
        linked_.has_table = true;
        put_unsigned(out, type_number(module_.signatures[SignatureId(static_cast<u32>(relocation.addend))]));
      }
    }
    put_bytes(out, std::span(code.bytes).subspan(copied));
    return out;
  }

  void write_global(GlobalId id) {
    const std::span<const u8> bytes = module_.bytes_of(id);
    u32 written = 0;
    const auto write_bytes_until = [&](size_t end) {
      for (; written < std::min(end, bytes.size()); ++written) write_byte(addresses_[id] + written, bytes[written]);
    };
    for (const DataAddress& held : module_.addresses_in(id)) {
      write_bytes_until(held.offset);
      const u32 address = address_of(symbol_of(held), held.addend);
      for (u32 i = 0; i < 4; ++i) write_byte(addresses_[id] + held.offset + i, static_cast<u8>(address >> 8 * i));
      written = held.offset + size_of(kPtr);
    }
    write_bytes_until(bytes.size());
  }

  // In order of address. Memory starts as zeros, so they are written only to bridge a short gap.
  void write_byte(u32 address, u8 byte) {
    if (byte == 0) return;
    std::vector<Segment>& segments = linked_.segments;
    const bool is_far =
        segments.empty() || address > segments.back().address + segments.back().bytes.size() + kLongestWrittenGap;
    if (is_far && segments.size() < kMostSegments) segments.push_back({address});
    segments.back().bytes.resize(address - segments.back().address);
    segments.back().bytes.push_back(byte);
  }

  const Module& module_;
  const CompiledProgram& program_;
  const LinkErrors& errors_;
  LinkedModule linked_;
  std::map<FunctionType, u32> type_numbers_;
  Pool<FuncId, u32> numbers_;
  Pool<FuncId, u32> slots_;
  Pool<GlobalId, u32> addresses_;
};

}  // namespace

ImportName import_name(std::string_view name) {
  if (name.starts_with(kWasiPrefix)) return {kWasiModule, name.substr(kWasiPrefix.size())};
  if (name.starts_with(kHostPrefix)) return {kHostModule, name.substr(kHostPrefix.size())};
  return {kUserModule, name};
}

std::optional<LinkedModule> link(const CompiledProgram& program, const LinkErrors& errors) {
  return Linker(program, errors).run();
}

}  // namespace nx::wasm
