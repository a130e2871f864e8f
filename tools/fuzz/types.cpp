// tools/fuzz/types.cpp: the types that one program uses.
#include <fmt/core.h>

#include <algorithm>

#include "tools/fuzz/writer.h"

namespace nx::fuzz {

TypeIndex Writer::add_type(const SourceType& type) {
  const auto known =
      std::find_if(types_.begin(), types_.end(), [&](const SourceType& other) { return other.name == type.name; });
  if (known != types_.end()) return static_cast<TypeIndex>(known - types_.begin());
  types_.push_back(type);
  return static_cast<TypeIndex>(types_.size() - 1);
}

TypeIndex Writer::integer_type(u32 bits, bool is_signed) {
  return add_type({Kind::Integer, fmt::format("{}{}", is_signed ? 'i' : 'u', bits), bits, is_signed});
}

TypeIndex Writer::vector_type(TypeIndex lane, u32 count) {
  return add_type(
      {.kind = Kind::Vector, .name = fmt::format("{}x{}", name_of(lane), count), .element = lane, .count = count});
}

TypeIndex Writer::array_type(TypeIndex element, u32 count) {
  return add_type({.kind = Kind::Array,
                   .name = fmt::format("[{}]{}", count, name_of(element)),
                   .element = element,
                   .count = count});
}

TypeIndex Writer::derived_type(Kind kind, TypeIndex element) {
  return add_type(
      {.kind = kind, .name = (kind == Kind::Slice ? "[]" : "*") + name_of(element), .element = element, .count = 1});
}

void Writer::add_struct() {
  if (random_.one_in(4)) {
    const TypeIndex first = any_number();
    const TypeIndex second = any_number();
    values_.push_back(add_type({.kind = Kind::Struct,
                                .name = fmt::format("Pair<{}, {}>", name_of(first), name_of(second)),
                                .parts = {first, second}}));
    return;
  }
  SourceType type{Kind::Struct, prefix_ + fresh_name('S')};
  std::string fields;
  for (u32 i = 0, count = 1 + random_.below(5); i < count; ++i) {
    fields += fmt::format("  f{}: {}\n", i, name_of(type.parts.emplace_back(any_value())));
  }
  out_ += fmt::format("struct {} {{\n{}}}\n", type.name, fields);
  values_.push_back(add_type(type));
}

void Writer::add_enum() {
  const SourceType type{.kind = Kind::Enum, .name = prefix_ + fresh_name('E'), .count = 2 + random_.below(6)};
  std::string variants;
  for (u32 i = 0; i < type.count; ++i) variants += fmt::format("{}V{}", i > 0 ? ", " : "", i);
  line(fill("enum {}: {} { {} }", {type.name, name_of(any_integer()), variants}));
  values_.push_back(add_type(type));
}

void Writer::add_choice() {
  const auto any_payload = [&] { return random_.one_in(4) ? kBool : any_value(); };
  SourceType type{.kind = Kind::Choice, .count = 2, .parts = {any_payload()}};
  if (random_.one_in(3)) {
    type.name = fmt::format("Option<{}>", name_of(type.parts[0]));
  } else {
    type.name = prefix_ + fresh_name('C');
    for (; type.count < 4 && !random_.one_in(3); ++type.count) type.parts.push_back(any_payload());
    // A large one is copied as memory, and a small one as numbers.
    if (random_.one_in(2)) {
      type.parts.push_back(array_type(integer_type(64, true), 5));
      ++type.count;
    }
    type.has_address = subject_ == Subject::Cpu && random_.one_in(3);
    std::string variants = "V0";
    for (u32 i = 1; i < type.count; ++i) variants += fmt::format(", V{}({})", i, name_of(type.parts[i - 1]));
    line(fill("enum {} { {} }", {type.name, variants + (type.has_address ? ", Address(*u8)" : "")}));
  }
  values_.push_back(add_type(type));
}

std::string Writer::variant(TypeIndex type, u32 number) const {
  if (types_[type].name.starts_with("Option")) return number == 0 ? "None" : "Some";
  return fmt::format("V{}", number);
}

void Writer::choose_types() {
  constexpr u32 kLengths[] = {2, 3, 4, 5, 8, 9, 16, 19, 32, 37, 70};
  constexpr u32 kShortLengths = 6;
  // A kernel's floats are not exact, and it has no vectors.
  const bool is_for_cpu = subject_ == Subject::Cpu;
  add_type({Kind::Bool, "bool"});
  if (random_.below(3) >= (is_for_cpu ? 1 : 2)) numbers_.push_back(integer_type(64, true));
  for (u32 i = 1 + random_.below(3); i > 0; --i) {
    const u32 bits = 8 << random_.below(4);
    numbers_.push_back(integer_type(bits, random_.one_in(2)));
  }
  for (const u32 bits : {32, 64}) {
    if (is_for_cpu && random_.one_in(4))
      numbers_.push_back(add_type({Kind::Float, fmt::format("f{}", bits), bits, true}));
  }
  values_ = numbers_;
  values_.push_back(kBool);
  for (u32 i = is_for_cpu && random_.one_in(3) ? 1 + random_.below(3) : 0; i > 0; --i) {
    const TypeIndex lane = any_number();
    values_.push_back(vector_type(lane, (128 << random_.below(3)) / types_[lane].bits));
  }
  if (random_.one_in(4)) add_enum();
  if (random_.one_in(3)) add_struct();
  if (random_.one_in(3)) add_choice();
  if (random_.one_in(4)) {
    const TypeIndex element = random_.pick(values_);
    values_.push_back(array_type(element, 2 + random_.below(3)));
  }
  for (u32 i = random_.below(4); i > 0; --i) {
    const TypeIndex element = any_number();
    values_.push_back(array_type(element, kLengths[random_.below(is_for_cpu ? std::size(kLengths) : kShortLengths)]));
  }
  if (random_.one_in(5)) add_struct();
}

std::optional<TypeIndex> Writer::type_of_kind(Kind kind) {
  std::vector<TypeIndex> found;
  std::copy_if(values_.begin(), values_.end(), std::back_inserter(found),
               [&](TypeIndex type) { return types_[type].kind == kind; });
  return found.empty() ? std::nullopt : std::optional(random_.pick(found));
}

// A slice or pointer can only be a `let` or a parameter, so it never outlives what it points at.
TypeIndex Writer::any_type() {
  const std::optional<TypeIndex> array = type_of_kind(Kind::Array);
  if (array && random_.one_in(5)) return derived_type(Kind::Slice, types_[*array].element);
  return random_.one_in(8) ? derived_type(Kind::Pointer, any_value()) : any_value();
}

// It recurses only as deep as the generator nests types.
u32 Writer::count_scalars(TypeIndex index) const {
  const SourceType& type = types_[index];
  if (type.kind == Kind::Array || type.kind == Kind::Vector) return type.count * count_scalars(type.element);
  u32 count = type.kind == Kind::Struct ? 0 : 1;
  for (const TypeIndex part : type.parts) count += count_scalars(part);
  return count;
}

// Every device has the shared memory to give each thread two of them.
TypeIndex Writer::small_value() {
  constexpr u32 kMostScalars = 12;
  const TypeIndex type = any_value();
  return count_scalars(type) <= kMostScalars ? type : any_number();
}

}  // namespace nx::fuzz
