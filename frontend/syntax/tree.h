// frontend/syntax/tree.h: the syntax tree of one file. It is immutable, and lossless: every byte of the file is in a
// token, a comment or the white space between them, and text that does not parse becomes an Error node.
//
// Nodes are stored children first, so a subtree is a run of ids that ends with its root. Apart from the left spine of
// Binary nodes, which is walked with a loop, the parser bounds the tree's height, so walks may recurse.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "frontend/syntax/names.h"
#include "frontend/syntax/token.h"
#include "support/source.h"

namespace nx::front {

using NodeId = Id<struct SourceNodeTag>;

// Each comment lists the children in order, then says which token is the node's own. A child marked `?` keeps its
// position when absent, as the default id.
enum class NodeKind : u8 {
  Error,  // what was parsed before the fault...
  List,   // items...

  // Expressions. Name, Member and Generic also spell types; patterns are expressions, and Range.
  Name,           // the name; also where a name is declared by a loop, a pattern or a list of type parameters
  Literal,        // `op` is Integer, Float, Character, String, True, False or Null
  Paren,          // inner; `(`
  Unary,          // operand; the operator `op`: Minus, Bang, Tilde, Star or Ampersand
  Binary,         // left, right; the operator `op`
  Cast,           // operand, type; `as`
  Call,           // callee, arguments...; `(`
  Index,          // base, index; `[`
  Slice,          // base, start?, end?; `[`
  Member,         // base; the name after the dot
  Generic,        // a Name or Member, type arguments...; `<`
  Try,            // operand; `?`
  ArrayLiteral,   // elements...; `[`
  ArrayRepeat,    // element, count; `[`
  StructLiteral,  // type, FieldValue...; `{`
  FieldValue,     // value; the field's name
  IfValue,        // condition, value, condition, value..., the value after the last `else`; the first `if`
  MatchValue,     // as Match
  LetCondition,   // pattern, subject; `let`. Only as the condition of If, IfValue, While or LetElse
  Range,          // low, high; `op` is DotDot or DotDotEqual

  // Types.
  PointerType,   // element; `*`. With kIsConst
  SliceType,     // element; `[`. With kIsConst
  ArrayType,     // length, element; `[`
  FunctionType,  // List of parameter types, result?; `func`

  // Statements. A Call or a Try, possibly in parentheses, is a statement too.
  Block,     // statements...; `{`
  Let,       // type?, value, attributes?; the name
  Var,       // type?, value?, List of Attribute?; the name. Also a global, then possibly with kIsExtern or kIsExport
  Const,     // type?, value, attributes?; the name. Also at top level
  LetElse,   // LetCondition, Block; `let`
  Assign,    // place, value; `=` or `+=`... `op` is Equal, or the Binary operator of a compound assignment
  Discard,   // value; `_`
  If,        // condition, Block, condition, Block..., the Block after `else` if the count is odd; the first `if`
  When,      // as If. Also at top level, where its Blocks hold declarations
  While,     // condition, Block; `while`
  ForRange,  // Name, Range, step?, Block; `for`. With kIsReversed
  ForEach,   // Name of the index?, Name or `&` Name of the element, subject, Block; `for`. With kIsReversed
  Labeled,   // a While, ForRange or ForEach; the label
  Match,     // subject, Arm...; `match`
  Arm,       // see ArmParts; `=>`
  Return,    // value?; `return`. With kIsTail
  Break,     // Name of the label?; `break`
  Continue,  // Name of the label?; `continue`
  Defer,     // statement; `defer`

  // Declarations.
  File,       // declarations...
  Import,     // Literal of the path, Name after `as`?; `import`
  Function,   // see FunctionParts; the name. With kIsExtern, kIsExport, kIsVariadic
  Parameter,  // type; the name
  Struct,     // see RecordParts; the name
  Enum,       // see RecordParts; the name
  Field,      // type; the name
  Variant,    // List of payload types?, number?; the name
  Alias,      // type; the name
  Test,       // Literal of its name, Block; `test`
  Attribute,  // arguments...; the name after `@`
};

inline constexpr u16 kIsConst = 1;
inline constexpr u16 kIsExtern = 2;
inline constexpr u16 kIsExport = 4;
inline constexpr u16 kIsVariadic = 8;
inline constexpr u16 kIsTail = 16;
inline constexpr u16 kHasError = 32;  // on the body of a function or test, if a part of it did not parse
inline constexpr u16 kHasGuard = 64;
inline constexpr u16 kIsReversed = 128;

constexpr bool is_expression(NodeKind kind) { return kind >= NodeKind::Name && kind <= NodeKind::MatchValue; }

struct Node {
  NodeKind kind;
  TokenKind op;  // the kind of its own token, but see Assign
  u16 flags;
  TokenId token;
  TokenId last_token;
  u32 children_end;  // its children follow those of the node before it
};
static_assert(sizeof(Node) == 16);

struct FunctionParts {
  std::span<const NodeId> attributes;
  std::span<const NodeId> type_parameters;  // Name
  std::span<const NodeId> parameters;       // Parameter
  NodeId result;                            // may be absent
  NodeId body;                              // absent with kIsExtern
};

struct RecordParts {
  std::span<const NodeId> attributes;
  std::span<const NodeId> type_parameters;  // Name
  NodeId tag_type;                          // may be absent
  std::span<const NodeId> members;          // Field or Variant, and Function
};

struct ArmParts {
  std::span<const NodeId> patterns;
  NodeId guard;  // may be absent
  NodeId body;   // a Block, a simple statement or an expression
};

struct SyntaxTree {
  const SourceFile* file = nullptr;
  const Names* names = nullptr;
  Pool<TokenId, Token> tokens;  // the last is End
  std::vector<Range> comments;  // in bytes of the file
  Pool<NodeId, Node> nodes;     // the first is a placeholder, and the last the File
  std::vector<NodeId> child_ids;

  const Node& operator[](NodeId node) const { return nodes[node]; }
  NodeId root() const { return NodeId(nodes.size() - 1); }
  NodeKind kind(NodeId node) const { return nodes[node].kind; }

  std::span<const NodeId> children(NodeId node) const {
    return {child_ids.data() + children_begin(node), child_ids.data() + nodes[node].children_end};
  }
  NodeId child(NodeId node, u32 position) const { return child_ids[children_begin(node) + position]; }
  // The children of a List that may be absent.
  std::span<const NodeId> items(NodeId list) const { return list ? children(list) : std::span<const NodeId>(); }
  // `node` and all below it.
  IdRange<NodeId> subtree(NodeId node) const;
  // Starts to bring a subtree's nodes and tokens into the cache.
  void prefetch(IdRange<NodeId> range) const;

  // Of a node whose own token is a name.
  NameId name(NodeId node) const { return NameId(tokens[nodes[node].token].value); }
  // Of the node's own token. This is where an operator, `[`, `as` or `match` traps.
  u32 offset(NodeId node) const { return tokens[nodes[node].token].offset; }
  std::string_view text(NodeId node) const { return text(token_span(nodes[node].token)); }

  NodeId without_parens(NodeId node) const {
    while (kind(node) == NodeKind::Paren) node = child(node, 0);
    return node;
  }
  // What a Call calls, without type arguments: for `a.b<T>(c)`, the Member `a.b`. A call traps at its token.
  NodeId called_name(NodeId call) const {
    const NodeId callee = child(call, 0);
    return kind(callee) == NodeKind::Generic ? child(callee, 0) : callee;
  }
  // The `a` of a method call `a.b(c)`.
  NodeId receiver(NodeId call) const { return child(called_name(call), 0); }
  std::span<const NodeId> arguments(NodeId call) const { return children(call).subspan(1); }
  FunctionParts function_parts(NodeId function) const;
  RecordParts record_parts(NodeId record) const;
  ArmParts arm_parts(NodeId arm) const;
  // What an arm of a MatchValue gives: its body, or the one expression in its Block.
  NodeId arm_value(NodeId arm) const;
  // Of an IfValue or a MatchValue. A branch that leaves may be a statement.
  std::vector<NodeId> branch_values(NodeId node) const;

  Span token_span(TokenId token) const;
  // From the node's first token to its last. A declaration starts at its name.
  Span span(NodeId node) const;
  std::string_view text(Span span) const { return file->text().substr(span.begin, span.end - span.begin); }

 private:
  u32 children_begin(NodeId node) const { return nodes[NodeId(node.index - 1)].children_end; }
};

}  // namespace nx::front
