// backends/common/structure.cpp: reads a finished structure: its scopes, and its text.
#include "backends/common/structure.h"

#include <fmt/core.h>

namespace nx {
namespace {

std::string statement_text(const Statement& statement, u32 position) {
  const u32 block = statement.block.index;
  switch (statement.kind) {
    case StatementKind::Code: return fmt::format("b{}", block);
    case StatementKind::Pass: return "pass";
    case StatementKind::Leave: return "leave";
    case StatementKind::Block: return fmt::format("block @{}", position);
    case StatementKind::Loop: return fmt::format("loop @{}", position);
    case StatementKind::If: return statement.is_negated ? "if not" : "if";
    case StatementKind::Switch: return fmt::format("switch @{}", position);
    case StatementKind::Else: return "else";
    case StatementKind::Case: return fmt::format("case {}", statement.number);
    case StatementKind::End: return "end";
    case StatementKind::Break: return fmt::format("break @{}", statement.link);
    case StatementKind::Continue: return fmt::format("continue @{}", statement.link);
    case StatementKind::SetExit: return fmt::format("exit = {}", statement.number);
    case StatementKind::IfExit: return fmt::format("if exit == {}", statement.number);
    case StatementKind::IfAnyExit: break;
  }
  return "if exit != 0";
}

}  // namespace

std::vector<u32> find_scope_ends(Structure statements) {
  std::vector<u32> ends(statements.size());
  std::vector<u32> open{static_cast<u32>(statements.size())};
  for (auto position = static_cast<u32>(statements.size()); position-- > 0;) {
    const StatementKind kind = statements[position].kind;
    if (kind == StatementKind::End) open.push_back(position);
    if (kind == StatementKind::Else || kind == StatementKind::Case) open.back() = position;
    if (opens_construct(kind)) open.pop_back();
    ends[position] = open.back();
  }
  return ends;
}

std::string print_structure(Structure structure) {
  std::string text;
  u32 depth = 0;
  for (u32 position = 0; position < structure.size(); ++position) {
    const StatementKind kind = structure[position].kind;
    const bool divides = kind == StatementKind::Else || kind == StatementKind::Case;
    if (divides || kind == StatementKind::End) --depth;
    text += fmt::format("{:{}}{}\n", "", 2 * depth, statement_text(structure[position], position));
    if (divides || opens_construct(kind)) ++depth;
  }
  return text;
}

}  // namespace nx
