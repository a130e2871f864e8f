// tools/fuzz/statements.cpp: statements, of which a function has a budget.
#include <fmt/core.h>

#include <algorithm>

#include "tools/fuzz/writer.h"

namespace nx::fuzz {
namespace {

constexpr u32 kDeepestNesting = 5;

enum class Statement : u8 {
  Assignment,
  Declaration,
  Show,
  Branch,
  Match,
  Loop,
  ArrayLoop,
  Run,
  PointerLoop,
  PointerByPath,
  EdgeLoop,
  RotatingLoop,
  WindowLoop,
  Web,
  Payload,
  Jump,
  Call,
  Defer,
  Assert
};

constexpr Statement kStatementOdds[] = {
    Statement::Assignment,  Statement::Assignment,   Statement::Assignment,  Statement::Assignment,
    Statement::Assignment,  Statement::Assignment,   Statement::Declaration, Statement::Declaration,
    Statement::Declaration, Statement::Show,         Statement::Branch,      Statement::Branch,
    Statement::Match,       Statement::Loop,         Statement::Loop,        Statement::ArrayLoop,
    Statement::ArrayLoop,   Statement::Run,          Statement::PointerLoop, Statement::PointerByPath,
    Statement::EdgeLoop,    Statement::RotatingLoop, Statement::WindowLoop,  Statement::WindowLoop,
    Statement::Web,         Statement::Payload,      Statement::Jump,        Statement::Call,
    Statement::Defer,       Statement::Assert};

}  // namespace

void Writer::block(const std::string& head, std::vector<Place> bound, u32 statements, const std::string& first_line) {
  line(head + " {");
  ++indent_;
  const size_t outer = scope_.size();
  scope_.insert(scope_.end(), bound.begin(), bound.end());
  if (!first_line.empty()) line(first_line);
  for (u32 i = 0; i < statements; ++i) statement();
  scope_.resize(outer);
  --indent_;
  line("}");
}

void Writer::statement() {
  cost_ += trips_;
  Statement kind = random_.pick(kStatementOdds);
  const bool may_nest = statements_left_ > 0 && indent_ < kDeepestNesting;
  if (statements_left_ > 0) --statements_left_;
  if (is_on_device_ && may_nest && !is_plain_ && random_.one_in(is_together() ? 3 : 10)) return kernel_statement();
  if (!may_nest || is_plain_ || (left_out_ >> static_cast<u32>(kind) & 1) != 0) kind = Statement::Assignment;
  switch (kind) {
    case Statement::Assignment: return assignment();
    case Statement::Declaration: {
      const TypeIndex type = any_type();
      return can_make(type) ? declaration(type, false) : assignment();
    }
    case Statement::Show: {
      const TypeIndex type = any_number();
      return show({expression(type, 2), type});
    }
    case Statement::Branch: return branch();
    case Statement::Match: return match();
    case Statement::Loop: return loop();
    case Statement::ArrayLoop: return array_loop();
    case Statement::Run: return run_of_elements();
    case Statement::PointerLoop: return pointer_loop();
    case Statement::PointerByPath: return pointer_by_path();
    case Statement::EdgeLoop: return edge_loop();
    case Statement::RotatingLoop: return rotating_loop();
    case Statement::WindowLoop: return window_loop();
    case Statement::Web: return comparison_web();
    case Statement::Payload: return take_payload();
    case Statement::Jump: return jump();
    case Statement::Call: return callees_.empty() ? assignment() : declaration(random_.pick(callees_).result, false);
    case Statement::Defer:
      is_plain_ = true;
      block("defer", {}, 1);
      is_plain_ = false;
      return;
    case Statement::Assert:
      return may_trap_ ? line(fill("assert({} || {})", {condition(1), condition(1)})) : assignment();
  }
}

void Writer::declaration(TypeIndex type, bool is_unknown) {
  const Kind kind = types_[type].kind;
  const bool is_writable = kind != Kind::Slice && kind != Kind::Pointer && !random_.one_in(4);
  const std::string name = fresh_name('v');
  const std::optional<std::string> called = is_unknown || random_.one_in(2) ? std::nullopt : call(type, 2);
  const std::string value = called ? *called : is_unknown ? unknown(type) : expression(type, 3);
  line(fill("{} {}: {} = {}", {is_writable ? "var" : "let", name, name_of(type), value}));
  scope_.push_back({name, type, is_writable});
}

void Writer::assignment() {
  constexpr std::string_view kSigns[] = {"=", "+=", "-=", "*=", "=", "+=", "^=", "|=", "&="};
  const TypeIndex type = is_plain_ ? any_number() : any_value();
  const std::optional<Place> place = find_place(type, true, is_plain_ ? 0 : 2);
  if (!place) return declaration(type, false);
  const SourceType shape = types_[type];
  if (shape.kind == Kind::Vector && random_.one_in(4)) {
    return line(fill("{}[{}] = {}", {place->text, below(shape.count, 2), expression(shape.element, 2)}));
  }
  const Kind kind = shape.kind == Kind::Vector ? types_[shape.element].kind : shape.kind;
  const std::string_view sign = kSigns[random_.below(kind == Kind::Integer ? std::size(kSigns)
                                                     : kind == Kind::Float ? 4
                                                                           : 1)];
  line(fill("{} {} {}", {place->text, std::string(sign), expression(type, 1 + random_.below(3))}));
}

void Writer::branch() {
  const std::string test = condition(random_.below(3));
  block("if " + test, {}, 1 + random_.below(3));
  if (random_.one_in(2)) block("else", {}, 1 + random_.below(3));
}

void Writer::match_variants(TypeIndex index) {
  const SourceType type = types_[index];
  line(fill("match {} {", {expression(index, 2)}));
  ++indent_;
  for (u32 i = 0; i < type.count; ++i) {
    if (type.kind == Kind::Enum || i == 0) {
      block(variant(index, i) + " =>", {}, random_.below(2));
      continue;
    }
    const Place payload{fresh_name('v'), type.parts[i - 1]};
    block(fill("{}({}) =>", {variant(index, i), payload.text}), {payload}, 1 + random_.below(2));
  }
  if (type.has_address) line("Address(p) => { show(*p as u64) }");
  --indent_;
  line("}");
}

void Writer::match() {
  if (const std::optional<TypeIndex> type = type_of_kind(random_.one_in(2) ? Kind::Enum : Kind::Choice))
    return match_variants(*type);
  const TypeIndex type = any_integer();
  const bool is_dense = !random_.one_in(3);
  line(fill(is_dense ? "match ({} & 15) {" : "match {} {", {expression(type, 2)}));
  ++indent_;
  i32 next = types_[type].is_signed && !is_dense ? -20 : 0;
  for (u32 arms = 1 + random_.below(7); arms > 0; --arms) {
    const i32 low = next + static_cast<i32>(random_.below(is_dense ? 2 : 12));
    next = low + 1 + static_cast<i32>(random_.one_in(4) ? random_.below(4) : 0);
    block(next == low + 1 ? fmt::format("{} =>", low) : fmt::format("{}..{} =>", low, next), {}, 1);
  }
  block("_ =>", {}, random_.below(2));
  --indent_;
  line("}");
}

// Only a choice of values, so it may become one without a branch.
void Writer::take_payload() {
  const std::optional<TypeIndex> type = type_of_kind(Kind::Choice);
  if (!type) return assignment();
  const u32 chosen = 1 + random_.below(types_[*type].count - 1);
  const Place taken{fresh_name('v'), types_[*type].parts[chosen - 1], true};
  line(fill("var {}: {} = {}",
            {taken.text, name_of(taken.type), random_.one_in(2) ? literal(taken.type, 0) : leaf(taken.type, 0)}));
  line(fill("if let {}(payload) = {} { {} = payload }", {variant(*type, chosen), leaf(*type, 0), taken.text}));
  scope_.push_back(taken);
  if (random_.one_in(2)) show(taken);
}

// One assignment, written out for neighbouring elements, as the packer of scalars likes them.
void Writer::run_of_elements() {
  const std::optional<Place> target = find_sequence(std::nullopt, true);
  if (!target || types_[target->type].count < 2) return assignment();
  const TypeIndex element = types_[target->type].element;
  const u32 count = std::min(types_[target->type].count, 2U << random_.below(3));
  const size_t outer = scope_.size();
  for (u32 i = 0; i < 4; ++i) {
    const std::optional<Place> source = find_sequence(element, false);
    if (!source || types_[source->type].count < count) continue;
    scope_.push_back({fill("{}[{} + #]", {source->text, below(types_[source->type].count - count + 1, 0)}), element});
  }
  is_plain_ = true;
  const std::string pattern =
      fill("{}[{} + #] = {}", {target->text, below(types_[target->type].count - count + 1, 0), expression(element, 2)});
  is_plain_ = false;
  scope_.resize(outer);
  for (u32 i = 0; i < count; ++i) {
    std::string text = pattern;
    std::replace(text.begin(), text.end(), '#', static_cast<char>('0' + i));
    line(text);
  }
}

// A pointer whose target depends on a branch, on memory, or on the turn of a loop.
void Writer::pointer_by_path() {
  const TypeIndex type = any_value();
  const TypeIndex pointer = derived_type(Kind::Pointer, type);
  if (!can_make(pointer)) return assignment();
  const std::string name = fresh_name('v');
  Place target{fill("(*{})", {name}), type, true};
  switch (random_.below(has_room_for(4) ? 4 : 3)) {
    case 0:
      line(fill("var {} = {}", {name, reference(pointer, 1)}));
      line(fill("if {} { {} = {} }", {condition(1), name, reference(pointer, 1)}));
      break;
    case 1: {
      const auto any_place = [&] { return find_place(type, false, 1)->text; };
      if (!find_place(type, false, 0)) return assignment();
      line(fill("let {}: *const {} = if {} { &{} } else { &{} }",
                {name, name_of(type), condition(1), any_place(), any_place()}));
      target.is_writable = false;
      break;
    }
    case 2:
      line(fill("let {}s = [{}, {}]", {name, reference(pointer, 1), reference(pointer, 1)}));
      line(fill("let {} = {}s[{}]", {name, name, below(2, 2)}));
      break;
    default:
      line(fill("var {} = {}", {name, reference(pointer, 1)}));
      line(fill("var {}_next = {}", {name, reference(pointer, 1)}));
      loop_body(fill("for _ in 0..{}", {below(4, 2)}), {target, target}, 4, fill("swap(&{}, &{}_next)", {name, name}));
  }
  scope_.push_back(target);
}

void Writer::jump() {
  if (!loop_labels_.empty() && !random_.one_in(5)) {
    return line(
        fill("if {} { {} {} }", {condition(1), random_.one_in(2) ? "break" : "continue", random_.pick(loop_labels_)}));
  }
  if (may_leave_kernel_)
    return line(fill("if {} { {} }", {condition(1), random_.one_in(4) ? "__gpu_exit()" : "return"}));
  if (!result_) return assignment();
  line(fill("if {} { return {} }", {condition(1), expression(*result_, 2)}));
}

// It recurses only as deep as the generator nests types.
void Writer::show(const Place& place) {
  const SourceType type = types_[place.type];
  const Kind element = types_[type.element].kind;
  const std::string verb = is_on_device_ ? "keep" : "show";
  switch (type.kind) {
    case Kind::Bool:
    case Kind::Enum:
    case Kind::Integer: return line(fill("{}({} as u64)", {verb, place.text}));
    case Kind::Float: return line(fill("show_float({} as f64)", {place.text}));
    case Kind::Pointer: return show({fill("(*{})", {place.text}), type.element});
    case Kind::Struct:
      for (u32 i = 0; i < type.parts.size(); ++i) show({place.text + ".f" + std::to_string(i), type.parts[i]});
      return;
    case Kind::Choice:
      for (u32 i = 1; i < type.count; ++i) {
        const Place payload{fresh_name('v'), type.parts[i - 1]};
        line(fill("if let {}({}) = {} {", {variant(place.type, i), payload.text, place.text}));
        show(payload);
        line("}");
      }
      return;
    case Kind::Vector:
    case Kind::Array:
    case Kind::Slice: break;
  }
  if (element == Kind::Integer || element == Kind::Float) {
    return line(fill(element == Kind::Float ? "{}_floats({})" : "{}_all({})", {verb, place.text}));
  }
  show({fill("{}[{}]", {place.text, below(type.count, 0)}), type.element});
}

}  // namespace nx::fuzz
