// tests/fuzzers/main.cpp: the program `fuzzer`. docs/testing.md says how to use it.
//
//   fuzzer --subject=NAME --replay FILE...         checks each file
//   fuzzer --subject=NAME --seeds FOLDER           writes the seeds
//   fuzzer --subject=NAME --walk FIRST COUNT FILE  searches without coverage, and leaves a finding in the file
//   fuzzer --subject=NAME LIBFUZZER-ARGUMENTS      searches; only with NX_SANITIZE=address
//
// libFuzzer ignores a word that starts with `--`, and passes it on to the processes that it starts.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>
#include <unordered_set>

#include "driver/files.h"
#include "driver/outputs.h"
#include "support/check.h"
#include "tests/fuzzers/fuzzers.h"

// Null unless libFuzzer is linked.
extern "C" [[gnu::weak]] int LLVMFuzzerRunDriver(int* count, char*** words, int (*check)(const uint8_t*, size_t));
extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace nx::fuzzers {
namespace {

// Most changes spoil an input, and few mend one. libFuzzer keeps both kinds, so left alone it would soon be changing
// only text that never gets past the first error.
class Parents {
 public:
  void note(std::string_view input, bool is_accepted) {
    if (!is_accepted) refused_.insert(std::hash<std::string_view>()(input));
    if (is_accepted && accepted_.size() < kMostKept) accepted_.emplace_back(input);
  }

  std::string_view in_place_of(std::string_view input, SeededRandom& random) const {
    const bool stays = !refused_.contains(std::hash<std::string_view>()(input)) || random.one_in(8);
    return stays || accepted_.empty() ? input : random.pick(accepted_);
  }

 private:
  static constexpr size_t kMostKept = 2000;

  std::unordered_set<size_t> refused_;
  std::vector<std::string> accepted_;
};

// libFuzzer's callbacks take no context.
const Fuzzer* subject = nullptr;
Parents parents;

std::string_view as_text(const u8* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

bool check_or_abort(std::string_view input) {
  try {
    return subject->check(input);
  } catch (const InternalError& error) {
    fmt::print(stderr, "finding: {}\n", error.message);
    std::abort();
  }
}

size_t mutate_into(std::span<u8> room, std::string_view input, std::string_view donor, u32 seed) {
  SeededRandom random(seed);
  const std::string result = subject->mutate(parents.in_place_of(input, random), donor, random);
  const size_t size = std::min(result.size(), room.size());
  std::copy_n(result.begin(), size, room.begin());
  return size;
}

int replay(std::span<char*> paths) {
  for (const char* path : paths) {
    const FileContents file = DiskSources().read_file(path);
    if (file.status != FileContents::Status::Read) {
      fmt::print(stderr, "cannot read {}: {}\n", path, file.problem);
      return 1;
    }
    fmt::print(stderr, "{}: ", path);
    fmt::print(stderr, "{}\n", check_or_abort(file.bytes) ? "accepted" : "refused");
  }
  return 0;
}

int write_seeds(const char* folder) {
  std::filesystem::create_directories(folder);
  Diagnostics diagnostics;
  u32 count = 0;
  for (const std::string& seed : subject->seeds()) {
    write_output(fmt::format("{}/seed-{}", folder, count++), seed, FileMode::Plain, diagnostics);
  }
  fmt::print(stderr, "{}", render_diagnostics(diagnostics, {}));
  return diagnostics.has_errors() ? 1 : 0;
}

// Each walk starts at a seed, and keeps every change that is accepted. An ordinary build tries far more inputs so than
// libFuzzer can under the sanitizers.
int walk(u64 first, u64 count, const char* path) {
  constexpr u32 kSteps = 150;
  constexpr size_t kLargestInput = 30'000;
  const std::vector<std::string> seeds = subject->seeds();
  u64 tried = 0;
  u64 accepted = 0;
  for (u64 number = first; number < first + count; ++number) {
    SeededRandom random(number);
    std::string input = random.pick(seeds);
    for (u32 step = 0; step < kSteps; ++step) {
      std::string changed = subject->mutate(input, random.pick(seeds), random);
      if (changed.size() > kLargestInput) continue;
      std::ofstream(path) << changed;  // beforehand, since a finding ends the process
      ++tried;
      if (!check_or_abort(changed)) continue;
      ++accepted;
      input = std::move(changed);
    }
  }
  std::filesystem::remove(path);
  fmt::print("{} inputs, of which {} were accepted\n", tried, accepted);
  return accepted > 0 ? 0 : 1;
}

int run(int count, char** words) {
  for (const Fuzzer* fuzzer : {&kSourceFuzzer, &kFormatFuzzer, &kTextIrFuzzer, &kLspFuzzer}) {
    if (count > 1 && words[1] == fmt::format("--subject={}", fuzzer->name)) subject = fuzzer;
  }
  const std::string_view mode = count > 3 ? words[2] : "";
  if (subject != nullptr && mode == "--replay") return replay({words + 3, words + count});
  if (subject != nullptr && mode == "--seeds") return write_seeds(words[3]);
  if (subject != nullptr && mode == "--walk" && count == 6)
    return walk(std::strtoull(words[3], nullptr, 10), std::strtoull(words[4], nullptr, 10), words[5]);
  if (subject != nullptr && LLVMFuzzerRunDriver != nullptr) {
    return LLVMFuzzerRunDriver(&count, &words, [](const u8* data, size_t size) {
      parents.note(as_text(data, size), check_or_abort(as_text(data, size)));
      return 0;
    });
  }
  fmt::print(
      stderr,
      "usage: fuzzer --subject=source|format|ir|lsp --replay FILE... | --seeds FOLDER | --walk FIRST COUNT FILE\n");
  return 2;
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(u8* data, size_t size, size_t room, unsigned seed) {
  if (seed % 16 == 0) return LLVMFuzzerMutate(data, size, room);
  return mutate_into({data, room}, as_text(data, size), as_text(data, size), seed);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const u8* data, size_t size, const u8* donor, size_t donor_size, u8* out,
                                            size_t room, unsigned seed) {
  return mutate_into({out, room}, as_text(data, size), as_text(donor, donor_size), seed);
}

}  // namespace nx::fuzzers

int main(int count, char** words) { return nx::fuzzers::run(count, words); }
