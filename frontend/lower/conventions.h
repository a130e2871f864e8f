// frontend/lower/conventions.h: how the arguments and result of each function type become a Signature.
#pragma once

#include <map>
#include <vector>

#include "frontend/lower/shapes.h"
#include "ir/module.h"

namespace nx::front::lowering {

enum class Abi : u8 { Internal, C };

enum class Route : u8 {
  Parts,     // of a split type, each as it is
  Pieces,    // its bytes, cut up as C wants them
  Widened,   // a narrow integer or a bool as an i32
  Borrowed,  // a pointer to bytes that stay as they are; for a result, to where it goes
  Copied,    // a pointer to a copy that the callee may change
};

// How one argument or result travels.
struct Passage {
  Route route = Route::Parts;
  SourceTypeId type;
  AbiValue abi;  // for Route::Pieces
};

struct Convention {
  SignatureId signature;
  Passage result;
  Range parameters;
  bool returns_result_pointer = false;
};

// A kernel's parameters, laid out as a C struct.
struct ArgumentBlock {
  std::vector<Field> fields;
  u32 size = 0;
  u32 alignment = 1;
};

ArgumentBlock argument_block(const SourceTypes& types, SourceTypeId kernel_type);

class Conventions {
 public:
  Conventions(const SourceTypes& types, const Shapes& shapes, Module& module);

  // Adds the signature to the module if it is new.
  SignatureId add(SourceTypeId function_type, Abi abi);
  // See Kernel in ir/module.h.
  SignatureId add_kernel(SourceTypeId kernel_type);
  // Of one that was added.
  const Convention& of(SourceTypeId function_type, Abi abi) const { return conventions_[position(function_type, abi)]; }
  std::span<const Passage> parameters(const Convention& convention) const {
    return items_in(passages_, convention.parameters);
  }

 private:
  static size_t position(SourceTypeId type, Abi abi) { return 2 * size_t{type.index} + static_cast<size_t>(abi); }

  Passage internal_passage(SourceTypeId type, size_t most_values) const;
  Passage c_passage(SourceTypeId type, AbiClassifier& classifier, bool is_result) const;
  std::vector<TypeId> value_types(const Passage& passage) const;
  void add_result(Signature& signature, Convention& convention, Abi abi) const;
  void add_parameter(Signature& signature, const Passage& passage) const;
  SignatureId intern(Signature signature);

  const SourceTypes& types_;
  const Shapes& shapes_;
  Module& module_;
  std::vector<Convention> conventions_;
  std::vector<Passage> passages_;
  std::multimap<u64, SignatureId> signatures_by_hash_;
};

}  // namespace nx::front::lowering
