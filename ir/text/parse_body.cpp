// ir/text/parse_body.cpp: reads one function's blocks. A block may be named before its label; a value may not be named
// before its definition.
#include <algorithm>

#include "ir/eval/eval.h"
#include "ir/op_info.h"
#include "ir/text/module_rules.h"
#include "ir/text/parser.h"
#include "ir/text/spelling.h"
#include "ir/trap.h"
#include "ir/verify.h"
#include "support/nearest_name.h"

namespace nx::text {
namespace {

// The source name in `%name` or `%name.12`.
std::string_view source_name(std::string_view text) {
  const size_t last = text.find_last_not_of("0123456789");
  if (last == std::string_view::npos) return {};
  return text[last] == '.' ? text.substr(0, last) : text;
}

class BodyParser {
 public:
  BodyParser(Parser& parser, Body& body) : parser_(parser), in_(parser.in), module_(parser.module), body_(body) {}

  void run(FuncId function, std::span<const Definition> params) {
    const Span start = in_.peek().span;
    body_.reset(function);
    for (size_t i = 0; i < params.size(); ++i) {
      define(params[i], body_.add_param(kEntryBlock, module_.signature_of(function).params[i].type));
    }
    while (in_.accept("site")) parse_site();
    collect_labels();
    if (!at_label()) in_.fail_expecting("the first block's label, such as `b0:`");
    while (!in_.at("}") && !in_.at_end()) {
      at_label() ? parse_label() : parse_instruction();
      in_.end_line();
    }
    if (in_.has_failed()) return;
    Arena scratch;
    if (const std::optional<Flaw> flaw = find_flaw(module_, body_, scratch)) {
      const Span span = flaw->instr ? instr_spans_[flaw->instr] : flaw->block ? block_spans_[flaw->block] : start;
      in_.fail(span, messages::kIrInvalid, flaw->text);
    }
    if (!in_.has_failed() && module_.target.arch == Arch::Gpu) check_for_gpu();
  }

 private:
  void check_for_gpu() {
    for (const InstrId id : body_.instr_ids()) {
      const std::string flaw = gpu_instruction_flaw(module_, body_, id);
      if (!flaw.empty()) in_.fail(instr_spans_[id], messages::kIrInvalid, flaw);
    }
  }

  void parse_site() {
    const u32 next = body_.inline_site_ids().size();
    in_.number(next, next);
    InlineSite site{parser_.function_name()};
    site.location = parser_.location();
    site.parent = parse_site_reference();
    body_.add_inline_site(site);
    in_.end_line();
  }

  InlineSiteId parse_site_reference() {
    return in_.accept("in") ? InlineSiteId(in_.index_below(body_.inline_site_ids().size(), "site")) : InlineSiteId{};
  }

  // A label is any word that starts a line with `(`, `:`, `cold` or `merge` after it.
  void collect_labels() {
    const u32 start = in_.peek().span.begin;
    for (; !in_.at("}") && !in_.at_end(); in_.skip_line()) {
      const Token first = in_.take();
      if (first.kind != TokenKind::Word || !(in_.at("(") || in_.at(":") || in_.at("cold") || in_.at("merge"))) continue;
      const BlockId block = blocks_.empty() ? kEntryBlock : body_.add_block();
      if (!blocks_.emplace(first.text, block).second) in_.fail(first.span, messages::kIrDefinedTwice, first.text);
      block_spans_.add(first.span);
    }
    in_.move_to(start);
  }

  bool at_label() const {
    const BlockId next(block_ ? block_.index + 1 : 0);
    return next.index < block_spans_.size() && !in_.at_end() && block_spans_[next].begin == in_.peek().span.begin;
  }

  BlockId block_name() {
    const Token name = in_.expect(TokenKind::Word, "a block's label");
    const auto found = blocks_.find(name.text);
    if (found != blocks_.end()) return found->second;
    in_.fail(name.span, messages::kIrUnknown, "block", name.text);
    return kEntryBlock;
  }

  // `item`, repeated with commas, up to and with `close`.
  template <typename Item>
  void parse_list(std::string_view close, Item item) {
    for (bool more = !in_.at(close); more; more = in_.accept(",")) item();
    in_.expect(close);
  }

  void parse_label() {
    block_ = block_name();
    if (in_.accept("(")) {
      parse_list(")", [&] {
        const Definition definition = parser_.definition();
        define(definition, body_.add_param(block_, in_.type()));
      });
    }
    body_[block_].is_cold = in_.accept("cold");
    body_[block_].is_remainder = in_.accept("remainder");
    if (in_.accept_attribute("merge")) body_[block_].merge = block_name();
    in_.expect(":");
  }

  void define(const Definition& definition, ValueId value) {
    const Token& name = definition.name;
    if (!values_.emplace(name.text, value).second) in_.fail(name.span, messages::kIrDefinedTwice, '%' + name.text);
    const std::string_view kept = source_name(name.text);
    if (!kept.empty()) body_[value].name = module_.add_name(std::string(kept));
    body_[value].space = definition.space;
  }

  ValueId value_name() {
    const Token name = in_.take();
    const auto found = values_.find(name.text);
    if (found != values_.end()) return found->second;
    in_.fail(name.span, messages::kIrUnknown, "value", '%' + name.text).with_fix("define it on an earlier line");
    return {};
  }

  ValueId parse_vector(TypeId type) {
    Datum vector{type};
    u32 lane = 0;
    in_.expect("[");
    do {
      set_lane(vector, lane++, in_.scalar_bits(lane_type(type)));
    } while (lane < lane_count(type) && in_.accept(","));
    in_.expect("]");
    for (; lane < lane_count(type); ++lane) set_lane(vector, lane, lane_of(vector, lane - 1));
    std::array<u8, kLargestVectorBytes> bytes{};
    store_datum(bytes.data(), vector);
    return body_.vector_constant(type, bytes);
  }

  ValueId parse_operand() {
    if (in_.peek().kind == TokenKind::Value) return value_name();
    if (in_.peek().kind == TokenKind::Function) return body_.address_of(parser_.function_name());
    if (in_.peek().kind == TokenKind::Global) return body_.address_of(parser_.global_name());
    if (in_.accept("true")) return body_.constant(kBool, 1);
    if (in_.accept("false")) return body_.constant(kBool, 0);
    if (in_.accept("null")) return body_.constant(kPtr, 0);
    const TypeId type = in_.accept_type().value_or(kI64);
    return is_vector(type) ? parse_vector(type) : body_.constant(type, in_.scalar_bits(type));
  }

  void add_operand() { operands_.push_back(parse_operand()); }
  void add_arguments() {
    in_.expect("(");
    parse_list(")", [&] { add_operand(); });
  }
  void add_successor() { body_.add_edge(block_, block_name()); }

  void parse_switch_targets() {
    std::vector<SwitchCase> cases;
    for (u32 position = 0; in_.accept(","); ++position) {
      add_successor();
      if (!in_.accept("[")) continue;
      parse_list("]", [&] {
        const i64 low = in_.signed_number();
        cases.push_back({low, in_.accept("to") ? in_.signed_number() : low, position});
      });
    }
    std::stable_sort(cases.begin(), cases.end(),
                     [](const SwitchCase& a, const SwitchCase& b) { return a.low < b.low; });
    for (const SwitchCase& item : cases) body_.add_case(block_, item);
  }

  void parse_plain_arguments(InstrSpec& spec) {
    const AttributeNames names = attribute_names(spec.op);
    const bool has_operands =
        !in_.at_line_end() && !in_.at("at") && !in_.at("in") && !in_.at(names.imm) && !in_.at(names.aux);
    for (bool more = has_operands; more; more = in_.accept(",")) add_operand();
    if (in_.accept_attribute(names.imm)) spec.imm = in_.signed_number();
    if (!in_.accept_attribute(names.aux)) return;
    spec.aux =
        has_effect(spec.op, effects::kTraps) ? in_.expect_one_of(kTrapReasonNames, "a trap's reason") : in_.count();
  }

  void parse_arguments(InstrSpec& spec) {
    switch (spec.op) {
      case Op::Call: spec.aux = parser_.function_name().index; return add_arguments();
      case Op::CallIndirect:
      case Op::TailCall:
        add_operand();
        add_arguments();
        if (spec.op == Op::CallIndirect) in_.expect("as");
        spec.aux =
            (spec.op == Op::CallIndirect ? parser_.signature() : module_.functions[body_.function()].signature).index;
        return;
      case Op::Br:
        add_successor();
        if (in_.at("(")) add_arguments();
        return;
      case Op::BrCond:
        add_operand();
        while (in_.accept(",")) add_successor();
        return;
      case Op::Switch: add_operand(); return parse_switch_targets();
      default: return parse_plain_arguments(spec);
    }
  }

  Op parse_opcode() {
    const Token word = in_.expect(TokenKind::Word, "an opcode");
    instr_spans_.add(word.span);
    const auto found = parser_.opcodes.find(word.text);
    if (found != parser_.opcodes.end()) return found->second;
    NearestName nearest(word.text);
    for (const Op op : all_ops()) nearest.consider(op_info(op).mnemonic);
    in_.fail(word.span, messages::kIrUnknown, "opcode", word.text)
        .with_fix(nearest.best().empty() ? "`nxc ops` lists the opcodes" : fmt::format("write `{}`", nearest.best()));
    return Op::None;
  }

  void parse_instruction() {
    std::vector<Definition> results;
    std::vector<TypeId> types;
    if (in_.peek().kind == TokenKind::Value) {
      do {
        results.push_back(parser_.definition());
        types.push_back(in_.type());
      } while (types.size() < kMostResults && in_.accept(","));
      in_.expect("=");
    }
    InstrSpec spec{parse_opcode()};
    operands_.clear();
    parse_arguments(spec);
    if (in_.has_failed()) return;
    spec.operands = operands_;
    const InstrId id = body_.insert(spec, block_);
    body_.add_results(id, types);
    for (u32 i = 0; i < results.size(); ++i) define(results[i], body_.results(id)[i]);
    body_[id].location = parser_.location();
    body_[id].inline_site = parse_site_reference();
  }

  Parser& parser_;
  Reader& in_;
  Module& module_;
  Body& body_;
  BlockId block_;
  std::unordered_map<std::string, BlockId> blocks_;
  std::unordered_map<std::string, ValueId> values_;
  Pool<BlockId, Span> block_spans_;
  Pool<InstrId, Span> instr_spans_;
  std::vector<ValueId> operands_;
};

}  // namespace

void parse_body(Parser& parser, FuncId function, std::span<const Definition> params, Body& body) {
  BodyParser(parser, body).run(function, params);
}

}  // namespace nx::text
