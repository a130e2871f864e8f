// selftest/backends/x86_shuffles.cpp: shuffles in the patterns that x86-64 has instructions for, and in those near
// them, agree with the interpreter. An argument sets the number of shuffles.
#include "selftest/backends/x86_agreement.h"

namespace nx {
namespace {

class RandomShuffle {
 public:
  explicit RandomShuffle(u64 seed) : state_(seed) {}

  // Shuffles the numbers 1 to 128, or zeros, and hashes the result.
  std::string function() {
    const TypeId lane = integer_type(1U << below(4));
    const TypeId from = vector_type(lane, 16U << below(3));
    const TypeId to = below(2) == 0 ? from : vector_type(lane, 16U << below(3));
    std::string text = "func @f(%a: i64, %h0: i64) -> i64 {\nb0:\n%p: ptr = alloca size=128 align=16\n";
    for (u64 word = 0; word < 16; ++word) {
      const auto bytes = static_cast<i64>(0x0807060504030201 + word * 0x0808080808080808);
      text += fmt::format("store %p, {} offset={}\n", bytes, 8 * word);
    }
    const std::string zero = fmt::format("{} [0]", type_name(from));
    const std::array<std::string, 4> seconds{"%y", "%y", "%x", zero};
    const std::string first = below(8) == 0 ? zero : "%x";
    const std::string& second = seconds[below(4)];
    text += fmt::format("%x: {0} = load %p\n%y: {0} = load %p offset=64\n", type_name(from));
    text += fmt::format("%z: {} = vshuffle {}, {}, i8x64 [{}]\nstore %p, %z\n", type_name(to), first, second,
                        numbers(from, to));
    for (u32 word = 0; word < 8; ++word) {
      text += fmt::format(
          "%w{0}: i64 = load %p offset={1}\n%m{0}: i64 = mul %h{0}, 1000003\n%h{2}: i64 = add %m{0}, %w{0}\n", word,
          8 * word, word + 1);
    }
    return text + "return %h8\n}\n";
  }

 private:
  u32 below(u32 limit) {
    state_ = hash_combine(state_, 1);
    return static_cast<u32>((state_ >> 33) % limit);
  }

  // A pattern of groups of lanes, which may repeat in each 16 bytes.
  std::string numbers(TypeId from, TypeId to) {
    const u32 count = lane_count(from);
    const u32 period = below(2) == 0 ? 16 / size_of(lane_type(from)) : lane_count(to);
    const u32 group = std::min(1U << below(4), period);
    const u32 groups = period / group;
    const u32 kind = below(7);
    const u32 start = below(2 * groups);
    std::vector<u32> sources;
    for (u32 i = 0; i < groups; ++i) {
      const std::array choices{below(2 * groups), i + groups * below(2),
                               start + i,         i / 2 + i % 2 * groups + start % 2 * groups / 2,
                               2 * i + start % 2, i ^ start,
                               start % 2};
      sources.push_back(choices[kind] % (2 * groups));
    }
    if (below(6) == 0) sources[below(groups)] = below(2 * groups);
    std::string list;
    for (u32 i = 0; i < lane_count(to); ++i) {
      const u32 source = sources[i % period / group];
      const u32 number = source / groups * count + (i / period * period + source % groups * group + i % group) % count;
      list += fmt::format("{}{}", i == 0 ? "" : ", ", number);
    }
    return list;
  }

  u64 state_;
};

}  // namespace
}  // namespace nx

int main(int argc, char** argv) {
  using namespace nx;
  u8* memory = reserve_image();
  const std::string host = feature_list(host_features());
  const std::array<std::string, 4> levels{"+sse2", host_features().has(Feature::Ssse3) ? "+ssse3" : host, host, host};
  const u64 count = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 1500;
  for (u64 seed = 0; seed < count; ++seed) {
    const std::string text = fmt::format("nxir 1\ntarget \"x86_64-linux\" features=\"{}\"\n{}",
                                         levels[seed % levels.size()], RandomShuffle(seed).function());
    const bool is_right = agrees(text, true, memory);
    if (!is_right) fmt::print(stderr, "{}seed {} differs\n", text, seed);
    NX_EXPECT(is_right);
  }
}
