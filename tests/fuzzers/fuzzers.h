// tests/fuzzers/fuzzers.h: the four places where text enters the toolchain, each as a subject for libFuzzer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/random.h"

namespace nx::fuzzers {

struct Fuzzer {
  std::string_view name;
  // Made from the repository's own files, so they never go stale.
  std::vector<std::string> (*seeds)();
  // `donor` is another input, from which parts may be taken.
  std::string (*mutate)(std::string_view input, std::string_view donor, SeededRandom& random);
  // Whatever it throws is a finding. Gives whether the input was well-formed.
  bool (*check)(std::string_view input);
};

extern const Fuzzer kSourceFuzzer;
extern const Fuzzer kFormatFuzzer;
extern const Fuzzer kTextIrFuzzer;
extern const Fuzzer kLspFuzzer;

}  // namespace nx::fuzzers
