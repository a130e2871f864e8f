#include "frontend/lower/shapes.h"

#include <algorithm>

#include "frontend/check/operations.h"

namespace nx::front::lowering {
namespace {

// Calls `visit` for each field of a struct, and of every variant of an enum.
template <typename Visit>
void for_each_member(const SourceTypes& types, SourceTypeId type, Visit visit) {
  if (types.kind(type) == SourceTypeKind::Struct) {
    for (const Field& field : types.fields(type)) visit(field);
  } else if (types.kind(type) == SourceTypeKind::TaggedEnum) {
    for (const Variant& variant : types.variants(type)) {
      for (const Field& field : types.payload(variant)) visit(field);
    }
  }
}

// Parts are naturally aligned, so of two that overlap, one holds the other. False if a vector is in such a pair.
bool merge_overlaps(std::vector<Part>& parts) {
  std::sort(parts.begin(), parts.end(),
            [](Part a, Part b) { return a.offset != b.offset ? a.offset < b.offset : a.end() > b.end(); });
  size_t kept = 0;
  for (const Part part : parts) {
    if (kept == 0 || part.offset >= parts[kept - 1].end()) {
      parts[kept++] = part;
      continue;
    }
    Part& carrier = parts[kept - 1];
    if (part == carrier) continue;
    if (is_vector(carrier.type) || is_vector(part.type)) return false;
    carrier.type = integer_type(size_of(carrier.type));
  }
  parts.resize(kept);
  return true;
}

}  // namespace

Shapes::Shapes(const SourceTypes& types) : types_(types) {
  shapes_.resize(types.pool.size());
  for (const SourceTypeId type : types.pool.ids()) {
    if (!shapes_[type].is_known) find_with_members(type);
  }
}

u32 Shapes::first_part(SourceTypeId type, const Field& field) const {
  const std::span<const Part> all = parts(type);
  u32 position = 0;
  while (position < all.size() && all[position].offset < field.offset) ++position;
  return position;
}

void Shapes::find_with_members(SourceTypeId root) {
  std::vector<SourceTypeId> pending{root};
  while (!pending.empty()) {
    const SourceTypeId type = pending.back();
    const size_t depth = pending.size();
    if (!shapes_[type].is_known) {
      for_each_member(types_, type, [&](const Field& field) {
        if (!shapes_[field.type].is_known) pending.push_back(field.type);
      });
      if (pending.size() > depth) continue;
      find(type);
    }
    pending.pop_back();
  }
}

void Shapes::find(SourceTypeId type) {
  Shape& shape = shapes_[type];
  shape.is_known = true;
  shape.value_type = front::value_type(types_, type);
  gathered_.clear();
  if (shape.value_type != kVoid) {
    gathered_.push_back({0, shape.value_type});
  } else if (types_.kind(type) == SourceTypeKind::Slice) {
    gathered_ = {{0, kPtr}, {kSliceLenOffset, kI64}};
  } else if (types_.kind(type) == SourceTypeKind::Struct) {
    if (!gather(types_.fields(type))) return;
  } else if (types_.kind(type) == SourceTypeKind::TaggedEnum) {
    if (!gather_variants(type)) return;
  } else if (types_.kind(type) == SourceTypeKind::Array) {
    return;
  }
  if (gathered_.size() > kMostParts) return;
  shape.is_split = true;
  shape.parts = append_range<Part>(parts_, gathered_);
}

bool Shapes::gather(std::span<const Field> fields) {
  for (const Field& field : fields) {
    if (!is_split(field.type)) return false;
    for (const Part part : parts(field.type)) gathered_.push_back({field.offset + part.offset, part.type});
  }
  return true;
}

bool Shapes::gather_variants(SourceTypeId type) {
  gathered_.push_back({0, front::value_type(types_, types_[type].element)});
  for (const Variant& variant : types_.variants(type)) {
    if (!gather(types_.payload(variant))) return false;
  }
  return merge_overlaps(gathered_);
}

}  // namespace nx::front::lowering
