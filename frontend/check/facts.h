// frontend/check/facts.h: what the checker found out about one function body, as side tables over its syntax.
#pragma once

#include <span>

#include "frontend/check/constants.h"
#include "frontend/syntax/tree.h"

namespace nx::front {

using LocalId = Id<struct SourceLocalTag>;
using SourceLoopId = Id<struct SourceLoopTag>;
using VariableId = Id<struct SourceVariableTag>;
using FormatId = Id<struct SourceFormatTag>;
using IntervalId = Id<struct SourceIntervalTag>;

// What a node turned out to be, where its kind does not say. In brackets is the accessor for its reference.
enum class Meaning : u8 {
  None,     // the kind says all; also `_` in any place, and whatever was not checked
  Untyped,  // a constant that has no type yet; in a finished body, whatever is not evaluated

  // Any expression, a Paren too [constant]. Nothing below it is evaluated. A function's name is one.
  // One that is indexed, sliced or has its address taken stands for the constant's read-only data.
  Constant,

  // Name, or Member of an imported file.
  Local,   // [local] Also on what declares one: Let, Var, Parameter, and the Name in a loop or pattern
  Global,  // [variable]

  // Member.
  Field,         // [position] of a struct, or of the struct that a pointer points to. Also on FieldValue
  SliceLength,   //
  SlicePointer,  //
  FixedLength,   // of an array or vector, which is still evaluated

  // Call. Only the arguments are evaluated, unless it says otherwise.
  CallFunction,  // [instance] Arguments for `...` have their own types, and are yet to be promoted
  CallMethod,    // [instance] `SyntaxTree::receiver` is the first argument
  CallPointer,   // the callee is evaluated first
  Builtin,       // [builtin]
  Intrinsic,     // [position] is its Opcode; `NodeFacts::detail` is the lane count of its T
  Print,         // [format] The format among the arguments is not evaluated
  Launch,        // [instance] of the kernel, which the first argument names and is not evaluated
  Vector,        // one argument for all lanes, or one for each

  // [position] among the enum's variants. As an expression it is a Call with the payload, which has no argument for a
  // void field. As a pattern it is a Name or Member, or a Call whose arguments are patterns, one for each field or
  // none. There, a Local or `&` and a Local binds a name. A pattern on a bool is a Constant.
  Variant,
  Interval,     // [interval] a pattern on an integer
  TextPattern,  // [constant] a pattern on a `str`

  TextEquality,  // `==` or `!=` on two `str`s

  Loop,    // [loop] on While, ForRange and ForEach, and on the Break and Continue that belong to it
  Branch,  // on When: [node] is the chosen Block, or absent
};

constexpr bool is_tested_pattern(Meaning meaning) {
  return meaning == Meaning::Variant || meaning == Meaning::Interval || meaning == Meaning::TextPattern ||
         meaning == Meaning::Constant;
}

// Done to an expression's value before it is used. Untyped constants and `null` already have the type they convert to,
// and adding `const` changes nothing.
enum class Conversion : u8 {
  None,
  ArrayToSlice,  // of the array in place, or of a temporary that lives to the end of the block
  Splat,         // a lane value to a vector
  AddressOf,     // a method's receiver, in place or as a temporary
  Load,          // a method's receiver, which is a pointer to what the method takes
  InPlace,       // the subject of a loop or pattern that binds `&name`, which points into it
};

// The predeclared functions. Those from Sizeof on never reach lowering as Meaning::Builtin.
enum class Builtin : u8 {
  Bitcast,
  Min,  // both arguments have the result's type, if need be by Splat
  Max,
  Rotl,  // the count is any integer type, or a vector with as many lanes of the same width
  Rotr,
  Abs,
  Sqrt,
  Floor,
  Ceil,
  Trunc,
  RoundEven,
  Fma,
  Assert,  // with or without a text
  Panic,
  Unwrap,     // on `SyntaxTree::receiver`, an Option or Result
  Or,         // likewise
  Succeeded,  // likewise: `is_some` and `is_ok`
  Failed,
  CpuHas,       // `NodeFacts::detail` is the Feature. Of another architecture's feature it is a Constant instead
  ProgramMain,  // calls `Program::main`
  SourceFiles,
  Sizeof,
  Launch,
  Alignof,
  Has,
  Target,
  Embed,
  Print,
  Println,
  Eprint,
  Eprintln,
  Format,
};

// Operands that reach lowering have one type after conversion, except: a shift's count (any integer type, or a vector
// as for Rotl), `pointer + integer`, `pointer - integer`, and indices and slice bounds (any integer type). The same
// holds for compound assignments. Conditions, and what a Cast converts from and to, are as the language allows.
struct NodeFacts {
  SourceTypeId type;       // of an expression, before `conversion`
  SourceTypeId converted;  // and after it
  u32 reference = 0;
  Meaning meaning = Meaning::None;
  Conversion conversion = Conversion::None;
  u16 detail = 0;

  ConstantId constant() const { return ConstantId(reference); }
  LocalId local() const { return LocalId(reference); }
  VariableId variable() const { return VariableId(reference); }
  InstanceId instance() const { return InstanceId(reference); }
  Builtin builtin() const { return static_cast<Builtin>(reference); }
  FormatId format() const { return FormatId(reference); }
  IntervalId interval() const { return IntervalId(reference); }
  SourceLoopId loop() const { return SourceLoopId(reference); }
  NodeId node() const { return NodeId(reference); }
  u32 position() const { return reference; }
};
static_assert(sizeof(NodeFacts) == 16);

// A parameter, or a variable of a `let`, `var`, loop or pattern. The parameters are a body's first locals.
struct Local {
  NameId name;
  NodeId declaration;
  SourceTypeId type;
  bool is_mutable = false;
  bool is_assigned = false;       // whole or in part, after its declaration
  bool is_address_taken = false;  // whole or in part: by `&`, a slice, or a method that takes a pointer
};

struct SourceLoop {
  std::span<const LocalId> assigned;  // the locals from outside that it assigns, whole or in part, each once
  bool has_break = false;
  bool has_continue = false;
};

// The integers from `low` to `high`, both included, as the zero-extended bits of the subject's type.
struct Interval {
  u64 low = 0;
  u64 high = 0;
  bool is_empty = false;
};

struct BodyFacts {
  u32 first_node = 0;
  std::span<NodeFacts> nodes;  // for the function's subtree
  std::span<const Local> locals;
  std::span<const SourceLoop> loops;

  const NodeFacts& operator[](NodeId node) const { return nodes[node.index - first_node]; }
  const Local& operator[](LocalId local) const { return locals[local.index]; }
  const SourceLoop& operator[](SourceLoopId loop) const { return loops[loop.index]; }
};

}  // namespace nx::front
