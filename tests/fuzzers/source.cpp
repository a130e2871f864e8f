// tests/fuzzers/source.cpp: any source is either built, with the verifier on, or refused with a message.
#include "tests/fuzzers/build_line.h"
#include "tests/fuzzers/fuzzers.h"
#include "tests/fuzzers/mutator.h"
#include "tests/fuzzers/repository.h"

namespace nx::fuzzers {
namespace {

std::vector<std::string> source_seeds() {
  SeededRandom random(0);
  std::vector<std::string> seeds = sample_programs();
  for (std::string& seed : seeds) seed = with_random_build_line(seed, random);
  return seeds;
}

std::string mutate_program(std::string_view input, std::string_view donor, SeededRandom& random) {
  const std::string result = mutate_source(input, donor, random);
  return random.one_in(3) ? with_random_build_line(result, random) : result;
}

bool check_source(std::string_view input) { return build_input(input, "input.nx"); }

}  // namespace

const Fuzzer kSourceFuzzer{"source", source_seeds, mutate_program, check_source};

}  // namespace nx::fuzzers
