// backends/gpu/text/emitter.cpp: a module's kernels and their statements. Cost: linear.
#include "backends/gpu/text/emitter.h"

#include <fmt/format.h>

#include "backends/messages.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

bool is_letter_or_digit(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9'); }

}  // namespace

std::string plain_name(std::string_view wanted) {
  constexpr size_t kLongestName = 100;
  std::string name;
  for (const char c : wanted.substr(0, kLongestName)) {
    if (is_letter_or_digit(c)) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  const bool is_like_value = name.starts_with('v') && name.find_first_not_of("0123456789", 1) == std::string::npos;
  const bool is_unfit = name.empty() || name[0] <= '9' || name.starts_with("nx_") || name.starts_with("gl_");
  return is_unfit || is_like_value ? "n" + name : name;
}

std::string TextEmitter::unique_name(std::string_view wanted) {
  std::string stem = plain_name(wanted);
  if (!stem.starts_with(syntax_.name_prefix)) stem.insert(0, syntax_.name_prefix);
  std::string name = stem;
  const bool is_reserved = syntax_.reserved.find(' ' + stem + ' ') != std::string_view::npos;
  if (!is_reserved && names_.insert(name).second) return name;
  for (size_t number = is_reserved ? 0 : names_.size();
       !names_.insert(name = fmt::format("{}_{}", stem, number)).second;)
    ++number;
  return name;
}

void TextEmitter::define_once(const std::string& definition) {
  if (definitions_.insert(definition).second) code_ += definition + "\n\n";
}

std::optional<Shader> TextEmitter::emit(const BodyProvider& kernels, const OptimizerOptions& options) {
  std::optional<std::vector<PreparedKernel>> prepared = prepare_kernels(kernels, language_, options, errors_);
  if (!prepared) return std::nullopt;
  for (PreparedKernel& item : *prepared)
    item.entry.name = unique_name(module().name_of(module().kernels[item.entry.kernel].function));
  Shader shader;
  for (PreparedKernel& item : *prepared) {
    const std::string text = emit_kernel(item);
    code_ += text;
    shader.entries.push_back(item.entry);
  }
  if (has_failed_) return std::nullopt;
  if (code_.ends_with("\n\n")) code_.pop_back();
  code_.insert(0, polyfills_for(language_, code_));
  shader.code = open_module(shader.entries, code_) + code_;
  return shader;
}

std::string TextEmitter::emit_kernel(PreparedKernel& kernel) {
  Arena arena;
  kernel_ = &kernel;
  outline_ = make_outline(module(), kernel, !syntax_.any_thread.empty(), arena);
  lines_.clear();
  depth_ = 1;
  name_count_ = 0;
  plan_values();
  for (u32 position = 0; position < outline_.statements.size() && !has_failed_; ++position) emit_statement(position);
  if (lines_.ends_with("\n  return;\n")) lines_.resize(lines_.size() - std::string_view("  return;\n").size());
  const std::string last = return_statement();
  if (last != "return;" && !lines_.ends_with("\n  " + last + "\n")) line(last);
  return open_kernel() + declarations() + lines_ + "}\n\n";
}

std::string TextEmitter::declarations() const {
  std::string text;
  const auto declare = [&](std::string_view name, TypeId type) {
    text += "  " + fmt::format(fmt::runtime(syntax_.variable), name, type_name(type)) + "\n";
  };
  if (lines_.find("nx_exit") != std::string::npos) declare("nx_exit", kI32);
  if (!outline_.steps.empty()) declare("nx_sleep", kI32);
  if (outline_.carries_on) declare("nx_failed", kBool);
  for (const ValueId id : kernel_->body.value_ids()) {
    if (values_[id.index].is_variable) declare(values_[id.index].text, kernel_->body.type_of(id));
  }
  return text;
}

void TextEmitter::line(std::string_view text) { lines_.append(size_t{2} * depth_, ' ').append(text).push_back('\n'); }

void TextEmitter::open(std::string_view text) {
  line(fmt::format("{} {{", text));
  if (++depth_ <= syntax_.deepest_nesting || std::exchange(has_failed_, true)) return;
  errors_.diagnostics
      .error(errors_.span_of(location_), messages::kKernelTooDeep, syntax_.deepest_nesting - 1, language_.name)
      .with_fix("flatten them, also in the functions that the kernel calls");
}

void TextEmitter::close() {
  --depth_;
  line("}");
}

bool TextEmitter::follows_jump(u32 position) const {
  const Statement& previous = outline_.statements[position - 1];
  return previous.kind == StatementKind::Break || previous.kind == StatementKind::Continue ||
         lines_.ends_with(" " + return_statement() + "\n");
}

void TextEmitter::emit_statement(u32 position) {
  const Statement& statement = outline_.statements[position];
  switch (statement.kind) {
    case StatementKind::Code:
      if (!statement.block) return emit_step(outline_.steps[statement.number]);
      for (const InstrId id : kernel_->body.instrs_in(statement.block)) {
        const Instr& instr = kernel_->body[id];
        if (instr.location.line != 0) location_ = instr.location;
        if (instr.op == Op::Check) {
          emit_check(instr);
        } else if (instr.op != Op::Alloca && !is_terminator(instr.op)) {
          emit_instr(instr);
        }
      }
      return;
    case StatementKind::Pass: return emit_arguments(statement.block);
    case StatementKind::Leave: return emit_leave(statement.block);
    case StatementKind::Block:
    case StatementKind::Loop:
    case StatementKind::If:
    case StatementKind::Switch:
    case StatementKind::IfExit:
    case StatementKind::IfAnyExit: return emit_opening(position);
    case StatementKind::Else: --depth_; return open("} else");
    case StatementKind::Case: return emit_case(position);
    case StatementKind::End: return emit_end(position);
    case StatementKind::Break: return line("break;");
    case StatementKind::Continue: {
      // The end of a loop repeats it anyway.
      if (outline_.statements[statement.link].link != position + 1) line("continue;");
      return;
    }
    case StatementKind::SetExit: return line(fmt::format("nx_exit = {};", literal(kI32, statement.number)));
  }
}

void TextEmitter::emit_opening(u32 position) {
  const Statement& statement = outline_.statements[position];
  const auto selector = [&] { return kernel_->body.operand(kernel_->body.terminator(statement.block), 0); };
  switch (statement.kind) {
    case StatementKind::If:
      return open(
          fmt::format("if ({}{})", statement.is_negated ? "!" : "", text_of(selector(), !statement.is_negated)));
    case StatementKind::Switch: return open(fmt::format("switch ({})", text_of(selector())));
    case StatementKind::IfExit: return open(fmt::format("if (nx_exit == {})", literal(kI32, statement.number)));
    case StatementKind::IfAnyExit: return open(fmt::format("if (nx_exit != {})", literal(kI32, 0)));
    default: open(syntax_.loop);
  }
  if (statement.kind != StatementKind::Loop) return;
  if (outline_.carries_on && !outline_.holds_barrier(position)) return line("if (nx_failed) { break; }");
  // WGSL refuses a loop that has no way out.
  const Structure inside = outline_.statements.subspan(position, statement.link - position);
  const auto is_exit = [&](const Statement& other) {
    return other.kind == StatementKind::Break && other.link == position;
  };
  if (outline_.steps.empty() || !outline_.holds_barrier(position)) {
    if (std::ranges::none_of(inside, is_exit)) line("if (false) { break; }");
  }
}

void TextEmitter::close_case(u32 position) {
  if (syntax_.cases_fall_through && !follows_jump(position)) line("break;");
  close();
}

void TextEmitter::emit_case(u32 position) {
  const Statement& statement = outline_.statements[position];
  if (statement.link != position - 1) close_case(position);
  if (statement.number == 0) return open("default:");
  std::vector<std::string> values;
  for (const SwitchCase& item : kernel_->body.cases(outline_.statements[statement.link].block)) {
    for (i64 value = item.low; item.successor == statement.number && value <= item.high; ++value)
      values.push_back(literal(kI32, static_cast<u64>(value)));
  }
  open(fmt::format("case {}:", fmt::join(values, syntax_.case_separator)));
}

void TextEmitter::emit_end(u32 position) {
  const StatementKind kind = outline_.statements[outline_.statements[position].link].kind;
  if (kind == StatementKind::Switch) close_case(position);
  if (const std::string_view empty = " else {\n"; lines_.ends_with(empty)) {
    lines_.replace(lines_.size() - empty.size(), empty.size(), "\n");
    --depth_;
    return;
  }
  if (kind == StatementKind::Block && !follows_jump(position)) line("break;");
  close();
}

void TextEmitter::emit_step(const Step& step) {
  const std::string label = literal(kI32, step.label);
  const std::string awake = literal(kI32, 0);
  switch (step.kind) {
    case StepKind::Sleep: return line(fmt::format("nx_sleep = {};", label));
    case StepKind::Wake: return line(fmt::format("if (nx_sleep == {}) {{ nx_sleep = {}; }}", label, awake));
    case StepKind::BreakIfAsleep: return line(fmt::format("if (nx_sleep != {}) {{ break; }}", awake));
    case StepKind::BreakUnlessAny: {
      const std::string waits = fmt::format("nx_sleep == {}{}", label, outline_.carries_on ? " && !nx_failed" : "");
      return line(fmt::format("if (!{}) {{ break; }}", fmt::format(fmt::runtime(syntax_.any_thread), waits)));
    }
    case StepKind::Finish: {
      const Instr& last = kernel_->body[kernel_->body.terminator(step.block)];
      if (last.op == Op::Trap) line(report_trap(last.imm) + ";");
      return line(fmt::format("nx_sleep = {};", literal(kI32, ~u64{0})));
    }
  }
}

void TextEmitter::emit_check(const Instr& check) {
  line(fmt::format("if (!{}) {{ {}; {} }}", operand(check, 0), report_trap(check.imm),
                   outline_.carries_on ? "nx_failed = true;" : return_after_trap()));
}

void TextEmitter::emit_leave(BlockId block) {
  const Instr& last = kernel_->body[kernel_->body.terminator(block)];
  if (last.op == Op::Trap) {
    line(report_trap(last.imm) + ";");
    return line(return_after_trap());
  }
  // A `return` that never runs would still count against the barriers after it.
  if (last.op != Op::Unreachable || !kernel_->has_barrier) line(return_statement());
}

// The language keeps a stage's outputs in `nx_out`.
std::string TextEmitter::return_statement() const {
  const std::vector<Port>& outputs = module().kernels[kernel_->entry.kernel].interface.outputs;
  const bool has_result = std::ranges::any_of(outputs, [](const Port& port) { return port.kind != PortKind::Keep; });
  return has_result ? "return nx_out;" : "return;";
}

}  // namespace nx::gpu
