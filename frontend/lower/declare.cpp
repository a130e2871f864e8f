// frontend/lower/declare.cpp: adds to the module every function, global and signature that a body will name.
// Cost: one linear scan over the facts of each function that the roots reach.
#include <string>
#include <unordered_map>

#include "frontend/lower/described_types.h"
#include "frontend/lower/lowered_program.h"
#include "support/limit.h"

namespace nx::front::lowering {
namespace {

// A use that is not a call keeps a function from ever being inlined for being used once.
constexpr u32 kManyReferences = 1 << 10;
// A larger array of one repeated value is filled by a loop, unless it is used in place.
constexpr u32 kLargestRepeatedData = 256;
// Data that is not all zeros is copied several times on its way to the output.
constexpr u64 kLargestDataMiB = 256, kMostDataMiB = 1024;

class Declarer {
 public:
  Declarer(LoweredProgram& lowered, const SourceMap& sources);
  void run();

 private:
  // What a linker name stands for. All declarations of that name share it.
  struct Symbol {
    u32 next_suffix = 2;
    InstanceId instance;
    VariableId variable;
  };

  void reserve_linker_names();
  nx::NameId module_name(std::string_view name, Linkage linkage);
  void declare_roots();
  void declare_kernel(InstanceId id);
  void declare_stages();
  bool is_for_gpu() const { return module_.target.arch == Arch::Gpu; }
  void note_allocator(const Instance& instance, FuncId id);
  FuncId function(InstanceId id);
  GlobalId variable(VariableId id);
  GlobalId data(ConstantId id);
  GlobalId source_files();
  GlobalId add_global(const Global& global, ConstantId contents);
  void count_data(const Global& global, u64 size);
  void fill_global(GlobalId global, ConstantId contents);

  void scan_body(FuncId id);
  void scan_node(const Instance& instance, NodeId node);
  void scan_builtin(Builtin builtin);
  void scan_print(const Format& format);
  void scan_place(const Instance& instance, NodeId node);
  void scan_constant(ConstantId id);
  void name_function(InstanceId instance, u32 references);
  void name_global(GlobalId global);

  LoweredProgram& lowered_;
  const Program& program_;
  const SourceMap& sources_;
  Module& module_;
  DescribedTypes described_;
  std::unordered_map<std::string_view, Symbol> symbols_;
  std::vector<std::pair<GlobalId, ConstantId>> unfilled_;
  u64 data_size_ = 0;
  FuncId scanned_;
  NodeId scanned_node_;
  Pool<FuncId, FuncId> function_named_by_;
  Pool<GlobalId, FuncId> global_named_by_;
};

Declarer::Declarer(LoweredProgram& lowered, const SourceMap& sources)
    : lowered_(lowered),
      program_(lowered.program),
      sources_(sources),
      module_(lowered.module),
      described_(program_, module_) {
  lowered.functions.resize(program_.instances.size());
  lowered.variables.resize(program_.variables.size());
  lowered.constant_data.resize(program_.constants.pool.size());
  symbols_.reserve(program_.instances.size() + program_.variables.size());
}

void Declarer::run() {
  for (const FileId file : sources_.ids()) module_.files.add(sources_[file].path());
  if (is_for_gpu()) {
    for (const InstanceId kernel : program_.kernels) declare_kernel(kernel);
    if (program_.target.arch == Arch::Gpu) declare_stages();
  } else {
    reserve_linker_names();
    declare_roots();
  }
  for (FuncId next(0); next.index < module_.functions.size() || !unfilled_.empty();) {
    if (unfilled_.empty()) {
      scan_body(next);
      ++next.index;
    } else {
      const auto [global, contents] = unfilled_.back();
      unfilled_.pop_back();
      fill_global(global, contents);
    }
  }
}

// A definition wins over the declarations of its name.
void Declarer::reserve_linker_names() {
  for (const InstanceId id : program_.instances.ids()) {
    const Instance& instance = program_.instances[id];
    if (instance.linkage == Linkage::Internal) continue;
    Symbol& symbol = symbols_[instance.name];
    if (!symbol.instance || instance.linkage == Linkage::Export) symbol.instance = id;
  }
  for (const VariableId id : program_.variables.ids()) {
    const Variable& variable = program_.variables[id];
    if (variable.linkage == Linkage::Internal) continue;
    Symbol& symbol = symbols_[variable.name];
    if (!symbol.variable || variable.linkage == Linkage::Export) symbol.variable = id;
  }
}

nx::NameId Declarer::module_name(std::string_view name, Linkage linkage) {
  const auto [symbol, is_new] = symbols_.try_emplace(name);
  if (is_new || linkage != Linkage::Internal) return module_.add_name(std::string(name));
  return module_.add_name(fmt::format("{}.{}", name, symbol->second.next_suffix++));
}

void Declarer::declare_roots() {
  for (const InstanceId id : program_.instances.ids()) {
    const Instance& instance = program_.instances[id];
    const bool is_in_first_file = !program_.main && instance.block && instance.tree->file->id() == program_.root_file &&
                                  !instance.is_for_gpu && !instance.is_gpu_only &&
                                  instance.tree->kind(instance.node) == NodeKind::Function;
    if (instance.linkage == Linkage::Export || is_in_first_file || id == program_.main) function(id);
  }
  for (const VariableId id : program_.variables.ids()) {
    if (program_.variables[id].linkage == Linkage::Export) variable(id);
  }
  for (size_t i = 0; i < program_.runtime_functions.size(); ++i) {
    const auto* name = std::find(std::begin(kRoutineNames), std::end(kRoutineNames), kRuntimeFunctionNames[i]);
    if (!program_.runtime_functions[i] || name == std::end(kRoutineNames)) continue;
    const FuncId routine = function(program_.runtime_functions[i]);
    module_.routines[static_cast<size_t>(name - std::begin(kRoutineNames))] = routine;
    module_.functions[routine].reference_count += kManyReferences;
  }
}

// The allocator is no root, since most programs do without it.
void Declarer::note_allocator(const Instance& instance, FuncId id) {
  for (const Routine routine : {Routine::Allocate, Routine::Free}) {
    const size_t number = static_cast<size_t>(routine);
    if (instance.name == kRoutineNames[number] && instance.tree->file->path() == "std/runtime/heap.nx")
      module_.routines[number] = id;
  }
}

void Declarer::declare_kernel(InstanceId id) {
  const Instance& instance = program_.instances[id];
  const StageFunction* stage = instance.stage ? &program_.stage_functions[instance.stage] : nullptr;
  const SourceTypeId arguments = stage != nullptr ? stage->arguments : instance.type;
  const ArgumentBlock block = argument_block(program_.types, arguments);
  Kernel kernel{.function = function(id), .argument_bytes = block.size};
  if (stage != nullptr) {
    kernel.interface = stage->interface;
  } else {
    kernel.threads = instance.threads;
  }
  module_.functions[kernel.function].signature = lowered_.conventions.add_kernel(arguments);
  module_.functions[kernel.function].linkage = Linkage::Export;
  module_.functions[kernel.function].reference_count = kManyReferences;
  const std::span<const NodeId> names = instance.tree->function_parts(instance.node).parameters;
  for (size_t i = 0; i < names.size(); ++i) {
    if (stage != nullptr && stage->parameters[i].role != StageRole::Argument) continue;
    const Field& field = block.fields[kernel.params.size()];
    const SourceType& type = program_.types[field.type];
    const bool is_slice = type.kind == SourceTypeKind::Slice;
    kernel.params.push_back({.name = module_.add_name(std::string(instance.tree->text(names[i]))),
                             .source_type = described_.describe(field.type),
                             .offset = field.offset,
                             .is_slice = is_slice,
                             .is_written = is_slice && !type.is_const,
                             .element_size = is_slice ? program_.types[type.element].size : 0});
  }
  module_.kernels.add(std::move(kernel));
}

// Nothing launches a stage, so only a module that is itself the output has them.
void Declarer::declare_stages() {
  for (const InstanceId id : program_.instances.ids()) {
    const Instance& instance = program_.instances[id];
    if (instance.stage && instance.tree->file->id() == program_.root_file) declare_kernel(id);
  }
}

FuncId Declarer::function(InstanceId id) {
  if (lowered_.functions[id]) return lowered_.functions[id];
  const Instance& instance = program_.instances[id];
  const SignatureId signature = lowered_.conventions.add(instance.type, abi_of(instance));
  if (instance.linkage == Linkage::Extern && symbols_[instance.name].instance != id) {
    return lowered_.functions[id] = function(symbols_[instance.name].instance);
  }
  note_allocator(instance, module_.functions.next_id());
  lowered_.instances.add(id);
  if (lowered_.shows_variables) {
    lowered_.variable_types.resize(program_.types.pool.size());
    for (const Local& local : instance.body.locals)
      lowered_.variable_types[local.type] = described_.describe(local.type);
  }
  function_named_by_.add();
  return lowered_.functions[id] = module_.functions.add(Function{
             .name = module_name(instance.name, instance.linkage),
             .signature = signature,
             .source_type = described_.describe(instance.type),
             .location = instance.tree->file->locate(instance.tree->offset(instance.node)),
             .features = instance.features,
             .reference_count =
                 instance.linkage == Linkage::Internal && abi_of(instance) == Abi::Internal ? 0 : kManyReferences,
             .section = instance.section.empty() ? nx::NameId() : module_.add_name(instance.section),
             .linkage = instance.linkage,
             .inlining = instance.inlining,
             .is_address_taken = !is_for_gpu() && (instance.is_address_taken || instance.is_tail_called),
             .is_interrupt = instance.is_interrupt,
         });
}

GlobalId Declarer::variable(VariableId id) {
  if (lowered_.variables[id]) return lowered_.variables[id];
  const Variable& declared = program_.variables[id];
  if (declared.linkage == Linkage::Extern && symbols_[declared.name].variable != id) {
    return lowered_.variables[id] = variable(symbols_[declared.name].variable);
  }
  const Global global{.name = module_name(declared.name, declared.linkage),
                      .source_type = described_.describe(declared.type),
                      .location = sources_[declared.span.file].locate(declared.span.begin),
                      .size = program_.types[declared.type].size,
                      .alignment = declared.alignment,
                      .linkage = declared.linkage,
                      .space = declared.is_shared ? AddressSpace::Shared : AddressSpace::Generic};
  return lowered_.variables[id] = add_global(global, declared.initializer);
}

GlobalId Declarer::data(ConstantId id) {
  if (lowered_.constant_data[id]) return lowered_.constant_data[id];
  const Constant& constant = program_.constants[id];
  const SourceType& type = program_.types[constant.type];
  const Global global{.name = module_.add_name(fmt::format("const.{}", module_.globals.size())),
                      .size = type.size + (constant.kind == ConstantKind::Text ? 1 : 0),
                      .alignment = type.alignment,
                      .space = is_for_gpu() ? AddressSpace::Constant : AddressSpace::Generic,
                      .is_constant = true};
  return lowered_.constant_data[id] = add_global(global, id);
}

GlobalId Declarer::add_global(const Global& global, ConstantId contents) {
  const GlobalId id = module_.globals.add(global);
  global_named_by_.add();
  if (contents && !program_.constants[contents].is_zero) unfilled_.emplace_back(id, contents);
  // A shader spells out the zeros of a constant too.
  if (contents && (is_for_gpu() || !program_.constants[contents].is_zero))
    count_data(global, program_.types[program_.constants[contents].type].size);
  return id;
}

void Declarer::count_data(const Global& global, u64 size) {
  data_size_ += size;
  if (size <= kLargestDataMiB << 20 && data_size_ <= kMostDataMiB << 20) return;
  Location location = global.location;
  if (!location.file && scanned_) {
    const SyntaxTree& tree = *program_.instances[lowered_.instances[scanned_]].tree;
    location = tree.file->locate(tree.offset(scanned_node_));
  }
  throw LimitPassed(location,
                    size > kLargestDataMiB << 20
                        ? fmt::format("this is more than {} MiB of data", kLargestDataMiB)
                        : fmt::format("with this, the program has more than {} MiB of data", kMostDataMiB),
                    "let a global start as zeros, or use `alloc`, and fill it when the program runs");
}

void Declarer::fill_global(GlobalId global, ConstantId contents) {
  ConstantImage image = constant_image(program_.types, program_.constants, contents);
  while (!image.bytes.empty() && image.bytes.back() == 0) image.bytes.pop_back();
  std::sort(image.pointers.begin(), image.pointers.end(),
            [](const ConstantPointer& a, const ConstantPointer& b) { return a.offset < b.offset; });
  std::vector<DataAddress> addresses;
  for (const ConstantPointer& pointer : image.pointers) {
    if (pointer.function && is_for_gpu()) continue;
    addresses.push_back({.offset = pointer.offset,
                         .function = pointer.function ? function(pointer.function) : FuncId(),
                         .global = pointer.data ? data(pointer.data) : GlobalId(),
                         .addend = pointer.addend});
  }
  module_.globals[global].bytes = append_range<u8>(module_.data, image.bytes);
  module_.globals[global].addresses = append_range<DataAddress>(module_.data_addresses, addresses);
}

// The slices come first, and then the text that they point to.
GlobalId Declarer::source_files() {
  if (lowered_.source_files) return lowered_.source_files;
  const GlobalId id = add_global({.name = module_.add_name("const.files"), .alignment = 8, .is_constant = true}, {});
  std::vector<u8> bytes(size_t{kSliceBytes} * module_.files.size());
  std::vector<DataAddress> addresses;
  for (const FileId file : module_.files.ids()) {
    const std::string& path = module_.files[file];
    const u32 offset = kSliceBytes * file.index;
    addresses.push_back({.offset = offset, .global = id, .addend = static_cast<i64>(bytes.size())});
    for (u32 i = 0; i < 8; ++i) bytes[offset + kSliceLenOffset + i] = static_cast<u8>(u64{path.size()} >> (8 * i));
    bytes.insert(bytes.end(), path.begin(), path.end());
  }
  Global& global = module_.globals[id];
  global.size = static_cast<u32>(bytes.size());
  global.bytes = append_range<u8>(module_.data, bytes);
  global.addresses = append_range<DataAddress>(module_.data_addresses, addresses);
  return lowered_.source_files = id;
}

void Declarer::scan_body(FuncId id) {
  const Instance& instance = program_.instances[lowered_.instances[id]];
  if (!instance.block) return;
  scanned_ = id;
  const u32 first_function = static_cast<u32>(module_.function_refs.size());
  const u32 first_global = static_cast<u32>(module_.global_refs.size());
  // From the root down, so that what lies below a constant can be skipped.
  const IdRange<NodeId> nodes = instance.tree->subtree(instance.block);
  for (NodeId node(nodes.last); node.index-- > nodes.first;) {
    scanned_node_ = node;
    scan_node(instance, node);
    if (instance.body[node].meaning == Meaning::Constant && !instance.tree->children(node).empty()) {
      node.index = instance.tree->subtree(node).first;
    }
  }
  module_.functions[id].functions = {first_function, static_cast<u32>(module_.function_refs.size()) - first_function};
  module_.functions[id].globals = {first_global, static_cast<u32>(module_.global_refs.size()) - first_global};
}

void Declarer::scan_node(const Instance& instance, NodeId node) {
  const SyntaxTree& tree = *instance.tree;
  const NodeFacts& facts = instance.body[node];
  if (facts.conversion == Conversion::ArrayToSlice || facts.conversion == Conversion::AddressOf ||
      facts.conversion == Conversion::InPlace) {
    scan_place(instance, node);
  }
  switch (facts.meaning) {
    case Meaning::Constant: scan_constant(facts.constant()); break;
    case Meaning::Global: name_global(variable(facts.variable())); break;
    case Meaning::CallFunction:
    case Meaning::CallMethod: name_function(facts.instance(), 1); break;
    case Meaning::CallPointer: lowered_.conventions.add(instance.body[tree.child(node, 0)].converted, Abi::C); break;
    case Meaning::Builtin: scan_builtin(facts.builtin()); break;
    case Meaning::TextPattern: scan_constant(facts.constant()); [[fallthrough]];
    case Meaning::TextEquality: name_function(program_.runtime(RuntimeFunction::TextEqual), 1); break;
    case Meaning::Launch: name_function(program_.runtime(RuntimeFunction::LaunchKernel), 1); break;
    case Meaning::Print: scan_print(program_.formats[facts.format()]); break;
    case Meaning::None: {
      const Node& syntax = tree[node];
      const bool is_address = syntax.kind == NodeKind::Unary && syntax.op == TokenKind::Ampersand;
      if (is_address || syntax.kind == NodeKind::Index || syntax.kind == NodeKind::Slice) {
        scan_place(instance, tree.child(node, 0));
      }
      break;
    }
    default: break;
  }
}

void Declarer::scan_builtin(Builtin builtin) {
  if (builtin == Builtin::CpuHas) name_function(program_.runtime(RuntimeFunction::CpuProbe), 1);
  if (builtin == Builtin::ProgramMain && program_.main) name_function(program_.main, 1);
  if (builtin == Builtin::SourceFiles) name_global(source_files());
}

void Declarer::scan_print(const Format& format) {
  for (const RuntimeFunction function : format.functions) name_function(program_.runtime(function), 1);
  if (format.append) scan_constant(format.append);
  for (const FormatPiece& piece : format.pieces) {
    if (piece.text) scan_constant(piece.text);
  }
}

// A constant that is used in place needs its data, whatever its size. A slice's or pointer's elements are elsewhere.
void Declarer::scan_place(const Instance& instance, NodeId node) {
  while (instance.body[node].meaning == Meaning::Field ||
         (instance.body[node].meaning == Meaning::None && instance.tree->kind(node) == NodeKind::Paren)) {
    node = instance.tree->child(node, 0);
  }
  const NodeFacts& facts = instance.body[node];
  if (facts.meaning != Meaning::Constant) return;
  const SourceTypeKind kind = program_.types.kind(facts.type);
  if (kind != SourceTypeKind::Slice && kind != SourceTypeKind::Pointer) name_global(data(facts.constant()));
}

void Declarer::scan_constant(ConstantId id) {
  const Constant& constant = program_.constants[id];
  if (constant.kind == ConstantKind::Bits || constant.is_zero) return;
  if (!lowered_.shapes.is_split(constant.type)) {
    const bool is_filled =
        constant.kind == ConstantKind::Repeat && program_.types[constant.type].size > kLargestRepeatedData;
    return is_filled ? scan_constant(constant.target()) : name_global(data(id));
  }
  if (constant.kind == ConstantKind::Function && !is_for_gpu()) name_function(constant.function(), kManyReferences);
  if (constant.kind == ConstantKind::Address || constant.kind == ConstantKind::Slice) {
    name_global(data(constant.target()));
  }
  if (constant.kind == ConstantKind::Parts || constant.kind == ConstantKind::Variant) {
    for (const ConstantId part : program_.constants.parts(id)) scan_constant(part);
  }
}

void Declarer::name_function(InstanceId instance, u32 references) {
  const FuncId id = function(instance);
  u32& count = module_.functions[id].reference_count;
  if (count < kManyReferences) count += references;
  if (std::exchange(function_named_by_[id], scanned_) != scanned_) module_.function_refs.push_back(id);
}

void Declarer::name_global(GlobalId global) {
  if (std::exchange(global_named_by_[global], scanned_) != scanned_) module_.global_refs.push_back(global);
}

}  // namespace

void declare_program(LoweredProgram& lowered, const SourceMap& sources) { Declarer(lowered, sources).run(); }

}  // namespace nx::front::lowering
