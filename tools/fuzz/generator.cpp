// tools/fuzz/generator.cpp: a program's globals and functions. A function calls only those before it, and itself.
#include "tools/fuzz/generator.h"

#include "tools/fuzz/writer.h"

namespace nx::fuzz {

// With nothing in scope, a literal's parts are literals too.
void Writer::add_constant() {
  const Place constant{prefix_ + fresh_name('c'), any_value()};
  std::vector<Place> outer = std::exchange(scope_, {});
  line(fill("const {}: {} = {}", {constant.text, name_of(constant.type), literal(constant.type, 0)}));
  scope_ = std::move(outer);
  scope_.push_back(constant);
}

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
  write_statements(statements);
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
  callee.is_recursive = !is_on_device_ && random_.one_in(6);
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

void Writer::write_statements(u32 count) {
  for (statements_left_ = count; statements_left_ > 0;) statement();
}

void Writer::show_scope() {
  for (const Place& place : std::vector(scope_)) {
    if (!random_.one_in(6)) show(place);
  }
}

void Writer::add_main() {
  line(fill("func {}main() {", {prefix_}));
  ++indent_;
  result_.reset();
  cost_ = 0;
  for (const TypeIndex type : std::vector(values_)) declaration(type, true);
  // Now and then, more than there are registers.
  for (u32 i = random_.one_in(8) ? 12 + random_.below(24) : random_.below(4); i > 0; --i)
    declaration(any_value(), true);
  write_statements(6 + random_.below(20));
  show_scope();
  --indent_;
  line("}");
}

std::string Writer::run() {
  is_on_device_ = subject_ == Subject::Kernel;
  may_trap_ = random_.one_in(4);
  left_out_ = static_cast<u32>(random_.next());
  left_out_ &= static_cast<u32>(random_.next());
  choose_types();
  if (random_.one_in(4)) add_generic_function();
  if (subject_ == Subject::Kernel) {
    add_kernel_program();
  } else {
    if (random_.one_in(4)) add_constant();
    for (u32 i = random_.below(3); i > 0; --i) add_global();
    for (u32 i = random_.below(3); i > 0; --i) add_function();
    add_main();
  }
  return std::move(out_);
}

Program generate_program(Subject subject, u64 seed) {
  const std::string prefix = "p" + std::to_string(seed) + "_";
  Writer writer(subject, seed, prefix);
  return {prefix, writer.run(), subject, seed, writer.uses_subgroups()};
}

}  // namespace nx::fuzz
