// ir/module.h: a program's declarations and data. It does not change once code generation starts, so every thread
// reads it without a lock. Function bodies are not here: a BodyProvider makes them on demand.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/records.h"
#include "ir/stage.h"

namespace nx {

class Builder;

enum class Passing : u8 {
  Value,
  Borrowed,   // a pointer to `size` bytes that nothing writes during the call, and that are not kept after it
  Result,     // a pointer to `size` bytes that the callee fills, and that nothing else reaches during the call
  StackCopy,  // a pointer to `size` bytes that the call copies among its stack arguments; the callee sees the copy
};

struct Param {
  TypeId type;
  Passing passing = Passing::Value;
  u32 size = 0;
  u32 alignment = 0;

  bool operator==(const Param&) const = default;
};

inline constexpr u32 kMostResults = 4;

// The front end has already taken aggregates apart, by the C ABI where C may be on the other side. So a back end has
// one convention: each value takes the next C argument or result register of its class, and arguments that find none
// go on the stack. No vector here is wider than the module's own vector registers.
struct Signature {
  std::vector<Param> params;
  std::vector<TypeId> results;
  bool is_variadic = false;  // a call may have more operands, all plain values

  bool operator==(const Signature&) const = default;
};

// The runtime's functions that passes, back ends and runners call by themselves, and its allocator.
enum class Routine : u8 {
  Start,
  Trap,
  TrapWithText,
  MemoryCopy,
  MemoryFill,
  FmaF32,
  FmaF64,
  Fault,
  Launch,
  Allocate,
  Free
};
inline constexpr std::string_view kRoutineNames[] = {"start",       "trap",          "trap_with_text", "memory_copy",
                                                     "memory_fill", "fma_f32",       "fma_f64",        "fault",
                                                     "send_launch", "heap_allocate", "heap_free"};

using KernelId = Id<struct KernelTag>;
inline constexpr u32 kMostBlockThreads = 1024;
inline constexpr u32 kMostArgumentBytes = 4096;

// A kernel's arguments lie in one block, laid out as the C struct of its parameters.
struct KernelParam {
  NameId name;
  TypeId source_type;
  u32 offset = 0;
  bool is_slice = false;    // its length is in the block; the pointer there is the host's, and of no use to the kernel
  bool is_written = false;  // a slice that is not const
  u32 element_size = 0;     // of a slice
};

// An entry point of a module for a GPU. The function has no result. Its first parameter points at the block of
// arguments, in constant memory, and one more for each slice points at that slice's elements, in global memory.
struct Kernel {
  FuncId function;
  std::array<u32, 3> threads{1, 1, 1};  // of a block
  u32 argument_bytes = 0;
  std::vector<KernelParam> params;
  StageInterface interface;  // of a vertex or fragment stage, whose other parameters are in `params`

  bool is_stage() const { return interface.stage != Stage::Compute; }
};

struct Module {
  explicit Module(const Target& target);

  NameId add_name(std::string text) { return names.add(std::move(text)); }
  const std::string& name_of(FuncId id) const { return names[functions[id].name]; }
  const std::string& name_of(GlobalId id) const { return names[globals[id].name]; }

  const Signature& signature_of(FuncId id) const { return signatures[functions[id].signature]; }
  // The module's target with the function's own features.
  Target target_of(FuncId id) const { return {target.arch, target.system, functions[id].features}; }
  // None in a module without that part of the runtime.
  FuncId routine(Routine which) const { return routines[static_cast<size_t>(which)]; }

  std::span<const FuncId> functions_named_by(FuncId id) const {
    return items_in(function_refs, functions[id].functions);
  }
  std::span<const GlobalId> globals_named_by(FuncId id) const { return items_in(global_refs, functions[id].globals); }
  std::span<const u8> bytes_of(GlobalId id) const { return items_in(data, globals[id].bytes); }
  std::span<const DataAddress> addresses_in(GlobalId id) const {
    return items_in(data_addresses, globals[id].addresses);
  }

  Target target;
  Pool<FuncId, Function> functions;
  Pool<GlobalId, Global> globals;
  Pool<SignatureId, Signature> signatures;
  Pool<TypeId, Type> types;        // the value types, then source types
  Pool<KernelId, Kernel> kernels;  // only for a GPU, where a `@shared var` is a global in AddressSpace::Shared
  Pool<FileId, std::string> files;
  Pool<NameId, std::string> names;
  std::array<FuncId, std::size(kRoutineNames)> routines;

  std::vector<StructField> fields;
  std::vector<FuncId> function_refs;
  std::vector<GlobalId> global_refs;
  std::vector<u8> data;
  std::vector<DataAddress> data_addresses;
};

// Makes bodies on one thread, in scratch memory of its own.
class BodyLoader {
 public:
  virtual ~BodyLoader() = default;
  // Starts the builder's body afresh and fills it. The function is not extern.
  virtual void load(FuncId function, Builder& builder) = 0;
};

// Source that has been checked, or text IR that has been parsed.
class BodyProvider {
 public:
  virtual ~BodyProvider() = default;
  virtual const Module& module() const = 0;
  virtual std::unique_ptr<BodyLoader> make_loader() const = 0;
};

}  // namespace nx
