// tools/fuzz/expressions.cpp: an expression of a wanted type. `depth` bounds the recursion.
// The bits of a NaN are unspecified, so nothing here turns a float into its bits.
#include <fmt/core.h>

#include <algorithm>

#include "tools/fuzz/writer.h"

namespace nx::fuzz {
namespace {

constexpr u32 kMostCallCost = 1500;

constexpr std::string_view kIntegerForms[] = {"({} + {})", "({} + {})",     "({} - {})",    "({} - {})",
                                              "({} * {})", "({} & {})",     "({} | {})",    "({} ^ {})",
                                              "({} ^ {})", "(min({}, {}))", "(max({}, {}))"};
constexpr std::string_view kFloatForms[] = {"({} + {})", "({} - {})",     "({} * {})",    "({} / {})",
                                            "({} + {})", "(min({}, {}))", "(max({}, {}))"};
constexpr std::string_view kComparisons[] = {"({} == {})", "({} != {})", "({} < {})",
                                             "({} <= {})", "({} > {})",  "({} >= {})"};
constexpr std::string_view kLogicForms[] = {"({} && {})", "({} || {})", "({} & {})",
                                            "({} | {})",  "({} ^ {})",  "({} == {})"};
constexpr std::string_view kShiftForms[] = {"({} << {})", "({} >> {})", "({} >> {})", "(rotl({}, {}))",
                                            "(rotr({}, {}))"};
constexpr std::string_view kIntegerFunctions[] = {"(0 - {})", "(~{})", "(abs({}))"};
constexpr std::string_view kFloatFunctions[] = {"(-{})",      "(abs({}))",   "(sqrt({}))",      "(floor({}))",
                                                "(ceil({}))", "(trunc({}))", "(round_even({}))"};
constexpr std::string_view kWordFunctions[] = {"__popcnt64", "__clz64", "__ctz64", "__bswap64", "__clz32", "__ctz32"};
constexpr std::string_view kKernelWordFunctions[] = {"__popcount_u32", "__bit_reverse_u32", "__clz32", "__ctz32"};
constexpr std::string_view kFloatLiterals[] = {"0.0", "-0.0", "1.0",   "-1.0",  "2.0",   "0.5",   "0.1",
                                               "3.0", "-2.5", "255.5", "1e+10", "1e-30", "-3e+38"};

}  // namespace

std::string fill(std::string_view pattern, std::initializer_list<std::string> pieces) {
  std::string text;
  for (const std::string& piece : pieces) {
    const size_t hole = pattern.find("{}");
    text.append(pattern.substr(0, hole)).append(piece);
    pattern.remove_prefix(hole + 2);
  }
  return text.append(pattern);
}

std::string Writer::binary(std::string_view pattern, TypeIndex type, u32 depth) {
  const std::string left = expression(type, depth);
  return fill(pattern, {left, random_.one_in(16)  ? left
                              : random_.one_in(4) ? literal(type, 0)
                                                  : expression(type, depth)});
}

// Without a type.
std::string Writer::number(TypeIndex type) {
  if (types_[type].kind == Kind::Float) return std::string(random_.pick(kFloatLiterals));
  if (types_[type].is_parameter) return std::to_string(random_.below(128));
  const u32 bits = types_[type].bits;
  u64 value = random_.below(10);
  if (random_.one_in(2)) value = random_.one_in(3) ? random_.next() : u64{1} << random_.below(bits);
  if (random_.one_in(4)) --value;
  if (random_.one_in(6)) value = -value;
  return types_[type].is_signed ? std::to_string(sign_extend(value, bits)) : std::to_string(zero_extend(value, bits));
}

// Its parts may be any expressions, if there is depth left.
std::string Writer::literal(TypeIndex index, u32 depth) {
  const SourceType type = types_[index];
  const auto list = [&](u32 count, const auto& item) {
    std::string text;
    for (u32 i = 0; i < count; ++i) text += (i > 0 ? ", " : "") + item(i);
    return text;
  };
  switch (type.kind) {
    case Kind::Bool: return random_.one_in(2) ? "true" : "false";
    case Kind::Integer:
    case Kind::Float: return fill("({} as {})", {number(index), type.name});
    case Kind::Vector:
      if (type.count > 8 || random_.one_in(2))
        return fill("({}({}))", {type.name, depth > 0 ? expression(type.element, depth - 1) : number(type.element)});
      return fill(
          "({}({}))",
          {type.name, list(type.count, [&](u32) { return depth > 0 ? leaf(type.element, 0) : number(type.element); })});
    case Kind::Array:
      if (type.count > 5) return fill("([{}; {}])", {leaf(type.element, 0), std::to_string(type.count)});
      return fill("([{}])", {list(type.count, [&](u32) { return leaf(type.element, 0); })});
    case Kind::Struct:
      return fill("({}{ {} })", {type.name, list(type.parts.size(), [&](u32 i) {
                                   return fill("f{}: {}", {std::to_string(i), expression(type.parts[i], depth / 2)});
                                 })});
    case Kind::Enum: return fill("({}.{})", {type.name, variant(index, random_.below(type.count))});
    case Kind::Choice: {
      const u32 chosen = random_.below(type.count);
      const std::string payload = chosen == 0 ? "" : fill("({})", {expression(type.parts[chosen - 1], depth / 2)});
      return fill("({}.{}{})", {type.name, variant(index, chosen), payload});
    }
    case Kind::Slice:
    case Kind::Pointer: break;
  }
  return reference(index, depth);
}

// A value that the optimizer cannot know.
std::string Writer::unknown(TypeIndex index) {
  const SourceType type = types_[index];
  std::string seed = std::to_string(random_.below(1000));
  if (subject_ == Subject::Kernel) seed = fill("bits[(id + {}) & 63]", {seed});
  const Kind element = types_[type.element].kind;
  if (type.kind == Kind::Integer && subject_ == Subject::Kernel) return fill("({} as {})", {seed, type.name});
  if (type.kind == Kind::Integer) return fill("(__opaque({}))", {literal(index, 0)});
  if (type.kind == Kind::Float) return fill("(__opaque({} - 500) as {} / 8.0)", {seed, type.name});
  if (type.kind == Kind::Vector || (type.kind == Kind::Array && (element == Kind::Integer || element == Kind::Float))) {
    return fill("(noise<{}, {}>({}))", {type.name, name_of(type.element), seed});
  }
  return literal(index, 2);
}

// The constant, or as often the same value where the optimizer cannot see it.
std::string Writer::hidden(const std::string& constant) {
  return is_on_device_ || random_.one_in(2) ? constant : fill("(__opaque({}))", {constant});
}

std::string Writer::leaf(TypeIndex type, u32 depth) {
  const std::optional<Place> place = random_.one_in(8) ? std::nullopt : find_place(type, false, depth);
  return place ? place->text : literal(type, 0);
}

std::string Writer::expression(TypeIndex type, u32 depth) {
  if (depth == 0 || random_.one_in(5)) return leaf(type, depth);
  --depth;
  if (random_.one_in(14))
    return fill("(if {} { {} } else { {} })", {condition(depth), expression(type, depth), expression(type, depth)});
  if (const std::optional<std::string> text = random_.one_in(6) ? call(type, depth) : std::nullopt) return *text;
  switch (types_[type].kind) {
    case Kind::Bool: return condition(depth);
    case Kind::Integer: return integer(type, depth);
    case Kind::Float: return real(type, depth);
    case Kind::Vector: return vector(type, depth);
    case Kind::Enum:
      return fill("(same({}) as {})", {below(types_[type].count + (risks_trap() ? 1 : 0), depth + 1), name_of(type)});
    default: return random_.one_in(2) ? leaf(type, depth) : literal(type, depth + 1);
  }
}

std::string Writer::condition(u32 depth) {
  if (depth > 0 && random_.one_in(4)) return binary(random_.pick(kLogicForms), kBool, depth);
  if (random_.one_in(12)) return fill("(!{})", {expression(kBool, depth)});
  if (random_.one_in(6))
    return fill("({} & {} != 0)", {expression(any_integer(), depth), std::to_string(1 << random_.below(7))});
  const std::string_view form = random_.pick(kComparisons);
  return binary(form, any_number(), depth);
}

std::string Writer::shift_count(u32 bits, u32 depth) {
  return is_plain_ || !random_.one_in(3) ? std::to_string(random_.below(bits))
                                         : fill("(same({}))", {expression(any_integer(), depth)});
}

std::string Writer::division(TypeIndex type, u32 depth) {
  const std::string sign = random_.one_in(2) ? "/" : "%";
  const std::string dividend = expression(type, depth);
  if (risks_trap()) return fill("({} {} same({}))", {dividend, sign, expression(type, depth)});
  if (random_.one_in(3)) return fill("({} {} ({} | 1))", {dividend, sign, expression(type, depth)});
  const std::string divisor = number(type);
  return fill("({} {} {})", {dividend, sign, divisor == "0" ? "10" : divisor});
}

std::string Writer::integer(TypeIndex type, u32 depth) {
  const u32 choice = random_.below(16);
  if (choice < 8) return binary(random_.pick(kIntegerForms), type, depth);
  if (choice < 10) {
    const std::string_view form = random_.pick(kShiftForms);
    return fill(form, {expression(type, depth), shift_count(types_[type].bits, depth)});
  }
  if (choice == 10 && !is_plain_) return division(type, depth);
  if (choice == 11) {
    const std::string_view form = random_.pick(kIntegerFunctions);
    return fill(form, {expression(type, depth)});
  }
  return integer_from_other(type, depth);
}

// Neighbouring elements, put together as bytes in either order. Now and then one is out of place.
std::optional<std::string> Writer::from_bytes(TypeIndex type) {
  const u32 count = std::min(types_[type].bits / 8, 2U << random_.below(3));
  const std::optional<Place> bytes = find_sequence(integer_type(8, random_.one_in(2)), false);
  if (!bytes || count < 2 || types_[bytes->type].count < count) return std::nullopt;
  const u32 start = random_.below(types_[bytes->type].count - count + 1);
  const bool is_reversed = random_.one_in(2);
  std::string sum;
  for (u32 i = 0; i < count; ++i) {
    const u32 place = random_.one_in(20) ? random_.below(count) : is_reversed ? count - 1 - i : i;
    const std::string byte = fmt::format("({}[{}]{} as {} << {})", bytes->text, start + i,
                                         random_.one_in(20) ? "" : " as u8", name_of(type), 8 * place);
    sum = i == 0 ? byte : fill(random_.one_in(4) ? "({} + {})" : "({} | {})", {sum, byte});
  }
  return sum;
}

std::string Writer::integer_from_other(TypeIndex type, u32 depth) {
  if (const std::optional<std::string> text = random_.one_in(6) ? from_bytes(type) : std::nullopt) return *text;
  const std::string name = name_of(type);
  const std::optional<TypeIndex> plain_enum = type_of_kind(Kind::Enum);
  switch (is_plain_ ? random_.below(4) : random_.below(10)) {
    case 0: return fill("({} as {})", {condition(depth), name});
    case 4: {
      const std::string function(is_on_device_ ? random_.pick(kKernelWordFunctions) : random_.pick(kWordFunctions));
      return fill("({}({} as {}) as {})", {function, expression(type, depth), is_on_device_ ? "u32" : "u64", name});
    }
    case 5:
      if (is_on_device_) break;
      return fill("(__umulhi({} as u64, {} as u64) as {})", {expression(type, depth), expression(type, depth), name});
    case 6: return fill("({} as {})", {expression(plain_enum.value_or(kBool), depth), name});
    case 7:
    case 8: return uses_subgroups_ ? fill("({} as {})", {vote(depth), name}) : from_vector(type, depth);
    case 9:
      if (generics_.empty() || trips_ > 50) break;
      return fill("({}({}, {}))", {random_.pick(generics_), expression(type, depth), expression(type, depth)});
    default: break;
  }
  return fill("({} as {})", {expression(any_number(), depth), name});
}

std::string Writer::from_vector(TypeIndex wanted, u32 depth) {
  constexpr std::string_view kReductions[] = {"__vredsum", "__vredmin", "__vredmax", "__mask_bits"};
  const std::optional<TypeIndex> type = type_of_kind(Kind::Vector);
  if (!type) return leaf(wanted, depth);
  const std::string value = expression(*type, depth);
  if (random_.one_in(2)) return fill("({}[{}] as {})", {value, below(types_[*type].count, depth), name_of(wanted)});
  const bool is_float = types_[types_[*type].element].kind == Kind::Float;
  return fill("({}({}) as {})", {std::string(kReductions[random_.below(is_float ? 3 : 4)]), value, name_of(wanted)});
}

// Of a float or a vector of them.
std::string Writer::real(TypeIndex type, u32 depth) {
  const u32 choice = random_.below(types_[type].kind == Kind::Float ? 12 : 9);
  if (choice < 6) return binary(random_.pick(kFloatForms), type, depth);
  if (choice < 8) {
    const std::string_view form = random_.pick(kFloatFunctions);
    return fill(form, {expression(type, depth)});
  }
  if (choice == 8) return fill("(fma({}, {}, {}))", {expression(type, depth), leaf(type, depth), leaf(type, depth)});
  if (choice == 9 && !is_plain_) return from_vector(type, depth);
  return fill("({} as {})", {expression(any_number(), depth), name_of(type)});
}

std::string Writer::shuffle(TypeIndex type, u32 depth) {
  const TypeIndex lane = types_[type].element;
  const TypeIndex source = random_.one_in(3) ? vector_type(lane, (128 << random_.below(3)) / types_[lane].bits) : type;
  const u32 limit = 2 * types_[source].count;
  const u32 stride = random_.below(4);
  const u32 start = random_.below(limit);
  std::string lanes;
  for (u32 i = 0; i < types_[type].count; ++i) {
    lanes += fmt::format("{}{}", i > 0 ? ", " : "", stride == 3 ? random_.below(limit) : (start + i * stride) % limit);
  }
  return fill("(__shuffle({}, {}, [{}]))", {expression(source, depth), expression(source, depth), lanes});
}

std::string Writer::vector(TypeIndex index, u32 depth) {
  const SourceType type = types_[index];
  const SourceType lane = types_[type.element];
  const TypeIndex other_lane = any_number();
  const u32 other_bits = types_[other_lane].bits * type.count;
  const u32 choice = random_.below(16);
  if (choice == 0) return literal(index, depth + 1);
  if (choice == 1) return shuffle(index, depth);
  if (choice == 2)
    return fill("(__select({}, {}, {}))",
                {binary(random_.pick(kComparisons), index, depth), expression(index, depth), leaf(index, depth)});
  if (choice < 5 && other_bits >= 128 && other_bits <= 512) {
    return fill("({} as {})", {expression(vector_type(other_lane, type.count), depth), type.name});
  }
  if (lane.kind == Kind::Float) return real(index, depth);
  switch (choice) {
    case 5: return binary(random_.one_in(2) ? "(__add_sat({}, {}))" : "(__sub_sat({}, {}))", index, depth);
    case 6: return fill("({} as {})", {binary(random_.pick(kComparisons), index, depth), type.name});
    case 7: return fill("(~{})", {expression(index, depth)});
    case 8:
    case 9: {
      const std::string_view form = random_.pick(kShiftForms);
      return fill(form, {expression(index, depth), shift_count(lane.bits, depth)});
    }
    default: return binary(random_.pick(kIntegerForms), index, depth);
  }
}

std::optional<std::string> Writer::call(TypeIndex result, u32 depth) {
  // A kernel's calls are all inlined, and drivers compile slowly.
  const u32 most_cost = is_on_device_ ? kMostCallCost / 10 : kMostCallCost;
  std::vector<Callee> found;
  for (const Callee& callee : callees_) {
    if (callee.result != result || cost_ + trips_ * callee.cost >= most_cost) continue;
    if (std::ranges::all_of(callee.params, [&](TypeIndex type) { return can_make(type); })) found.push_back(callee);
  }
  if (found.empty() || is_plain_) return std::nullopt;
  const Callee& callee = random_.pick(found);
  cost_ += trips_ * callee.cost;
  std::string arguments = callee.is_recursive ? below(4, depth) : "";
  for (const TypeIndex type : callee.params) {
    arguments += arguments.empty() ? "" : ", ";
    arguments += expression(type, depth / 2);
  }
  return fill(!is_on_device_ && random_.one_in(8) ? "(same({})({}))" : "({}({}))", {callee.name, arguments});
}

}  // namespace nx::fuzz
