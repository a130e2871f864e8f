// selftest/frontend/parser.cpp: precedence, the ends of statements, and recovery from a fault.
#include "frontend/syntax/parse.h"
#include "selftest/selftest.h"

using namespace nx;
using namespace nx::front;

namespace {

// Each node as its own token, with its children in parentheses.
std::string shape_of(const SyntaxTree& tree, NodeId node) {
  if (tree.kind(node) == NodeKind::Error) return "error";
  std::string children;
  for (const NodeId child : tree.children(node)) children += child ? " " + shape_of(tree, child) : "";
  return children.empty() ? std::string(tree.text(node)) : fmt::format("({}{})", tree.text(node), children);
}

bool parses_as(const std::string& statements, std::string_view shape, u32 error_count = 0) {
  SourceMap sources;
  Names names;
  Diagnostics diagnostics;
  const SyntaxTree tree = parse_file(sources.add("test.nx", "func f() {\n" + statements + "\n}"), names, diagnostics);
  const std::string found = shape_of(tree, tree.function_parts(tree.child(tree.root(), 0)).body);
  if (found != shape) fmt::print(stderr, "{}\n", found);
  return found == shape && diagnostics.error_count() == error_count;
}

}  // namespace

int main() {
  NX_EXPECT(parses_as("a = b + c * d == e & -f", "({ (= a (== (+ b (* c d)) (& e (- f)))))"));
  NX_EXPECT(parses_as("a = b\n- c\n*p = d", "({ (= a (- b c)) (= (* p) d))"));
  NX_EXPECT(parses_as("a = b < c; g<T>(d)", "({ (= a (< b c)) (( (< g T) d))"));
  NX_EXPECT(parses_as("a = match b { 1 => c\n-1 => d }", "({ (= a (match b (=> 1 c) (=> (- 1) d))))"));
  NX_EXPECT(parses_as("a = (b +\nlet = 1\nc = d", "({ error error (= c d))", 2));
}
