#include "ir/text/parser.h"

#include <bit>

#include "ir/op_info.h"
#include "ir/text/spelling.h"

namespace nx::text {
namespace {

constexpr u32 kLargestAlignment = 1 << 30;

template <typename IdType>
IdType find_symbol(Reader& in, TokenKind kind, std::string_view what,
                   const std::unordered_map<std::string, IdType>& known) {
  const Token name = in.expect(kind, fmt::format("the name of a {}", what));
  const auto found = known.find(name.text);
  if (found != known.end()) return found->second;
  in.fail(name.span, messages::kIrUnknown, what, name.text);
  return {};
}

TypeId passed_type(Reader& in, const Target& target) {
  const Span span = in.peek().span;
  const TypeId type = in.type();
  if (is_vector(type) && size_of(type) > vector_register_bytes(target)) {
    in.fail(span, messages::kIrInvalid, "a vector that is passed or returned must fit one of the target's registers");
  }
  return type;
}

Param parse_param(Parser& parser) {
  Reader& in = parser.in;
  const Span span = in.peek().span;
  Param param{passed_type(in, parser.module.target)};
  param.passing = in.optional_word<Passing>(kPassingWords);
  if (param.passing == Passing::Value) return param;
  if (param.type != kPtr) in.fail(span, messages::kIrInvalid, "only a pointer can stand for memory");
  if (!in.accept_attribute("size")) in.fail_expecting("`size=`");
  param.size = static_cast<u32>(in.number(0, INT32_MAX));
  param.alignment = parser.alignment();
  return param;
}

}  // namespace

Parser::Parser(const SourceFile& file, Diagnostics& diagnostics, Module& module)
    : in(file, diagnostics), module(module) {
  for (const Op op : all_ops()) opcodes.emplace(op_info(op).mnemonic, op);
}

FuncId Parser::function_name() { return find_symbol(in, TokenKind::Function, "function", functions); }
GlobalId Parser::global_name() { return find_symbol(in, TokenKind::Global, "global", globals); }

Definition Parser::definition() {
  Definition result{in.expect(TokenKind::Value, "the name of a value")};
  result.space = in.optional_word<AddressSpace>(kSpaceWords);
  in.expect(":");
  return result;
}

SignatureId Parser::signature(std::vector<Definition>* names) {
  Signature result;
  in.expect("(");
  while (!in.at(")") && !in.at_end() && !result.is_variadic) {
    if (!result.params.empty()) in.expect(",");
    result.is_variadic = in.accept("...");
    if (result.is_variadic) break;
    if (names != nullptr && in.peek().kind == TokenKind::Value) names->push_back(definition());
    result.params.push_back(parse_param(*this));
  }
  in.expect(")");
  for (bool more = in.accept("->"); more; more = result.results.size() < kMostResults && in.accept(",")) {
    result.results.push_back(passed_type(in, module.target));
  }
  const auto [entry, is_new] = signatures.try_emplace(signature_text(result), module.signatures.next_id());
  if (is_new) module.signatures.add(std::move(result));
  return entry->second;
}

Location Parser::location() {
  if (!in.accept("at")) return {};
  Location result{FileId(in.index_below(module.files.size(), "file"))};
  in.expect(":");
  result.line = in.count();
  in.expect(":");
  result.column = in.count();
  return result;
}

u32 Parser::alignment() {
  if (!in.accept_attribute("align")) return 1;
  const Span span = in.peek().span;
  const auto value = static_cast<u32>(in.number(1, kLargestAlignment));
  if (!std::has_single_bit(value)) in.fail(span, messages::kIrInvalid, "an alignment must be a power of two");
  return value;
}

}  // namespace nx::text
