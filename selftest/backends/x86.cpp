// selftest/backends/x86.cpp: random scalar functions, compiled for x86-64 and run here, agree with the interpreter.
// An argument sets the number of functions.
#include "selftest/backends/random_scalar_ir.h"
#include "selftest/backends/x86_agreement.h"

int main(int argc, char** argv) {
  using namespace nx;
  u8* memory = reserve_image();
  const u64 count = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 200;
  for (u64 seed = 0; seed < count; ++seed) {
    const std::string features = seed % 2 == 0 ? "+sse2" : feature_list(host_features());
    const std::string text =
        fmt::format("nxir 1\ntarget \"x86_64-linux\" features=\"{}\"{}", features, RandomScalarIr(seed).text());
    const bool is_right = agrees(text, seed % 4 < 2, memory);
    if (!is_right) fmt::print(stderr, "{}seed {} differs\n", text, seed);
    NX_EXPECT(is_right);
  }
}
