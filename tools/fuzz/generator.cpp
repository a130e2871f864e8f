// tools/fuzz/generator.cpp: a program's globals and functions. A function calls only those before it, and itself.
#include "tools/fuzz/generator.h"

#include "tools/fuzz/writer.h"

namespace nx::fuzz {

void Writer::add_global() {
  const Place global{prefix_ + fresh_name('g'), any_value(), true};
  const Kind kind = types_[global.type].kind;
  const bool has_value = kind == Kind::Integer || kind == Kind::Float;
  line(fill("var {}: {}{}", {global.text, name_of(global.type), has_value ? " = " + number(global.type) : ""}));
  scope_.push_back(global);
}

void Writer::function_body(const std::string& head, const Callee& callee, u32 statements) {
  const size_t outer = scope_.size();
  std::string params = callee.is_recursive ? "depth: i64" : "";
  for (const TypeIndex type : callee.params) {
    scope_.push_back({fresh_name('a'), type});
    params += fill("{}{}: {}", {params.empty() ? "" : ", ", scope_.back().text, name_of(type)});
  }
  line(fill("{}({}) -> {} {", {head, params, name_of(callee.result)}));
  ++indent_;
  result_ = callee.result;
  cost_ = 1;
  declaration(callee.result, false);
  for (statements_left_ = statements; statements_left_ > 0;) statement();
  if (callee.is_recursive) {
    std::string arguments = "depth - 1";
    for (const TypeIndex type : callee.params) arguments += ", " + expression(type, 1);
    const std::string again = fill("({}({}))", {callee.name, arguments});
    const bool adds = types_[callee.result].kind == Kind::Integer && random_.one_in(2);
    line(fill("if depth > 0 { return {} }", {adds ? fill("({} + {})", {leaf(callee.result, 0), again}) : again}));
  }
  line("return " + expression(callee.result, 2));
  --indent_;
  line("}");
  scope_.resize(outer);
}

void Writer::add_function() {
  constexpr std::string_view kAttributes[] = {"", "", "@noinline ", "@inline "};
  Callee callee{prefix_ + fresh_name('f')};
  callee.result = any_value();
  callee.is_recursive = random_.one_in(6);
  for (u32 i = random_.one_in(8) ? 7 + random_.below(6) : 1 + random_.below(3); i > 0; --i)
    callee.params.push_back(any_type());
  const std::string_view attribute = kAttributes[random_.below(callee.is_recursive ? 3 : 4)];
  function_body(fill("{}func {}", {std::string(attribute), callee.name}), callee, random_.below(7));
  callee.cost = cost_ * (callee.is_recursive ? 4 : 1);
  callees_.push_back(callee);
}

// For as long as it is written, T is the program's only type.
void Writer::add_generic_function() {
  const TypeIndex type = add_type({.kind = Kind::Integer, .name = "T", .bits = 8, .is_parameter = true});
  std::vector<TypeIndex> numbers = std::exchange(numbers_, {type});
  std::vector<TypeIndex> values = std::exchange(values_, {type});
  const Callee callee{prefix_ + fresh_name('f'), {type, type}, type};
  function_body(fill("func {}<T>", {callee.name}), callee, random_.below(3));
  generics_.push_back(callee.name);
  numbers_ = std::move(numbers);
  values_ = std::move(values);
}

std::string Writer::run() && {
  may_trap_ = random_.one_in(4);
  left_out_ = static_cast<u32>(random_.next());
  left_out_ &= static_cast<u32>(random_.next());
  choose_types();
  if (random_.one_in(4)) add_generic_function();
  for (u32 i = random_.below(3); i > 0; --i) add_global();
  for (u32 i = random_.below(3); i > 0; --i) add_function();

  line(fill("func {}main() {", {prefix_}));
  ++indent_;
  result_.reset();
  cost_ = 0;
  for (const TypeIndex type : std::vector(values_)) declaration(type, true);
  // Now and then, more than there are registers.
  for (u32 i = random_.one_in(8) ? 12 + random_.below(24) : random_.below(4); i > 0; --i)
    declaration(any_value(), true);
  for (statements_left_ = 6 + random_.below(20); statements_left_ > 0;) statement();
  for (const Place& place : std::vector(scope_)) {
    if (!random_.one_in(6)) show(place);
  }
  --indent_;
  line("}");
  return std::move(out_);
}

std::string generate_program(u64 seed, const std::string& prefix) { return Writer(seed, prefix).run(); }

}  // namespace nx::fuzz
