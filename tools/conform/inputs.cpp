#include "tools/conform/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ir/eval/scalar.h"

namespace nx::conform {
namespace {

constexpr u32 kNoiseBytesPerKind = 3 * 4096;
// The first kinds of noise are for these; the others suit any integers.
enum NoiseKind : u8 { Bools, Pointers, EdgeFloats, TameFloats, FirstGeneral };

constexpr i64 kCounts[] = {0,  1,  2,  3,  4,  5,   7,   8,   9,   15,   16, 17,        31,        32,          33,
                           48, 63, 64, 65, 80, 127, 128, 129, 272, 1024, -1, INT64_MIN, INT64_MAX, i64{1} << 32};

// Beside each power of two stand the limits of narrower types, of immediates and of exact floats.
std::vector<u64> integer_edges(TypeId type) {
  const u64 width = bit_width(type);
  const u64 lowest = u64{1} << (width - 1);
  return {0,
          1,
          2,
          3,
          7,
          10,
          15,
          16,
          width - 1,
          width,
          width + 1,
          ~u64{0},
          ~u64{1},
          ~u64{6},
          lowest,
          lowest + 1,
          lowest - 1,
          127,
          128,
          255,
          256,
          ~u64{127},
          ~u64{128},
          2047,
          2048,
          0x7C00,
          0x7FFF,
          0x8000,
          0xFFFF,
          0x1000001,
          0x7FFFFFFF,
          0x80000000,
          0xFFFFFFFF,
          0x100000000,
          0x20000000000001,
          0x5555555555555555,
          0x8000008000000001};
}

template <typename Float>
std::vector<u64> float_edges() {
  using Limits = std::numeric_limits<Float>;
  std::vector<Float> values{Limits::quiet_NaN(),
                            Limits::signaling_NaN(),
                            Limits::min(),
                            Limits::max(),
                            0.1,
                            1.5,
                            65504,
                            65520,
                            0x1p-25,
                            0x1.8p-24};
  for (const Float value : {Float(0), Float(1), Float(0.5), Float(2.5), Limits::infinity(), Limits::denorm_min()}) {
    values.insert(values.end(), {value, -value});
  }
  for (const int power : {-1, 7, 8, 15, 16, Limits::digits - 1, 31, 32, 63, 64}) {
    const Float value = std::ldexp(Float(1), power);
    values.insert(values.end(), {value, std::nextafter(value, Float(0))});
    if (power % 8 == 7) values.push_back(-value - 1);
  }
  std::vector<u64> bits;
  for (const Float value : values) bits.push_back(std::bit_cast<eval::BitsOf<Float>>(value));
  return bits;
}

u64 float_bits(TypeId type, double value) {
  return type == kF32 ? eval::rounded_bits(static_cast<float>(value)) : eval::rounded_bits(value);
}

bool is_nan(Op op, TypeId lane, u64 bits) {
  if (op == Op::F32ToF16) return (bits & 0x7FFF) > 0x7C00;
  return is_float(lane) &&
         (lane == kF32 ? std::isnan(eval::float_from<float>(bits)) : std::isnan(eval::float_from<double>(bits)));
}

}  // namespace

Inputs::Inputs(const Target& target, u64 seed)
    : random_(seed), pointer_mask_(low_mask(target.arch == Arch::Wasm ? 32 : 64)) {
  for (const TypeId type : {kBool, kI8, kI16, kI32, kI64, kPtr, kF32, kF64}) {
    std::vector<u64>& edges = edges_[type.index];
    for (u64 bits : type == kF32 ? float_edges<float>() : type == kF64 ? float_edges<double>() : integer_edges(type)) {
      bits = canonical_bits(type, type == kPtr ? bits & pointer_mask_ : bits);
      if (std::find(edges.begin(), edges.end(), bits) == edges.end()) edges.push_back(bits);
    }
  }
  add_noise(kI8, [&] { return random_.below(2); });
  add_noise(kI64, [&] { return random_.next() & pointer_mask_; });
  add_noise(kF32,
            [&] { return random_.one_in(16) ? random_.pick(edges(kF32)) : float_bits(kF32, random_.below(9) - 4.0); });
  add_noise(kF32, [&] {
    return float_bits(kF32, std::ldexp(static_cast<i32>(random_.next()), -24 - static_cast<int>(random_.below(12))));
  });
  for (int i = 0; i < 3; ++i) add_noise(kI64, [&] { return random_.next(); });
  for (const TypeId lane : {kI8, kI16, kI32, kI64}) add_noise(lane, [&] { return random_.pick(edges(lane)); });
  for (const u64 bits : {0x0000, 0xFFFF, 0x8080, 0x8000, 0x7FFF}) add_noise(kI16, [&] { return bits; });
}

void Inputs::add_noise(TypeId lane, const std::function<u64()>& next) {
  noise_.resize(noise_.size() + kNoiseBytesPerKind);
  for (size_t at = noise_.size() - kNoiseBytesPerKind; at < noise_.size(); at += size_of(lane)) {
    store_datum(&noise_[at], scalar_datum(lane, next()));
  }
}

u32 Inputs::noise_offset(const Instance& instance, size_t position) {
  u32 kind = FirstGeneral + random_.below(noise_.size() / kNoiseBytesPerKind - FirstGeneral);
  if (instance.row->operands[position].holds_f32) kind = random_.one_in(4) ? EdgeFloats : TameFloats;
  if (instance.t == kBool || instance.t == kPtr) kind = instance.t == kBool ? Bools : Pointers;
  return kind * kNoiseBytesPerKind + 4096 + 8 * random_.below(512);
}

u64 Inputs::random_lane(TypeId type) {
  if (random_.one_in(4)) return random_.pick(edges(type));
  const u64 bits = random_.next();
  if (type == kPtr) return bits & pointer_mask_;
  if (random_.one_in(2)) return bits;
  // Of any magnitude, where uniform bits would nearly always be huge.
  const i64 shrunk = sign_extend(bits, 1 + random_.below(bit_width(type)));
  return is_float(type)
             ? float_bits(type, std::ldexp(static_cast<double>(shrunk), -static_cast<int>(random_.below(16))))
             : shrunk;
}

Operands Inputs::random_operands(const Instance& instance) {
  Operands operands;
  for (const TypeId type : instance.operands) {
    Datum& datum = operands.emplace_back(Datum{type});
    for (u32 lane = 0; lane < lane_count(type); ++lane) {
      set_lane(datum, lane, canonical_bits(lane_type(type), random_lane(lane_type(type))));
    }
  }
  settle(instance, operands);
  return operands;
}

u32 Inputs::edge_case_count(const Instance& instance) const {
  if (instance.operands.empty() || instance.accesses_memory()) return 0;
  const u32 lanes = lane_count(instance.operands[0]);
  const size_t second = instance.operands.size() > 1 ? edges(instance.operands[1]).size() : 1;
  return static_cast<u32>(align_up(edges(instance.operands[0]).size(), lanes) / lanes * second);
}

Operands Inputs::edge_operands(const Instance& instance, u32 index) {
  Operands operands = random_operands(instance);
  const u32 lanes = lane_count(operands[0].type);
  const std::span<const u64> first = edges(operands[0].type);
  const auto groups = static_cast<u32>(align_up(first.size(), lanes) / lanes);
  for (u32 lane = 0; lane < lanes; ++lane)
    set_lane(operands[0], lane, first[(index % groups * lanes + lane) % first.size()]);
  for (u32 lane = 0; operands.size() > 1 && lane < lane_count(operands[1].type); ++lane) {
    const std::span<const u64> second = edges(operands[1].type);
    set_lane(operands[1], lane, second[(index / groups + lane) % second.size()]);
  }
  settle(instance, operands);
  return operands;
}

// Moves the operands toward those that the opcode is defined for.
void Inputs::settle(const Instance& instance, Operands& operands) {
  for (size_t i = 0; i < operands.size(); ++i) {
    if (instance.is_count(i)) operands[i].words[0] = random_.pick(kCounts);
    if (instance.result == kPtr && operands[i].type == kI64) operands[i].words[0] &= pointer_mask_;
  }
  if (instance.accesses_memory() || is_defined(instance.row->op, operands)) return;
  for (u32 lane = 0; lane < lane_count(operands.back().type); ++lane) {
    if (lane_of(operands.back(), lane) == 0) set_lane(operands.back(), lane, 1);
  }
}

std::vector<Datum> Inputs::lane_orders(const Instance& instance) {
  const u32 lanes = lane_count(instance.t);
  const u32 group = 16 / size_of(lane_type(instance.t));
  const u32 some = random_.below(lanes);
  const std::function<u32(u32)> orders[] = {
      [&](u32 i) { return i; },
      [&](u32 i) { return i + lanes / 2; },
      [&](u32 i) { return i + some; },
      [&](u32 i) { return lanes - 1 - i % lanes; },
      [&](u32 i) { return i ^ 1; },
      [&](u32) { return some; },
      [&](u32 i) { return 2 * i + some % 2; },
      [&](u32 i) { return i / 2 + i % 2 * lanes + some % 2 * lanes / 2; },
      [&](u32 i) { return i / group * group + i % group / 2 + i % 2 * lanes + some % 2 * group / 2; },
      [&](u32 i) { return i + random_.below(2) * lanes; },
      [&](u32 i) { return i / group * group + random_.below(group); },
      [&](u32) { return random_.below(lanes); },
      [&](u32) { return random_.below(2 * u64{lanes}); },
  };
  std::vector<Datum> result;
  for (const std::function<u32(u32)>& order : orders) {
    Datum& numbers = result.emplace_back(Datum{instance.operands.back()});
    for (u32 i = 0; i < lane_count(instance.result); ++i) set_lane(numbers, i, order(i) % (2 * lanes));
  }
  return result;
}

bool is_usable(const Instance& instance, const Operands& operands) {
  for (u32 i = 0; i < operands.size(); ++i) {
    if (instance.is_accessed(i) && accessed_bytes(instance.row->op, i, instance.result, operands) > kLargestExtent)
      return false;
  }
  return is_defined(instance.row->op, operands);
}

Datum repeated(TypeId type, u64 lane_bits) {
  Datum datum{type};
  for (u32 lane = 0; lane < lane_count(type); ++lane) set_lane(datum, lane, canonical_bits(lane_type(type), lane_bits));
  return datum;
}

bool agree(Op op, const Datum& a, const Datum& b) {
  for (u32 lane = 0; a.type != kVoid && lane < lane_count(a.type); ++lane) {
    const u64 x = lane_of(a, lane);
    const u64 y = lane_of(b, lane);
    if (x != y && !(is_nan(op, lane_type(a.type), x) && is_nan(op, lane_type(a.type), y))) return false;
  }
  return true;
}

std::string datum_text(const Datum& datum) {
  if (datum.type == kVoid) return "nothing";
  const TypeId type = lane_type(datum.type);
  std::string lanes;
  for (u32 lane = 0; lane < lane_count(datum.type); ++lane) {
    const u64 bits = zero_extend(lane_of(datum, lane), bit_width(type));
    lanes += fmt::format("{}{:#x}", lane > 0 ? " " : "", bits);
    if (is_float(type))
      lanes += fmt::format("({})", type == kF32 ? eval::float_from<float>(bits) : eval::float_from<double>(bits));
  }
  return fmt::format(fmt::runtime(is_vector(datum.type) ? "{} [{}]" : "{} {}"), type_name(datum.type), lanes);
}

std::string operands_text(const Operands& operands) {
  std::string text;
  for (size_t i = 0; i < operands.size(); ++i)
    text += fmt::format("  operand {}:   {}\n", i + 1, datum_text(operands[i]));
  return text;
}

}  // namespace nx::conform
