// ir/text/parse_module.cpp: reads text IR in three rounds, so that anything may be named before it is declared: the
// names, then the declarations, then the bodies.
#include <algorithm>

#include "ir/stored_bodies.h"
#include "ir/target/board.h"
#include "ir/text/module_rules.h"
#include "ir/text/parser.h"
#include "ir/text/spelling.h"
#include "ir/text/text.h"

namespace nx::text {
namespace {

// What a use that is no call adds to a function's `reference_count`.
constexpr u32 kManyReferences = 1000;

struct ParsedModule : BodyProvider {
  const Module& module() const override { return parsed; }
  std::unique_ptr<BodyLoader> make_loader() const override { return std::make_unique<StoredBodyLoader>(bodies); }

  Module parsed{Target{}};
  Pool<FuncId, Body> bodies;
};

Signature routine_signature(Routine routine) {
  switch (routine) {
    case Routine::Start: return {{{kPtr}, {kPtr}}};
    case Routine::Trap: return {{{kI64}}};
    case Routine::TrapWithText: return {{{kI64}, {kPtr}, {kI64}}};
    case Routine::MemoryCopy: return {{{kPtr}, {kPtr}, {kI64}}};
    case Routine::MemoryFill: return {{{kPtr}, {kI8}, {kI64}}};
    case Routine::FmaF32: return {{{kF32}, {kF32}, {kF32}}, {kF32}};
    case Routine::Fault: return {};
    case Routine::Launch: return {{{kPtr}}, {}};
    case Routine::Allocate: return {{{kI64}, {kI64}}, {kPtr}};
    case Routine::Free: return {{{kPtr}, {kI64}, {kI64}}};
    case Routine::FmaF64: break;
  }
  return {{{kF64}, {kF64}, {kF64}}, {kF64}};
}

template <typename IdType>
Range append_each_once(std::vector<IdType>& all, std::vector<IdType> added) {
  std::sort(added.begin(), added.end());
  added.erase(std::unique(added.begin(), added.end()), added.end());
  return append_range<IdType>(all, added);
}

void note_address_taken(Function& function) {
  if (!std::exchange(function.is_address_taken, true)) function.reference_count += kManyReferences;
}

void record_references(Module& module, const Body& body) {
  std::vector<FuncId> functions;
  std::vector<GlobalId> globals;
  for (const InstrId id : body.instr_ids()) {
    if (body[id].op == Op::Call) ++module.functions[functions.emplace_back(body[id].aux)].reference_count;
  }
  for (const ValueId id : body.value_ids()) {
    if (body[id].kind == ValueKind::Global) globals.emplace_back(body[id].bits);
    if (body[id].kind == ValueKind::FuncAddr)
      note_address_taken(module.functions[functions.emplace_back(body[id].bits)]);
  }
  module.functions[body.function()].functions = append_each_once(module.function_refs, std::move(functions));
  module.functions[body.function()].globals = append_each_once(module.global_refs, std::move(globals));
}

class ModuleParser {
 public:
  ModuleParser(const SourceFile& file, Diagnostics& diagnostics, ParsedModule& result)
      : parser_(file, diagnostics, result.parsed), in_(parser_.in), module_(result.parsed), bodies_(result.bodies) {}

  bool run() {
    parse_version();
    parse_target();
    const u32 start = in_.peek().span.begin;
    while (!in_.at_end()) collect_name();
    in_.move_to(start);
    while (!in_.at_end()) parse_declaration();
    if (!in_.has_failed()) check_routines();
    if (!in_.has_failed()) check_types_and_kernels();
    bodies_.resize(module_.functions.size());
    for (const PendingBody& pending : pending_) {
      if (in_.has_failed()) break;
      in_.move_to(pending.offset);
      parse_body(parser_, pending.function, pending.params, bodies_[pending.function]);
      if (!in_.has_failed()) record_references(module_, bodies_[pending.function]);
    }
    if (!in_.has_failed() && module_.target.arch == Arch::Gpu) refuse_recursion();
    return !in_.has_failed();
  }

 private:
  struct PendingBody {
    FuncId function;
    std::vector<Definition> params;
    u32 offset = 0;
  };

  void parse_version() {
    if (in_.at_line_end()) in_.end_line();
    if (!in_.accept("nxir")) {
      in_.fail(in_.peek().span, messages::kIrNoHeader, "it does not start with `nxir` and a version")
          .with_fix("`nxc build --emit ir` writes text IR");
    }
    const Span span = in_.peek().span;
    const auto version = static_cast<u64>(in_.number(1, UINT64_MAX));
    if (version > kTextIrVersion) {
      in_.fail(span, messages::kIrNewerVersion, version, kTextIrVersion)
          .with_fix("use a newer nxc, or make the file again from its source");
    }
    in_.end_line();
  }

  void parse_target() {
    in_.expect("target");
    // A GPU's module is the same for every language.
    if (in_.peek().kind == TokenKind::String && in_.peek().text == target_name(kGpuTarget)) {
      in_.expect(TokenKind::String, "a string");
      module_.target = kGpuTarget;
    } else {
      apply_string(apply_target_name, module_.target);
    }
    if (in_.accept_attribute("features")) apply_string(apply_features, module_.target);
    in_.end_line();
  }

  NameId section_name() {
    const Token token = in_.expect(TokenKind::String, "a string");
    if (!is_code_section_name(token.text))
      in_.fail(token.span, messages::kIrInvalid, "that is no name for a section of code");
    return module_.add_name(std::string(token.text));
  }

  void apply_string(std::string (*apply)(Target&, std::string_view), Target& target) {
    const Token token = in_.expect(TokenKind::String, "a string");
    const std::string problem = apply(target, token.text);
    if (!problem.empty()) in_.fail(token.span, messages::kIrInvalid, problem);
  }

  template <typename IdType, typename Record>
  void declare(TokenKind kind, Pool<IdType, Record>& records, std::unordered_map<std::string, IdType>& names) {
    const Token name =
        in_.expect(kind, kind == TokenKind::Function ? "a name that starts with `@`" : "a name that starts with `$`");
    if (!names.emplace(name.text, records.next_id()).second) in_.fail(name.span, messages::kIrDefinedTwice, name.text);
    records.add(Record{.name = module_.add_name(name.text)});
  }

  void collect_name() {
    if (in_.accept("func")) {
      function_spans_.add(in_.peek().span);
      declare(TokenKind::Function, module_.functions, parser_.functions);
    } else if (in_.accept("global")) {
      declare(TokenKind::Global, module_.globals, parser_.globals);
    } else if (in_.accept("file")) {
      in_.number(module_.files.size(), module_.files.size());
      module_.files.add(in_.expect(TokenKind::String, "a path").text);
    } else if (in_.accept("type")) {
      type_spans_.push_back(in_.peek().span);
      in_.number(module_.types.size(), module_.types.size());
      module_.types.add();
    }
    in_.skip_line();
  }

  void parse_declaration() {
    if (in_.accept("func")) return parse_function();
    if (in_.accept("global")) return parse_global();
    if (in_.accept("type")) return parse_type();
    if (in_.accept("kernel")) return parse_kernel();
    if (in_.accept("routine")) return parse_routine();
    if (in_.accept("file")) return in_.skip_line();
    in_.fail_expecting("`func`, `global`, `kernel`, `routine`, `type` or `file`");
  }

  TypeId type_attribute(std::string_view name) {
    return in_.accept_attribute(name) ? TypeId(in_.index_below(module_.types.size(), "type")) : TypeId{};
  }
  NameId name_attribute() {
    return in_.accept_attribute("name") ? module_.add_name(in_.expect(TokenKind::String, "a string").text) : NameId{};
  }
  u32 size_attribute() { return in_.accept_attribute("size") ? in_.count() : 0; }

  void parse_type() {
    Type& type = module_.types[TypeId(in_.count())];
    type.kind = static_cast<TypeKind>(in_.expect_one_of(kTypeKindWords, "a kind of type"));
    type.size = size_attribute();
    type.alignment = parser_.alignment();
    type.is_unsigned = in_.accept("unsigned");
    type.is_const = in_.accept("const");
    type.element = type_attribute("element");
    if (in_.accept_attribute("count")) type.count = in_.count();
    type.name = name_attribute();
    std::vector<StructField> fields;
    for (in_.end_line(); in_.accept("field"); in_.end_line()) {
      StructField& field = fields.emplace_back();
      field.value = in_.signed_number();
      field.type = type_attribute("type");
      field.name = name_attribute();
    }
    type.fields = append_range<StructField>(module_.fields, fields);
  }

  void parse_global() {
    const Span name = in_.peek().span;
    const GlobalId id = parser_.global_name();
    if (!id) return;
    Global& global = module_.globals[id];
    global.size = size_attribute();
    global.alignment = parser_.alignment();
    global.is_constant = in_.accept("const");
    global.linkage = in_.optional_word<Linkage>(kLinkageWords);
    global.space = in_.optional_word<AddressSpace>(kSpaceWords);
    global.source_type = type_attribute("type");
    global.location = parser_.location();

    std::vector<u8> bytes;
    for (in_.end_line(); in_.accept("data"); in_.end_line()) {
      const Token data = in_.expect(TokenKind::String, "a string");
      bytes.insert(bytes.end(), data.text.begin(), data.text.end());
      if (bytes.size() > global.size)
        in_.fail(data.span, messages::kIrInvalid, "there is more data than the global's size");
    }
    global.bytes = append_range<u8>(module_.data, bytes);
    std::vector<DataAddress> addresses;
    for (; in_.accept("address"); in_.end_line()) {
      addresses.push_back(parse_address(addresses.empty() ? 0 : u64{addresses.back().offset} + 8, global.size));
    }
    global.addresses = append_range<DataAddress>(module_.data_addresses, addresses);
    if (global.space == AddressSpace::Shared && !(bytes.empty() && addresses.empty()))
      in_.fail(name, messages::kIrInvalid, "shared memory starts as zeros, so it has no `data` or `address`");
  }

  DataAddress parse_address(u64 first_free, u32 size) {
    const Span span = in_.peek().span;
    DataAddress address{in_.count()};
    if (address.offset < first_free || u64{address.offset} + 8 > size) {
      in_.fail(span, messages::kIrInvalid, "an address must lie in its global, after the one before it");
    }
    if (in_.peek().kind == TokenKind::Function) {
      address.function = parser_.function_name();
      if (address.function) note_address_taken(module_.functions[address.function]);
    } else {
      address.global = parser_.global_name();
    }
    if (in_.accept_attribute("offset")) address.addend = in_.signed_number();
    return address;
  }

  void parse_kernel() {
    kernel_spans_.add(in_.peek().span);
    Kernel kernel{parser_.function_name()};
    for (u32& count : kernel.threads) count = static_cast<u32>(in_.number(1, kMostBlockThreads));
    if (in_.accept_attribute("size")) kernel.argument_bytes = static_cast<u32>(in_.number(0, kMostArgumentBytes));
    for (in_.end_line(); in_.accept("param"); in_.end_line()) {
      KernelParam& param = kernel.params.emplace_back();
      param.offset = static_cast<u32>(in_.number(0, kernel.argument_bytes));
      param.is_slice = in_.accept("slice");
      param.element_size = size_attribute();
      param.is_written = param.is_slice && !in_.accept("const");
      param.source_type = type_attribute("type");
      param.name = name_attribute();
      if (!param.name) param.name = module_.add_name(fmt::format("p{}", kernel.params.size() - 1));
    }
    if (in_.accept("stage")) parse_stage(kernel.interface);
    module_.kernels.add(std::move(kernel));
  }

  void parse_stage(StageInterface& interface) {
    constexpr std::string_view kResourceWords[] = {"texture", "sampler"};
    interface.stage =
        static_cast<Stage>(1 + in_.expect_one_of(std::span(kStageWords).subspan(1), "`vertex` or `fragment`"));
    interface.stride = size_attribute();
    for (in_.end_line(); in_.accept("input"); in_.end_line()) interface.inputs.push_back(parse_port());
    for (; in_.accept("output"); in_.end_line()) interface.outputs.push_back(parse_port());
    for (; in_.accept("resource"); in_.end_line()) {
      const bool is_sampler = in_.expect_one_of(kResourceWords, "`texture` or `sampler`") == 1;
      interface.resources.push_back({in_.expect(TokenKind::String, "a string").text, is_sampler});
    }
  }

  Port parse_port() {
    Port port{.offset = in_.count()};
    port.kind = static_cast<PortKind>(in_.expect_one_of(kPortKindWords, "`location` or a built-in"));
    port.lane = static_cast<PortLane>(in_.expect_one_of(kPortLaneWords, "`f32`, `i32` or `u32`"));
    port.count = static_cast<u32>(in_.number(1, kMostPortLanes));
    port.name = in_.expect(TokenKind::String, "a string").text;
    return port;
  }

  void parse_routine() {
    const u32 which = in_.expect_one_of(kRoutineNames, "the name of a routine");
    routine_spans_[which] = in_.peek().span;
    module_.routines[which] = parser_.function_name();
    in_.end_line();
  }

  void check_routines() {
    for (u32 i = 0; i < module_.routines.size(); ++i) {
      const FuncId id = module_.routines[i];
      const Signature wanted = routine_signature(static_cast<Routine>(i));
      if (!id || (module_.signature_of(id) == wanted && module_.functions[id].linkage != Linkage::Extern)) continue;
      in_.fail(routine_spans_[i], messages::kIrInvalid,
               "this routine needs a body, and the signature " + signature_text(wanted));
    }
  }

  void check_types_and_kernels() {
    if (const TypeId type = find_type_that_holds_itself(module_)) {
      in_.fail(type_spans_[type.index - kValueTypeCount], messages::kIrInvalid, "this type holds itself");
    }
    for (const KernelId id : module_.kernels.ids()) {
      const std::string flaw = kernel_flaw(module_, module_.kernels[id]);
      if (!flaw.empty()) in_.fail(kernel_spans_[id], messages::kIrInvalid, flaw);
    }
  }

  void refuse_recursion() {
    const FuncId id = find_recursive_function(module_);
    if (id) in_.fail(function_spans_[id], messages::kIrInvalid, "a function for a GPU cannot reach itself");
  }

  void parse_function() {
    const Span span = in_.peek().span;
    PendingBody pending{parser_.function_name()};
    if (!pending.function) return;
    Function& function = module_.functions[pending.function];
    function.signature = parser_.signature(&pending.params);
    function.linkage = in_.optional_word<Linkage>(kLinkageWords);
    function.inlining = in_.optional_word<Inlining>(kInliningWords);
    function.is_interrupt = in_.accept("interrupt");
    if (in_.accept_attribute("section")) function.section = section_name();
    Target target = module_.target;
    if (in_.accept_attribute("features")) apply_string(apply_features, target);
    function.features = target.features;
    function.features.add(module_.target.features);
    function.source_type = type_attribute("type");
    function.location = parser_.location();
    if (function.linkage == Linkage::Extern) return in_.end_line();

    const Signature& signature = module_.signatures[function.signature];
    if (pending.params.size() != signature.params.size() || signature.is_variadic) {
      in_.fail(span, messages::kIrInvalid, "a function with a body must name each of its parameters");
    }
    in_.expect("{");
    in_.end_line();
    pending.offset = in_.peek().span.begin;
    pending_.push_back(std::move(pending));
    while (!in_.at("}") && !in_.at("func") && !in_.at_end()) in_.skip_line();
    in_.expect("}");
    in_.end_line();
  }

  Parser parser_;
  Reader& in_;
  Module& module_;
  Pool<FuncId, Body>& bodies_;
  std::vector<PendingBody> pending_;
  std::array<Span, std::size(kRoutineNames)> routine_spans_;
  std::vector<Span> type_spans_;  // of the source types
  Pool<FuncId, Span> function_spans_;
  Pool<KernelId, Span> kernel_spans_;
};

}  // namespace
}  // namespace nx::text

namespace nx {

std::unique_ptr<BodyProvider> parse_ir(const SourceFile& file, Diagnostics& diagnostics) {
  auto result = std::make_unique<text::ParsedModule>();
  if (!text::ModuleParser(file, diagnostics, *result).run()) return nullptr;
  return result;
}

}  // namespace nx
