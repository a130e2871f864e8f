// frontend/check/program.h: a checked program. Nothing changes it afterwards, so several threads may lower from it.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "frontend/check/facts.h"
#include "ir/records.h"
#include "ir/stage.h"
#include "ir/target/target.h"
#include "support/arena.h"

namespace nx::front {

// The functions of std/runtime/ that generated code calls, with their names there.
enum class RuntimeFunction : u8 {
  Start,
  Trap,
  TrapWithText,
  MemoryCopy,
  MemoryFill,
  FmaF32,
  FmaF64,
  Fault,
  CpuProbe,
  PrintBegin,
  PrintEnd,
  PutText,
  PutStr,
  PutSigned,
  PutUnsigned,
  PutHex,
  PutChar,
  PutBool,
  PutF32,
  PutF64,
  PutVariant,
  PutPadding,
  FormatBegin,
  FormatEnd,
  AppendBegin,
  TextEqual,
  LaunchKernel,
  SendLaunch,
};
inline constexpr std::string_view kRuntimeFunctionNames[] = {
    "start",        "trap",         "trap_with_text", "memory_copy",  "memory_fill", "fma_f32",       "fma_f64",
    "fault",        "cpu_probe",    "print_begin",    "print_end",    "put_text",    "put_str",       "put_signed",
    "put_unsigned", "put_hex",      "put_char",       "put_bool",     "put_f32",     "put_f64",       "put_variant",
    "put_padding",  "format_begin", "format_end",     "append_begin", "text_equal",  "launch_kernel", "send_launch"};

// One call of a runtime function that prints.
struct FormatPiece {
  RuntimeFunction function = RuntimeFunction::PutText;
  ConstantId text;   // a `str`: for PutText the text, with the line's end in the last one; for PutVariant the names
  u32 argument = 0;  // its position among the arguments after the format, or in a payload among the fields
  u64 style = 0;     // as the runtime takes it
  // If there are any, this piece and so many after it print the payload of `argument`, if that is this variant.
  u32 payload_pieces = 0;
  u32 variant = 0;
};

struct Format {
  u32 descriptor = 1;  // stdout or stderr
  std::span<const FormatPiece> pieces;
  // With FormatBegin or AppendBegin, the first argument is where the text goes, and the second is the format.
  RuntimeFunction begin = RuntimeFunction::PrintBegin;
  ConstantId append;                           // for AppendBegin: the method, as a function pointer
  std::span<const RuntimeFunction> functions;  // all that it calls
};

using StageFunctionId = Id<struct StageFunctionTag>;

enum class StageRole : u8 { Argument, Inputs, Resource };  // an argument is a uniform or a slice, as in a kernel

struct StageParameter {
  StageRole role = StageRole::Argument;
  u32 first = 0;  // among the interface's inputs or resources
  u32 count = 0;  // of inputs
};

struct StageFunction {
  StageInterface interface;
  std::vector<StageParameter> parameters;
  SourceTypeId arguments;  // the type of a kernel that takes only those
};

// A function with its type arguments.
struct Instance {
  std::string name;  // as in `Stack<i64>.push`; two files may each have a function of one name
  const SyntaxTree* tree = nullptr;
  NodeId node;          // a Function or a Test
  NodeId block;         // its body; absent when Extern
  SourceTypeId type;    // a Function type
  FeatureSet features;  // the target's, with those of `@cpu`
  Linkage linkage = Linkage::Internal;
  Inlining inlining = Inlining::Default;
  bool is_unchecked = false;      // by attribute or by option
  bool is_address_taken = false;  // it is named other than in a call
  bool never_returns = false;
  bool is_interrupt = false;
  bool makes_tail_call = false;
  bool is_tail_called = false;   // by name
  bool is_for_gpu = false;       // a kernel, or the instance that kernels call
  bool is_gpu_only = false;      // the host's instance, which cannot run: it does what only a kernel may
  std::array<u32, 3> threads{};  // of a kernel's block
  u32 kernel_number = 0;         // in Program::kernels
  StageFunctionId stage;         // of the instance of a `@vertex` or `@fragment` function that is for the GPU
  std::string section;
  BodyFacts body;

  bool is_kernel() const { return threads[0] != 0; }
};

// A global `var`.
struct Variable {
  std::string_view name;
  Span span;
  SourceTypeId type;
  u32 alignment = 1;
  Linkage linkage = Linkage::Internal;
  bool is_shared = false;
  ConstantId initializer;  // absent when it starts as zero, or is Extern
};

enum class DeclarationKind : u8 {
  Function,
  Struct,
  Enum,
  Alias,
  Constant,
  Variable,
  Module,  // the name after `import ... as`
  // Predeclared, and without syntax.
  Type,
  Builtin,
  Variant,
};

// A name at the top level of a file, a function of a struct or enum, or a predeclared name.
struct Declaration {
  DeclarationKind kind = DeclarationKind::Function;
  NameId name;
  FileId file;
  NodeId node;
  DeclarationId owner;  // the struct or enum that it belongs to
};

// It may hold functions that nothing reaches: the roots are `start`, `main`, the runtime, and exports.
struct Program {
  Target target;
  Names names;
  Pool<FileId, std::unique_ptr<SyntaxTree>> trees;  // null for a file of the SourceMap that is not this program's
  Pool<DeclarationId, Declaration> declarations;
  SourceTypes types;
  Constants constants;
  Pool<InstanceId, Instance> instances;
  Pool<VariableId, Variable> variables;
  Pool<StageFunctionId, StageFunction> stage_functions;
  Pool<FormatId, Format> formats;
  Pool<IntervalId, Interval> intervals;
  Arena arena;  // holds what the spans above point to

  FileId root_file;
  FileId prelude_file;                  // declares Option and Result
  std::vector<InstanceId> kernels;      // those of the root file, and those that are launched
  Span first_launch;                    // that the entry reaches, if any does
  InstanceId main;                      // or the chosen test; absent without an entry
  std::vector<std::string> test_names;  // of the root file, in order
  // Start needs an entry; CpuProbe and those that print are present only if used. All are absent without the runtime.
  std::array<InstanceId, std::size(kRuntimeFunctionNames)> runtime_functions;

  InstanceId runtime(RuntimeFunction function) const { return runtime_functions[static_cast<size_t>(function)]; }
};

// The names of the predeclared methods of an Option or a Result. Any other type has none.
std::vector<std::string_view> outcome_methods(const Program& program, SourceTypeId type);

// As it is written in Nx. A name that would be very long ends in "...".
std::string type_name(const Program& program, SourceTypeId type);

}  // namespace nx::front
