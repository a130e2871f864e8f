#include "frontend/check/constant_table.h"

#include <algorithm>

namespace nx::front {

ConstantId ConstantTable::scalar(SourceTypeId type, u64 bits) {
  bits = zero_extend(bits, 8 * std::max(types_[type].size, 1U));
  return constants_.pool.add(Constant{.is_zero = bits == 0, .type = type, .bits = bits});
}

ConstantId ConstantTable::zero(SourceTypeId type) {
  return types_.is_scalar(type) ? scalar(type, 0) : constants_.pool.add(Constant{ConstantKind::Zero, true, type});
}

ConstantId ConstantTable::function(SourceTypeId type, InstanceId instance) {
  return constants_.pool.add(Constant{ConstantKind::Function, false, type, instance.index});
}

ConstantId ConstantTable::address(SourceTypeId type, DataPlace place) {
  return constants_.pool.add(Constant{ConstantKind::Address, false, type, place.data.index, 0, place.offset});
}

ConstantId ConstantTable::slice(SourceTypeId type, DataPlace place, u32 count) {
  return constants_.pool.add(Constant{ConstantKind::Slice, false, type, place.data.index, count, place.offset});
}

ConstantId ConstantTable::string(std::string text) {
  const u64 hash = std::hash<std::string>()(text);
  const ConstantId known =
      strings_.find(hash, [&](ConstantId other) { return constants_.text(constants_[other].target()) == text; });
  if (known) return known;
  const u32 size = static_cast<u32>(text.size());
  const Constant bytes{ConstantKind::Text, false, type_table_.text_of(size), static_cast<u32>(constants_.texts.size())};
  constants_.texts.push_back(std::move(text));
  const ConstantId added = slice(kStrType, {constants_.pool.add(bytes)}, size);
  strings_.add(hash, added);
  return added;
}

bool ConstantTable::all_zero(std::span<const ConstantId> parts) const {
  return std::ranges::all_of(parts, [&](ConstantId part) { return constants_[part].is_zero; });
}

ConstantId ConstantTable::parts(SourceTypeId type, std::span<const ConstantId> parts) {
  const Range range = append_range(constants_.all_parts, parts);
  return constants_.pool.add(Constant{ConstantKind::Parts, all_zero(parts), type, range.offset, range.size});
}

ConstantId ConstantTable::repeat(SourceTypeId type, ConstantId element) {
  return constants_.pool.add(Constant{ConstantKind::Repeat, constants_[element].is_zero, type, element.index});
}

ConstantId ConstantTable::variant(SourceTypeId type, u32 position, std::span<const ConstantId> payload) {
  const u64 number = types_.variants(type)[position].number;
  if (types_.kind(type) == SourceTypeKind::Enum) return scalar(type, number);
  const Range range = append_range(constants_.all_parts, payload);
  const bool is_zero = number == 0 && all_zero(payload);
  return constants_.pool.add(Constant{ConstantKind::Variant, is_zero, type, range.offset, range.size, position});
}

ConstantId ConstantTable::with_type(ConstantId constant, SourceTypeId type) {
  Constant changed = constants_[constant];
  return std::exchange(changed.type, type) == type ? constant : constants_.pool.add(changed);
}

ConstantId ConstantTable::part(ConstantId whole, u32 position) {
  const Constant constant = constants_[whole];
  if (constant.kind == ConstantKind::Parts) return constants_.parts(whole)[position];
  if (constant.kind == ConstantKind::Repeat) return constant.target();
  if (constant.kind == ConstantKind::Text) return scalar(kU8Type, static_cast<u8>(constants_.text(whole)[position]));
  const SourceType& type = types_[constant.type];
  const SourceTypeId inner =
      type.kind == SourceTypeKind::Struct ? types_.fields(constant.type)[position].type : type.element;
  if (constant.kind == ConstantKind::Zero) return zero(inner);
  return read({constant.target(), constant.bits + u64{position} * types_[inner].size}, inner);
}

ConstantId ConstantTable::read(DataPlace place, SourceTypeId type) {
  if (types_[type].size == 0) return zero(type);
  while (constants_[place.data].type != type) {
    const SourceTypeId outer = constants_[place.data].type;
    u32 position = 0;
    if (types_.kind(outer) == SourceTypeKind::Struct) {
      const std::span<const Field> fields = types_.fields(outer);
      while (position + 1 < fields.size() && fields[position + 1].offset <= place.offset) ++position;
      place.offset -= fields[position].offset;
    } else {
      const u32 stride = types_[types_[outer].element].size;
      position = static_cast<u32>(place.offset / stride);
      place.offset %= stride;
    }
    place.data = part(place.data, position);
  }
  return place.data;
}

std::string ConstantTable::text(ConstantId string) {
  const Constant view = constants_[string];
  if (view.count > 0 && constants_[view.target()].kind == ConstantKind::Text) {
    return std::string(constants_.text(view.target()).substr(view.bits, view.count));
  }
  std::string bytes;
  for (u32 at = 0; at < view.count; ++at) {
    const ConstantId byte = part(string, at);
    bytes += static_cast<char>(constants_[byte].bits);
  }
  return bytes;
}

i128 ConstantTable::integer(ConstantId constant) const {
  return integer_of(types_[constants_[constant].type], constants_[constant].bits);
}

}  // namespace nx::front
