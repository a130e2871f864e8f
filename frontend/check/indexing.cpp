// frontend/check/indexing.cpp: completes the index, once the program has been checked.
#include "frontend/check/checker.h"

namespace nx::front {

void Checker::finish_index() {
  is_sketching = true;
  for (const DeclarationId declaration : program.declarations.ids()) {
    const Declaration found = program.declarations[declaration];
    if (!found.node) continue;
    if (!files_[found.file].is_std && !declarations_[declaration].is_instantiated) sketch(declaration);
    const Span name = name_span(declaration);
    add_reference(
        {name, name, found.kind == DeclarationKind::Module ? SourceTypeId() : declarations_[declaration].value.type});
    for (const NodeId member : members_of(declaration)) {
      const Span span = tree(found.file).token_span(tree(found.file)[member].token);
      add_reference({span, span});
    }
  }
  finish_pending();

  // The parts of one reference may have been found at different times.
  std::vector<Reference>& references = options_.index->references;
  const auto place = [](const Reference& reference) {
    return u64{reference.use.file.index} << 32 | reference.use.begin;
  };
  std::ranges::stable_sort(references, {}, place);
  size_t kept = 0;
  for (const Reference reference : references) {
    if (kept == 0 || place(references[kept - 1]) != place(reference)) references[kept++] = reference;
    Reference& first = references[kept - 1];
    if (!first.declaration.file) first.declaration = reference.declaration;
    if (!first.type) first.type = reference.type;
  }
  references.resize(kept);
}

void Checker::add_reference(Reference reference) {
  if (reference.type == kErrorType) reference.type = {};
  if (reference.declaration.file == prelude_) reference.declaration = {};
  if (reference.use.file != prelude_) options_.index->references.push_back(reference);
}

// Each type parameter stands for a struct of its name that has no fields.
void Checker::sketch(DeclarationId declaration) {
  const Declaration found = program.declarations[declaration];
  std::vector<SourceTypeId> stand_ins;
  for (const DeclarationId part : {found.owner, declaration}) {
    for (const NodeId parameter : part ? type_parameters(part) : std::span<const NodeId>()) {
      const DeclarationId named =
          program.declarations.add(Declaration{DeclarationKind::Type, tree(found.file).name(parameter)});
      declarations_.add();
      stand_ins.push_back(type_table.record(SourceTypeKind::Struct, named, {}));
      set_size(stand_ins.back(), 1, 1, {});
    }
  }
  if (found.kind == DeclarationKind::Function) {
    instantiate(declaration, stand_ins, {});
  } else if (!stand_ins.empty()) {
    record_type(declaration, stand_ins, {});
  }
}

}  // namespace nx::front
