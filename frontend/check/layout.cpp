// frontend/check/layout.cpp: the members, sizes and alignments of structs, enums and arrays. A type is laid out when
// something needs its size or its members, so one may point to itself.
#include "frontend/check/body_checker.h"

namespace nx::front {
namespace {

// Places fields one after the other, as C does.
struct Placement {
  u64 size = 0;
  u32 alignment = 1;

  u32 add(const SourceType& type) {
    const u64 offset = align_up(size, type.alignment);
    size = offset + type.size;
    alignment = std::max(alignment, type.alignment);
    return static_cast<u32>(offset);
  }
};

// Gives each variant its number: the one written, or the one after the last.
void number_variants(Checker& checker, BodyChecker& body, const SyntaxTree& tree, NodeList nodes, SourceTypeId tag,
                     std::vector<Variant>& variants) {
  const SourceType integer = checker.types[tag];
  KeyMap<NodeId> taken;
  i128 next = 0;
  for (size_t at = 0; at < nodes.size(); ++at) {
    if (const NodeId written = tree.child(nodes[at], 1)) {
      const Known value = body.check_constant(written, tag);
      if (value.type == kErrorType) return;
      next = checker.constant_table.integer(ConstantId(value.reference));
    }
    const u64 bits = zero_extend(static_cast<u64>(next), 8 * integer.size);
    if (!bounds_of(integer).contains(next)) {
      body.error_at(nodes[at], kConstantOutOfRange, {next, tag})
          .with_fix("give the enum a wider type, as in `enum E: i64`");
      return;
    }
    if (const NodeId first = taken.find(bits)) {
      body.error_at(nodes[at], kVariantNumberTaken, {tree.name(nodes[at]), next, tree.name(first)})
          .with_note(body.site(first).span, "that variant is here");
    } else {
      taken.add(bits, nodes[at]);
    }
    variants[at].number = bits;
    ++next;
  }
}

}  // namespace

Checker::TypeState& Checker::state_of(SourceTypeId type) {
  if (type.index >= type_states_.size()) type_states_.resize(2 * types.pool.size());
  return type_states_[type];
}

SourceTypeId Checker::record_type(DeclarationId declaration, TypeList arguments, Site use) {
  const SourceTypeKind kind = program.declarations[declaration].kind == DeclarationKind::Struct ? SourceTypeKind::Struct
                              : declarations_[declaration].has_payloads ? SourceTypeKind::TaggedEnum
                                                                        : SourceTypeKind::Enum;
  const SourceTypeId next = types.pool.next_id();
  const SourceTypeId type = type_table.record(kind, declaration, arguments);
  if (type != next) return type;
  const OriginId origin = arguments.empty() ? OriginId() : add_origin(declaration, {.site = use, .type = type});
  state_of(type) = {use, origin};
  declarations_[declaration].is_instantiated = true;
  return has_given_up_ ? kErrorType : type;
}

SourceTypeId Checker::array_type(SourceTypeId element, u32 count, Site use) {
  const SourceTypeId next = types.pool.next_id();
  const SourceTypeId type = type_table.array_of(element, count);
  if (type == next) state_of(type).first_use = use;
  return type;
}

bool Checker::lay_out(SourceTypeId type, Site use) {
  if (types[type].alignment != 0) return type != kErrorType;
  const Progress progress = state_of(type).progress;
  if (progress == Progress::Running) {
    error(use.span.file ? use : state_of(type).first_use, kContainsItself, {type})
        .with_fix(types.kind(type) == SourceTypeKind::Enum
                      ? "give the number a name with `const`, and use that in both places"
                      : "hold it through a pointer or a slice");
  }
  if (progress != Progress::Waiting) return false;
  state_of(type).progress = Progress::Running;
  bool is_laid_out = false;
  if (types.kind(type) == SourceTypeKind::Array) {
    is_laid_out = lay_out_array(type);
  } else if (const Declaration found = program.declarations[types[type].declaration];
             enter(tree(found.file), found.node)) {
    is_laid_out = types.kind(type) == SourceTypeKind::Struct ? lay_out_struct(type) : lay_out_enum(type);
    leave();
  }
  state_of(type).progress = Progress::Done;
  return is_laid_out;
}

// Later phases walk a type's parts by recursion, so their depth has a limit.
bool Checker::lay_out_part(SourceTypeId whole, SourceTypeId part, Site use) {
  constexpr u32 kDeepest = 1024;
  if (!lay_out(part, use)) return false;
  const u32 nesting = state_of(part).nesting + 1;
  state_of(whole).nesting = std::max(state_of(whole).nesting, nesting);
  if (nesting > kDeepest) error(use, kNestedTooDeep, {kDeepest}).with_fix("hold a part through a pointer");
  return nesting <= kDeepest;
}

bool Checker::set_size(SourceTypeId type, u64 size, u32 alignment, Site site) {
  size = align_up(size, alignment);
  if (size > kLargestType) {
    error(site, kTypeTooLarge, {type, size}).with_fix("take so much memory from `alloc` in std/mem.nx");
    return false;
  }
  program.types.pool[type].size = static_cast<u32>(size);
  program.types.pool[type].alignment = alignment;
  return true;
}

bool Checker::lay_out_array(SourceTypeId type) {
  const SourceTypeId element = types[type].element;
  const Site site = state_of(type).first_use;
  return lay_out_part(type, element, site) &&
         set_size(type, u64{types[type].count} * types[element].size, types[element].alignment, site);
}

bool Checker::lay_out_struct(SourceTypeId type) {
  const DeclarationId declaration = types[type].declaration;
  const SyntaxTree& syntax = tree_of(declaration);
  const NodeId node = program.declarations[declaration].node;
  BodyChecker body(*this, syntax, declaration, types.arguments(type), state_of(type).origin);
  Placement placement{0, body.check_alignment(syntax.record_parts(node).attributes, "a struct")};
  std::vector<Field> fields;
  bool is_sound = true;
  for (const NodeId member : members_of(declaration)) {
    const SourceTypeId field = body.resolve_type(syntax.child(member, 0));
    body.note_use(member, body.site(member).span, field);
    is_sound &= lay_out_part(type, field, body.site(member));
    if (is_sound) fields.push_back({syntax.name(member), field, placement.add(types[field])});
  }
  program.types.pool[type].members = append_range<Field>(program.types.all_fields, fields);
  return is_sound && set_size(type, placement.size, placement.alignment, body.site(node));
}

bool Checker::lay_out_enum(SourceTypeId type) {
  const DeclarationId declaration = types[type].declaration;
  const SyntaxTree& syntax = tree_of(declaration);
  const NodeId node = program.declarations[declaration].node;
  const RecordParts parts = syntax.record_parts(node);
  BodyChecker body(*this, syntax, declaration, types.arguments(type), state_of(type).origin);
  for (const NodeId attribute : parts.attributes)
    body.error_at(attribute, kUnknownAttribute, {syntax.name(attribute), "an enum"});
  const SourceTypeId tag = parts.tag_type ? body.resolve_type(parts.tag_type) : kI32Type;
  if (types.kind(tag) != SourceTypeKind::Integer) {
    body.error(parts.tag_type, kNeedsInteger, {"an enum's tag", tag});
    return false;
  }

  const NodeList nodes = members_of(declaration);
  std::vector<Variant> variants;
  std::vector<Field> fields;
  Placement largest;
  for (const NodeId member : nodes) {
    const NodeList payload = syntax.items(syntax.child(member, 0));
    variants.push_back({syntax.name(member), {static_cast<u32>(fields.size()), static_cast<u32>(payload.size())}});
    Placement placement;
    for (const NodeId written : payload) {
      const SourceTypeId field = body.resolve_result_type(written);
      if (!lay_out_part(type, field, body.site(written))) return false;
      fields.push_back({{}, field, placement.add(types[field])});
    }
    largest = {std::max(largest.size, placement.size), std::max(largest.alignment, placement.alignment)};
  }
  if (nodes.empty()) body.error_at(node, kNoVariants);
  number_variants(*this, body, syntax, nodes, tag, variants);

  const u32 start = static_cast<u32>(align_up(types[tag].size, largest.alignment));
  for (Field& field : fields) field.offset += start;
  const Range all_fields = append_range<Field>(program.types.all_fields, fields);
  for (Variant& variant : variants) variant.fields.offset += all_fields.offset;
  SourceType& laid_out = program.types.pool[type];
  laid_out.members = append_range<Variant>(program.types.all_variants, variants);
  laid_out.element = tag;
  laid_out.is_signed = types[tag].is_signed;
  return set_size(type, start + largest.size, std::max(types[tag].size, largest.alignment), body.site(node));
}

SourceTypeId Checker::find_part(SourceTypeId type, Site use, bool (*is_wanted)(SourceTypeKind)) {
  // Nested generics repeat their members, so each type is visited once.
  std::vector<SourceTypeId> pending{type};
  KeyMap<SourceTypeId> seen;
  while (!pending.empty()) {
    const SourceTypeId part = pending.back();
    pending.pop_back();
    const SourceTypeKind kind = types.kind(part);
    if (is_wanted(kind)) return part;
    if (kind < SourceTypeKind::Array || seen.find(part.index) || !lay_out(part, use)) continue;
    seen.add(part.index, part);
    if (kind == SourceTypeKind::Array) pending.push_back(types[part].element);
    if (kind == SourceTypeKind::Struct) {
      for (const Field& field : types.fields(part)) pending.push_back(field.type);
    } else if (kind == SourceTypeKind::TaggedEnum) {
      for (const Variant& variant : types.variants(part)) {
        for (const Field& field : types.payload(variant)) pending.push_back(field.type);
      }
    }
  }
  return {};
}

}  // namespace nx::front
