#include "frontend/lower/conventions.h"

#include <algorithm>

namespace nx::front::lowering {
namespace {

// The scalars and vectors in a small type, with arrays and unions opened up.
struct Leaves {
  std::vector<Part> parts;
  bool has_union = false;
};

Leaves leaves_of(const SourceTypes& types, const Shapes& shapes, SourceTypeId root) {
  Leaves leaves;
  std::vector<Field> pending{{.type = root}};
  const auto push_fields = [&pending](std::span<const Field> fields, u32 base) {
    for (const Field& field : fields) pending.push_back({.type = field.type, .offset = base + field.offset});
  };
  while (!pending.empty()) {
    const auto [name, id, offset] = pending.back();
    pending.pop_back();
    const SourceType& type = types[id];
    if (type.size == 0) continue;
    if (type.kind == SourceTypeKind::Struct) {
      push_fields(types.fields(id), offset);
    } else if (type.kind == SourceTypeKind::TaggedEnum) {
      leaves.has_union = true;
      pending.push_back({.type = type.element, .offset = offset});
      for (const Variant& variant : types.variants(id)) push_fields(types.payload(variant), offset);
    } else if (type.kind == SourceTypeKind::Array) {
      const u32 stride = types[type.element].size;
      for (u32 i = 0; i < type.count; ++i) pending.push_back({.type = type.element, .offset = offset + i * stride});
    } else {
      for (const Part part : shapes.parts(id)) leaves.parts.push_back({offset + part.offset, part.type});
    }
  }
  std::stable_sort(leaves.parts.begin(), leaves.parts.end(), [](Part a, Part b) { return a.offset < b.offset; });
  return leaves;
}

u64 hash_of(const Signature& signature) {
  u64 hash = signature.results.size();
  for (const TypeId type : signature.results) hash = hash_combine(hash, type.index);
  for (const Param& param : signature.params) hash = hash_combine(hash, u64{param.size} << 32 | param.type.index);
  return hash;
}

}  // namespace

ArgumentBlock argument_block(const SourceTypes& types, SourceTypeId kernel_type) {
  ArgumentBlock block;
  for (const SourceTypeId type : types.parameters(kernel_type)) {
    block.fields.push_back({.type = type, .offset = static_cast<u32>(align_up(block.size, types[type].alignment))});
    block.size = block.fields.back().offset + types[type].size;
    block.alignment = std::max(block.alignment, types[type].alignment);
  }
  block.size = static_cast<u32>(align_up(block.size, block.alignment));
  return block;
}

Conventions::Conventions(const SourceTypes& types, const Shapes& shapes, Module& module)
    : types_(types), shapes_(shapes), module_(module), conventions_(2 * size_t{types.pool.size()}) {}

SignatureId Conventions::add(SourceTypeId function_type, Abi abi) {
  Convention& convention = conventions_[position(function_type, abi)];
  if (convention.signature) return convention.signature;
  AbiClassifier classifier(module_.target.arch);
  Signature signature;

  const SourceTypeId result = types_[function_type].element;
  convention.result = abi == Abi::C ? c_passage(result, classifier, true) : internal_passage(result, kMostResults);
  add_result(signature, convention, abi);

  convention.parameters.offset = static_cast<u32>(passages_.size());
  for (const SourceTypeId type : types_.parameters(function_type)) {
    passages_.push_back(abi == Abi::C ? c_passage(type, classifier, false) : internal_passage(type, kMostParts));
    add_parameter(signature, passages_.back());
    ++convention.parameters.size;
  }

  if (types_[function_type].is_variadic) {
    signature.is_variadic = variadic_passing(module_.target.arch) != VariadicPassing::InBuffer;
    if (!signature.is_variadic) signature.params.push_back({kPtr});
  }
  convention.signature = intern(std::move(signature));
  return convention.signature;
}

SignatureId Conventions::add_kernel(SourceTypeId kernel_type) {
  const ArgumentBlock block = argument_block(types_, kernel_type);
  Signature signature{{{kPtr, Passing::Borrowed, block.size, block.alignment}}};
  for (const Field& field : block.fields) {
    if (types_.kind(field.type) == SourceTypeKind::Slice) signature.params.push_back({kPtr});
  }
  return intern(std::move(signature));
}

Passage Conventions::internal_passage(SourceTypeId type, size_t most_values) const {
  const std::span<const Part> parts = shapes_.parts(type);
  const u32 widest = vector_register_bytes(module_.target);
  const bool fits = shapes_.is_split(type) && parts.size() <= most_values &&
                    std::all_of(parts.begin(), parts.end(),
                                [widest](Part part) { return !is_vector(part.type) || size_of(part.type) <= widest; });
  return {fits ? Route::Parts : Route::Borrowed, type};
}

Passage Conventions::c_passage(SourceTypeId type, AbiClassifier& classifier, bool is_result) const {
  const SourceType& found = types_[type];
  const Leaves leaves = found.size <= kLargestRegisterAggregate ? leaves_of(types_, shapes_, type) : Leaves{};
  AbiType described{found.size, found.alignment, !types_.is_scalar(type), leaves.has_union, leaves.parts};
  // Only Nx is on the other side of a vector, and it takes one by reference.
  const bool is_vector_value =
      found.kind == SourceTypeKind::Vector ||
      std::any_of(leaves.parts.begin(), leaves.parts.end(), [](Part leaf) { return is_vector(leaf.type); });
  if (is_vector_value) described.size = std::max(described.size, kLargestRegisterAggregate + 1);

  const AbiValue value = is_result ? classifier.result(described) : classifier.argument(described);
  switch (value.how) {
    case AbiClass::Pieces: return {Route::Pieces, type, value};
    case AbiClass::Widened: return {Route::Widened, type, value};
    case AbiClass::Reference: return {is_result ? Route::Borrowed : Route::Copied, type, value};
    case AbiClass::Stack: break;
  }
  return {Route::Borrowed, type, value};
}

std::vector<TypeId> Conventions::value_types(const Passage& passage) const {
  if (passage.route == Route::Widened) return {kI32};
  std::vector<TypeId> types;
  for (const Part part : passage.route == Route::Parts ? shapes_.parts(passage.type) : passage.abi.pieces()) {
    types.push_back(part.type);
  }
  return types;
}

void Conventions::add_result(Signature& signature, Convention& convention, Abi abi) const {
  if (convention.result.route != Route::Borrowed) {
    signature.results = value_types(convention.result);
    return;
  }
  const SourceType& type = types_[convention.result.type];
  signature.params.push_back({kPtr, Passing::Result, type.size, type.alignment});
  convention.returns_result_pointer = abi == Abi::C && returns_result_pointer(module_.target.arch);
  if (convention.returns_result_pointer) signature.results.push_back(kPtr);
}

void Conventions::add_parameter(Signature& signature, const Passage& passage) const {
  const SourceType& type = types_[passage.type];
  if (passage.route == Route::Borrowed) {
    const Passing passing = passage.abi.how == AbiClass::Stack ? Passing::StackCopy : Passing::Borrowed;
    signature.params.push_back({kPtr, passing, type.size, type.alignment});
  } else if (passage.route == Route::Copied) {
    signature.params.push_back({kPtr});
  } else {
    for (const TypeId value : value_types(passage)) signature.params.push_back({value});
  }
}

SignatureId Conventions::intern(Signature signature) {
  const u64 hash = hash_of(signature);
  const auto [first, last] = signatures_by_hash_.equal_range(hash);
  for (auto known = first; known != last; ++known) {
    if (module_.signatures[known->second] == signature) return known->second;
  }
  const SignatureId id = module_.signatures.add(std::move(signature));
  signatures_by_hash_.emplace(hash, id);
  return id;
}

}  // namespace nx::front::lowering
