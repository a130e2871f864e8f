// backends/x86/vector_shuffle.cpp: any shuffle with constant lane numbers, seen as a shuffle of bytes.
//
// Nearly all instructions shuffle within each 16 bytes. So the halves that the result needs are first brought to where
// it needs them, and then one pattern after another is tried, cheapest first, down to one that always works.
#include <algorithm>

#include "backends/x86/vector_code.h"

namespace nx::x86 {
namespace {

constexpr u8 kAnyByte = 0xFF;
constexpr u32 kHalf = 16;

// For each byte of a result, where it comes from, or kAnyByte.
struct ByteMap {
  u32 width = 0;
  std::array<u8, 32> from{};

  template <typename Expected>
  bool fits(const Expected& expected) const {
    for (u32 i = 0; i < width; ++i) {
      if (from[i] != kAnyByte && from[i] != expected(i)) return false;
    }
    return true;
  }

  // If whole lanes of `size` bytes move, and the pattern repeats every `period` bytes: the source of each.
  std::optional<std::array<u32, 8>> lanes(u32 size, u32 period) const {
    std::array<u32, 8> sources{0, 1, 2, 3, 4, 5, 6, 7};
    for (u32 i = 0; i < width; ++i) {
      if (from[i] != kAnyByte) sources[i % period / size] = from[i] / size;
    }
    if (!fits([&](u32 i) { return sources[i % period / size] * size + i % size; })) return std::nullopt;
    return sources;
  }

  template <typename Change>
  ByteMap changed(const Change& change) const {
    ByteMap result = *this;
    for (u8& source : result.from) source = source == kAnyByte ? kAnyByte : static_cast<u8>(change(source));
    return result;
  }
};

// A shuffle within each 16 bytes. The bytes of `x` are numbered from 0, and those of `y` from 16.
struct HalfShuffle {
  ByteMap map;
  VReg x;
  VReg y;
  u32 zero_side = 2;  // 0 if `x` is all zeros, 1 if `y` is

  HalfShuffle swapped() const {
    return {map.changed([](u32 i) { return i ^ kHalf; }), y, x, zero_side == 2 ? 2 : 1 - zero_side};
  }
  ByteMap side(u32 which) const {
    return map.changed([&](u32 i) { return i / kHalf == which ? i % kHalf : kAnyByte; });
  }
  // Any zero serves for another, and equal operands for each other.
  template <typename Expected>
  bool fits(const Expected& expected) const {
    return map.fits([&](u32 i) -> u32 {
      const u32 wanted = expected(i % kHalf);
      if (x == y) return wanted % kHalf;
      return wanted / kHalf == zero_side && map.from[i] / kHalf == zero_side ? map.from[i] : wanted;
    });
  }
};

Operand four_picks(const std::array<u32, 8>& lanes, u32 first = 0) {
  return picks(lanes[first] % 4, lanes[first + 1] % 4, lanes[first + 2] % 4, lanes[first + 3] % 4);
}

VReg try_unpack(VectorCode code, const HalfShuffle& shuffle) {
  using enum Opcode;
  for (u32 size = 1; size <= 8; size *= 2) {
    for (const u32 start : {0U, 8U}) {
      if (!shuffle.fits([&](u32 i) { return i / size % 2 * kHalf + start + i / (2 * size) * size + i % size; }))
        continue;
      const LaneOpcodes opcodes = start == 0 ? kUnpackLow : LaneOpcodes{Punpckhbw, Punpckhwd, Punpckhdq, Punpckhqdq};
      return code(for_lane_bytes(opcodes, size), {shuffle.x, shuffle.y});
    }
  }
  return {};
}

// Sixteen bytes in a row, from `x` on into `y`.
VReg try_window(VectorCode code, const HalfShuffle& shuffle) {
  using enum Opcode;
  for (u32 start = 1; start < kHalf; ++start) {
    if (!shuffle.fits([&](u32 i) { return start + i; })) continue;
    if (shuffle.zero_side == 1) return code(Psrldq, {shuffle.x, imm(start)});
    if (shuffle.zero_side == 0) return code(Pslldq, {shuffle.y, imm(kHalf - start)});
    if (code.s.has(Feature::Ssse3)) return code(Palignr, {shuffle.y, shuffle.x, imm(start)});
    return code(Por, {code(Psrldq, {shuffle.x, imm(start)}), code(Pslldq, {shuffle.y, imm(kHalf - start)})});
  }
  return {};
}

VReg try_shufps(VectorCode code, const HalfShuffle& shuffle) {
  const auto lanes = shuffle.map.lanes(4, kHalf);
  if (!lanes || !shuffle.fits([&](u32 i) { return i / 8 * kHalf + (*lanes)[i / 4] % 4 * 4 + i % 4; })) return {};
  return code(Opcode::Shufps, {shuffle.x, shuffle.y, four_picks(*lanes)});
}

// The even or the odd bytes or 16-bit lanes of both.
VReg try_pack(VectorCode code, const HalfShuffle& shuffle) {
  using enum Opcode;
  for (const u32 size : {1U, 2U}) {
    for (const u32 odd : {0U, 1U}) {
      if (!shuffle.fits([&](u32 i) { return (i / size * 2 + odd) * size + i % size; })) continue;
      const auto isolate = [&](VReg x) {
        if (size == 2) return code(PsradBy, {odd != 0 ? x : code(PslldBy, {x, imm(16)}), imm(16)});
        return odd != 0 ? code(PsrlwBy, {x, imm(8)}) : code(Pand, {x, code.repeated(kI16, 0xFF)});
      };
      const VReg first = isolate(shuffle.x);
      return code(size == 1 ? Packuswb : Packssdw, {first, shuffle.y == shuffle.x ? first : isolate(shuffle.y)});
    }
  }
  return {};
}

VReg byte_mask(VectorCode code, const ByteMap& map) {
  return code.bytes([&](u32 i) { return map.from[i] == kAnyByte ? 0 : 0xFF; });
}

// Leaves zeros in the bytes that do not matter. Before SSSE3, the bytes that move equally far move together.
VReg gather_bytes(VectorCode code, const ByteMap& map, VReg x) {
  using enum Opcode;
  if (code.s.has(Feature::Ssse3)) {
    return code(Pshufb, {x, code.bytes([&](u32 i) { return map.from[i] == kAnyByte ? kZeroByte : map.from[i]; })});
  }
  VReg result;
  for (int distance = -15; distance <= 15; ++distance) {
    ByteMap group = map;
    for (int i = 0; i < static_cast<int>(kHalf); ++i) group.from[i] = map.from[i] == i + distance ? 0 : kAnyByte;
    if (group.fits([](u32) { return kAnyByte; })) continue;
    const VReg moved = distance == 0 ? x : code(distance > 0 ? Psrldq : Pslldq, {x, imm(std::abs(distance))});
    const VReg kept = code(Pand, {moved, byte_mask(code, group)});
    result = result ? code(Por, {result, kept}) : kept;
  }
  return result;
}

VReg try_whole_lanes(VectorCode code, const ByteMap& map, VReg x) {
  if (map.fits([](u32 i) { return i % kHalf; })) return x;
  if (const auto lanes = map.lanes(4, kHalf)) return code(Opcode::Pshufd, {x, four_picks(*lanes)});
  return {};
}

VReg permute_halves(VectorCode code, const ByteMap& map, VReg x) {
  if (const VReg result = try_whole_lanes(code, map, x)) return result;
  const HalfShuffle with_itself{map, x, x};
  if (const VReg result = try_unpack(code, with_itself)) return result;
  if (code.s.has(Feature::Ssse3)) return gather_bytes(code, map, x);
  const auto lanes = map.lanes(2, kHalf);
  if (lanes && map.fits([&](u32 i) { return i / 8 * 8 + (*lanes)[i / 2] % 4 * 2 + i % 2; })) {
    return code(Opcode::Pshufhw, {code(Opcode::Pshuflw, {x, four_picks(*lanes)}), four_picks(*lanes, 4)});
  }
  if (const VReg result = try_window(code, with_itself)) return result;
  const VReg packed = try_pack(code, with_itself);
  return packed ? packed : gather_bytes(code, map, x);
}

// The bytes that `taken` cares about from `y`, and the others from `x`.
VReg blend_by_map(VectorCode code, const ByteMap& taken, VReg x, VReg y) {
  if (!code.s.has(Feature::Sse41)) return blend_bits(code, byte_mask(code, taken), y, x);
  for (const u32 size : {4U, 2U}) {
    u32 bits = 0;
    for (u32 i = 0; i < code.width; ++i) bits |= taken.from[i] != kAnyByte ? 1U << i / size % 8 : 0;
    bool is_exact = true;
    for (u32 i = 0; i < code.width; ++i)
      is_exact &= (bits >> i / size % 8 & 1) == (taken.from[i] != kAnyByte ? 1U : 0U);
    if (is_exact) return code(size == 4 ? Opcode::Blendps : Opcode::Pblendw, {x, y, imm(bits)});
  }
  return code(Opcode::Pblendvb, {x, y, byte_mask(code, taken)});
}

VReg shuffle_halves(VectorCode code, const HalfShuffle& shuffle) {
  const std::array<ByteMap, 2> sides{shuffle.side(0), shuffle.side(1)};
  if (sides[1].fits([](u32) { return kAnyByte; })) return permute_halves(code, sides[0], shuffle.x);
  const auto stays = [](u32 i) { return i % kHalf; };
  if (code.s.has(Feature::Sse41) && sides[0].fits(stays) && sides[1].fits(stays)) {
    return blend_by_map(code, sides[1], shuffle.x, shuffle.y);
  }
  const std::array<HalfShuffle, 2> orders{shuffle, shuffle.swapped()};
  for (const auto attempt : {try_unpack, try_shufps, try_window, try_pack}) {
    for (const HalfShuffle& order : orders) {
      if (const VReg result = attempt(code, order)) return result;
    }
  }
  if (shuffle.zero_side == 0) return gather_bytes(code, sides[1], shuffle.y);
  if (shuffle.zero_side == 1) return gather_bytes(code, sides[0], shuffle.x);
  if (!shuffle.map.lanes(4, kHalf)) {
    return code(Opcode::Por, {gather_bytes(code, sides[0], shuffle.x), gather_bytes(code, sides[1], shuffle.y)});
  }
  const VReg first = permute_halves(code, sides[0], shuffle.x);
  return blend_by_map(code, sides[1], first, permute_halves(code, sides[1], shuffle.y));
}

// A whole shuffle. The bytes of the first operand are numbered from 0, and those of the second from 32; so a byte's
// number over 16 is that of one of four halves.
class Shuffler {
 public:
  Shuffler(Selector& s, const Instr& instr)
      : code_{s, size_of(instr.type)}, operands_{instr.inline_operands[0], instr.inline_operands[1]} {
    const u32 size = size_of(lane_type(instr.type));
    const u32 count = lane_count(s.type_of(operands_[0]));
    const std::span<const u8> numbers = s.body().vector_bytes(instr.inline_operands[2]);
    map_.width = code_.width;
    for (u32 i = 0; i < map_.width; ++i) {
      const u32 number = numbers[i / size];
      const u32 side = number >= count && operands_[0] != operands_[1] ? 1 : 0;
      map_.from[i] = static_cast<u8>(32 * side + number % count * size + i % size);
      if (!is_zero_half(map_.from[i] / kHalf)) continue;
      map_.from[i] = static_cast<u8>(32 * side + i % kHalf);
    }
  }

  VReg run() {
    if (const VReg result = try_across_halves()) return result;
    std::array<Halves, 2> needed{needed_halves(0), needed_halves(code_.width - kHalf)};
    // Where both halves of the result need the same two, as in a reversal, each starts with its own.
    if (needed[0].count == 2 && needed[0].items == needed[1].items &&
        needed[0].items[0] / 2 == needed[0].items[1] / 2) {
      std::swap(needed[1].items[0], needed[1].items[1]);
    }
    const VReg first = from_two_halves(needed, 0);
    if (std::max(needed[0].count, needed[1].count) <= 2) return first;
    return blend_by_map(code_, map_for(needed, 2), first, from_two_halves(needed, 2));
  }

 private:
  struct Halves {
    std::array<u32, 4> items{};
    u32 count = 0;
  };

  bool is_zero_half(u32 half) const { return is_zero_vector(code_.s.body(), operands_[half / 2]); }
  VReg holder(u32 half) const { return code_.s.reg(operands_[half / 2]); }

  Halves needed_halves(u32 first_byte) const {
    Halves halves;
    for (u32 half = 0; half < 4; ++half) {
      const auto* bytes = &map_.from[first_byte];
      if (std::any_of(bytes, bytes + kHalf, [&](u8 from) { return from / kHalf == half; }))
        halves.items[halves.count++] = half;
    }
    return halves;
  }

  // One instruction on one operand.
  VReg try_across_halves() const {
    using enum Opcode;
    const u32 side = map_.from[0] / 32;
    const ByteMap map = map_.changed([&](u32 from) { return from ^ 32 * side; });
    if (code_.width != 32 || *std::max_element(map.from.begin(), map.from.end()) >= 32) return {};
    const bool stays_in_halves = map.fits([&](u32 i) { return i / kHalf * kHalf + map.from[i] % kHalf; });
    if (stays_in_halves || map.lanes(kHalf, 32)) return {};
    const VReg x = holder(2 * side);
    for (u32 size = 1; size <= 8; size *= 2) {
      if (map.fits([&](u32 i) { return i % size; })) return code_(for_lane_bytes(kBroadcasts, size), {x});
    }
    if (const auto lanes = map.lanes(8, 32)) return code_(Permq, {in(x), four_picks(*lanes)});
    const auto lanes = map.lanes(4, 32);
    return lanes ? code_(Permd, {code_.bytes([&](u32 i) { return i % 4 == 0 ? (*lanes)[i / 4] : 0; }), in(x)}) : VReg();
  }

  // A register with these two halves.
  VReg arranged(u32 lower, u32 upper) const {
    Selector& s = code_.s;
    if (is_zero_half(lower) && is_zero_half(upper)) return code_.zero();
    if (code_.width == kHalf) return lower % 2 == 0 ? holder(lower) : upper_half(s, holder(lower));
    if (lower % 2 == 0 && upper == lower + 1) return holder(lower);
    if (lower == upper && s.fusable_load(operands_[lower / 2]) != nullptr) {
      return code_(Opcode::Broadcasti128, {s.source(operands_[lower / 2]).plus(i64{lower % 2} * kHalf)});
    }
    if (lower % 2 == 0 && upper % 2 == 0) return join_halves(s, holder(lower), holder(upper));
    return code_(Opcode::Perm2i128, {in(holder(lower)), in(holder(upper)), imm(lower % 2 | (2 + upper % 2) << 4)});
  }

  // Of the bytes that come from the needed halves at `first` and the one after.
  ByteMap map_for(const std::array<Halves, 2>& needed, u32 first) const {
    ByteMap map = map_;
    for (u32 i = 0; i < map.width; ++i) {
      const std::array<u32, 4>& halves = needed[i / kHalf].items;
      const auto place =
          static_cast<u32>(std::find(halves.begin(), halves.end(), map_.from[i] / kHalf) - halves.begin());
      map.from[i] = place - first < 2 ? static_cast<u8>((place - first) * kHalf + map_.from[i] % kHalf) : kAnyByte;
    }
    return map;
  }

  VReg from_two_halves(const std::array<Halves, 2>& needed, u32 first) const {
    HalfShuffle shuffle{map_for(needed, first)};
    for (u32 side = 0; side < 2; ++side) {
      const u32 place = first + side;
      if (place >= std::max(needed[0].count, needed[1].count)) break;
      const u32 lower = needed[place < needed[0].count ? 0 : 1].items[place];
      const u32 upper = needed[place < needed[1].count ? 1 : 0].items[place];
      (side == 0 ? shuffle.x : shuffle.y) = arranged(lower, upper);
      if (is_zero_half(lower) && is_zero_half(upper)) shuffle.zero_side = side;
    }
    if (!shuffle.y && shuffle.zero_side == 0) return shuffle.x;
    return shuffle_halves(code_, shuffle);
  }

  VectorCode code_;
  std::array<ValueId, 2> operands_;
  ByteMap map_;
};

}  // namespace

VReg select_shuffle(Selector& s, const Instr& instr) { return Shuffler(s, instr).run(); }

}  // namespace nx::x86
