#include <gtest/gtest.h>

#include "support/activity.h"
#include "support/arena.h"
#include "support/check.h"
#include "support/diagnostics.h"
#include "support/list_pool.h"
#include "support/nearest_name.h"

namespace nx {
namespace {

constexpr Message kSampleMessage{"sample", "no `{}` here"};

TEST(SourceFile, CountsLinesOfEveryKindAndColumnsInCharacters) {
  const SourceFile file(FileId(0), "a.nx", "\xEF\xBB\xBFone\r\ntwo\rgröße x\n");
  EXPECT_EQ(file.locate(3), (Location{FileId(0), 1, 1}));
  EXPECT_EQ(file.locate(9), (Location{FileId(0), 2, 2}));
  EXPECT_EQ(file.locate(20), (Location{FileId(0), 3, 7}));
  EXPECT_EQ(file.line_text(2), "two");
}

TEST(Diagnostics, MarkTheSpanAndKeepControlCharactersOut) {
  SourceMap sources;
  const FileId file = sources.add("a.nx", "\tlet x = \x1b\n").id();
  Diagnostics diagnostics;
  diagnostics.error({file, 1, 4}, kSampleMessage, "let").with_fix("remove it");
  EXPECT_EQ(render_diagnostics(diagnostics, sources),
            "a.nx:1:2: error: no `let` here\n   1 |     let x = \xEF\xBF\xBD\n     |     ^^^\nFix: remove it\n");
}

TEST(InternalError, NamesThePassAndTheFunctionThatAreUnderWay) {
  const auto message = [] {
    try {
      internal_error("broken");
    } catch (const InternalError& error) {
      return error.message;
    }
  };
  const InFunction in_function("main");
  {
    const InPass in_pass("inline");
    EXPECT_EQ(message(), "broken (pass `inline`, function `main`)");
  }
  EXPECT_EQ(message(), "broken (function `main`)");
}

TEST(NearestName, FindsTyposButNotStrangers) {
  NearestName typo("heigth");
  NearestName stranger("colour");
  for (const char* name : {"width", "height"}) {
    typo.consider(name);
    stranger.consider(name);
  }
  EXPECT_EQ(typo.best(), "height");
  EXPECT_EQ(stranger.best(), "");
}

TEST(ListPool, ListsGrowIndependently) {
  ListPool<int> pool;
  List even;
  List odd;
  for (int i = 0; i < 100; ++i) pool.push(i % 2 == 0 ? even : odd, i);
  pool.erase(odd, 0);
  EXPECT_EQ(pool[even][49], 98);
  EXPECT_EQ(pool[odd][0], 3);
}

TEST(Arena, VectorsOutgrowTheirChunk) {
  Arena arena;
  ArenaVector<u32> numbers(arena);
  for (u32 i = 0; i < 100000; ++i) numbers.push_back(i);
  EXPECT_EQ(numbers[7] + numbers.back(), 100006U);
}

}  // namespace
}  // namespace nx
