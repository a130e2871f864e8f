// tools/fuzz/places.cpp: variables and their parts, and the indexes, slices and pointers that reach them.
#include <algorithm>

#include "tools/fuzz/writer.h"

namespace nx::fuzz {

// It recurses only as deep as the generator nests types.
bool Writer::leads_to(TypeIndex from, TypeIndex wanted) const {
  const SourceType& type = types_[from];
  if (from == wanted) return true;
  if (type.kind == Kind::Struct) {
    return std::any_of(type.parts.begin(), type.parts.end(), [&](TypeIndex part) { return leads_to(part, wanted); });
  }
  return (type.kind == Kind::Array || type.kind == Kind::Slice || type.kind == Kind::Pointer) &&
         leads_to(type.element, wanted);
}

std::optional<Place> Writer::find_place(TypeIndex wanted, bool must_be_writable, u32 depth) {
  std::vector<u32> found;
  for (u32 i = 0; i < scope_.size(); ++i) {
    const Kind kind = types_[scope_[i].type].kind;
    const bool is_indirect = (kind == Kind::Slice || kind == Kind::Pointer) && scope_[i].type != wanted;
    if ((scope_[i].is_writable || is_indirect || !must_be_writable) && leads_to(scope_[i].type, wanted))
      found.push_back(i);
  }
  if (found.empty()) return std::nullopt;
  // Later variables are likelier, so that values flow on.
  const u32 first = random_.pick(found);
  Place place = scope_[std::max(first, random_.pick(found))];
  while (place.type != wanted) place = step_toward(place, wanted, depth);
  return place;
}

std::optional<Place> Writer::find_sequence(std::optional<TypeIndex> element, bool must_be_writable) {
  std::vector<Place> found;
  for (TypeIndex i = 0; i < types_.size(); ++i) {
    const Kind kind = types_[i].kind;
    if ((kind != Kind::Array && kind != Kind::Slice) || (element && types_[i].element != *element)) continue;
    if (const std::optional<Place> place = find_place(i, must_be_writable && kind == Kind::Array, 0))
      found.push_back(*place);
  }
  return found.empty() ? std::nullopt : std::optional(random_.pick(found));
}

Place Writer::step_toward(const Place& place, TypeIndex wanted, u32 depth) {
  const SourceType type = types_[place.type];
  if (type.kind == Kind::Pointer) return {fill("(*{})", {place.text}), type.element, true};
  if (type.kind != Kind::Struct) {
    return {fill("{}[{}]", {place.text, index_into(place, depth)}), type.element,
            place.is_writable || type.kind == Kind::Slice};
  }
  u32 field = random_.below(type.parts.size());
  while (!leads_to(type.parts[field], wanted)) field = (field + 1) % type.parts.size();
  return {place.text + ".f" + std::to_string(field), type.parts[field], place.is_writable};
}

// An i64 from 0 to `limit` - 1.
std::string Writer::below(u32 limit, u32 depth) {
  if (depth == 0 || random_.one_in(3)) return std::to_string(random_.below(limit));
  const std::string value = expression(any_integer(), depth - 1);
  switch (random_.below(3)) {
    case 0: return fill("({} as i64 & {})", {value, std::to_string(limit - 1)});
    case 1: return fill("(({} as u32 % {}) as i64)", {value, std::to_string(limit)});
    default: return fill("(max(min({} as i64, {}), 0))", {value, std::to_string(limit - 1)});
  }
}

std::string Writer::index_into(const Place& place, u32 depth) {
  for (size_t i = scope_.size(); i-- > 0;) {
    const std::vector<std::string>& within = scope_[i].indexes;
    if (within.empty()) continue;
    const bool is_safe = std::find(within.begin(), within.end(), place.text) != within.end();
    if (is_safe ? is_plain_ || !random_.one_in(4) : risks_trap()) {
      return risks_trap() ? fill("({} {} 1)", {scope_[i].text, random_.one_in(2) ? "+" : "-"}) : scope_[i].text;
    }
  }
  const SourceType type = types_[place.type];
  // A call is no constant, so an index out of range is a trap and not an error.
  if (risks_trap() && !is_plain_)
    return fill("(same({}))",
                {depth > 0 && random_.one_in(3) ? expression(any_integer(), depth - 1) : below(type.count + 1, depth)});
  if (type.kind != Kind::Slice || depth == 0) return below(type.count, depth);
  if (random_.one_in(3)) return fill("({}.len - 1)", {place.text});
  return fill("({} as u64 % {}.len as u64)", {expression(any_integer(), depth - 1), place.text});
}

// Into the bytes of an array of integers, at any alignment. Only integers have no bits that are unspecified.
std::optional<std::string> Writer::punned_pointer(TypeIndex pointee) {
  const SourceType type = types_[pointee];
  const SourceType lane = type.kind == Kind::Vector ? types_[type.element] : type;
  const std::optional<Place> items = find_sequence(std::nullopt, true);
  if (!items || lane.kind != Kind::Integer || lane.is_parameter) return std::nullopt;
  const SourceType element = types_[types_[items->type].element];
  const u32 room = types_[items->type].count * element.bits / 8;
  const u32 size = std::max(type.count, 1U) * lane.bits / 8;
  if (element.kind != Kind::Integer || size > room) return std::nullopt;
  return fill("((&{}[0] as *u8 + {}) as *{})", {items->text, below(room - size + 1, 1), type.name});
}

// Where there is nothing to point at, `reference` allocates, which a kernel cannot.
bool Writer::can_make(TypeIndex type) {
  const Kind kind = types_[type].kind;
  if (!is_on_device_ || (kind != Kind::Pointer && kind != Kind::Slice)) return true;
  const TypeIndex element = types_[type].element;
  return (kind == Kind::Pointer ? find_place(element, true, 0) : find_sequence(element, true)).has_value();
}

// A pointer, or a slice that is not empty.
std::string Writer::reference(TypeIndex type, u32 depth) {
  const TypeIndex element = types_[type].element;
  if (types_[type].kind == Kind::Pointer) {
    if (const std::optional<std::string> punned = random_.one_in(2) ? punned_pointer(element) : std::nullopt)
      return *punned;
    const std::optional<Place> place = find_place(element, true, depth);
    return place ? fill("(&{})", {place->text}) : fill("(spare<{}>())", {name_of(element)});
  }
  const std::optional<Place> place = find_sequence(element, true);
  if (!place) return fill("(spare<{}>()[0..1])", {name_of(element)});
  const u32 count = types_[place->type].count;
  if (risks_trap()) return fill("({}[same({})..])", {place->text, below(count + 2, depth)});
  if (count < 2 || random_.one_in(3)) return fill("({}[..])", {place->text});
  return fill("({}[{}..{} + {}])",
              {place->text, below(count / 2, depth), std::to_string(count / 2), below(count - count / 2 + 1, depth)});
}

}  // namespace nx::fuzz
