// selftest/backends/structurize.cpp: in random reducible graphs, a walk through the structured form visits the blocks
// that the same choices visit in the graph, with labelled jumps and without. Then named merges, and a chain that must
// not nest.
#include <random>

#include "backends/common/structure.h"
#include "ir/analysis/dominators.h"
#include "selftest/selftest.h"

using namespace nx;
using Kind = StatementKind;
using Graph = std::vector<std::vector<u32>>;
using Path = std::vector<u32>;

constexpr size_t kLongestPath = 200;

static Body body_of(const Graph& graph) {
  Body body;
  body.reset(FuncId(0));
  for (size_t i = 1; i < graph.size(); ++i) body.add_block();
  for (const BlockId block : body.block_ids()) {
    const size_t count = graph[block.index].size();
    const std::array condition{body.constant(kBool, 1)};
    if (block.index % 3 != 0) body.insert({Op::Not, kBool, condition}, block);
    body.insert({count == 0 ? Op::Return : count == 1 ? Op::Br : count == 2 ? Op::BrCond : Op::Switch}, block);
    for (const u32 successor : graph[block.index]) body.add_edge(block, BlockId(successor));
  }
  return body;
}

// Edges that go forward, and then some back to a dominator.
static Graph random_graph(std::mt19937& random, u32 size) {
  Graph graph(size);
  for (u32 from = 0; from + 1 < size; ++from) {
    for (u32 left = 1 + random() % 5 / 2; left > 0; --left) {
      graph[from].push_back(std::min<u32>(size - 1, from + 1 + random() % (random() % 4 == 0 ? size : 3)));
    }
  }
  Arena arena;
  const Body acyclic = body_of(graph);
  const BlockOrder order(acyclic, arena);
  const Dominators dominators(acyclic, order, arena);
  for (const BlockId from : order.blocks()) {
    BlockId to = from;
    while (to != kEntryBlock && random() % 3 != 0) to = dominators.parent(to);
    if (to != kEntryBlock && random() % 3 == 0) graph[from.index].push_back(to.index);
  }
  return graph;
}

static Path walk_graph(const Graph& graph, std::mt19937 choices) {
  Path path{0};
  while (path.size() < kLongestPath && !graph[path.back()].empty()) {
    path.push_back(graph[path.back()][choices() % graph[path.back()].size()]);
  }
  return path;
}

// The part of the construct at `opening` with this kind and number, or else its End.
static u32 find_part(Structure structure, u32 opening, Kind kind, u32 number) {
  u32 at = opening + 1;
  while (at < structure[opening].link && (structure[at].kind != kind || structure[at].number != number)) {
    at = opens_construct(structure[at].kind) ? structure[at].link + 1 : at + 1;
  }
  return at;
}

static Path walk_structure(const Graph& graph, Structure structure, std::mt19937 choices) {
  Path path;
  u32 choice = 0;
  u32 exit = 0;
  for (u32 at = 0; path.size() < kLongestPath; ++at) {
    NX_EXPECT(at < structure.size());
    const Statement& statement = structure[at];
    switch (statement.kind) {
      case Kind::Code:
        NX_EXPECT(exit == 0);
        path.push_back(statement.block.index);
        choice = choices() % std::max<size_t>(1, graph[path.back()].size());
        break;
      case Kind::Leave: return path;
      case Kind::If: at = (choice == 1) == statement.is_negated ? at : find_part(structure, at, Kind::Else, 0); break;
      case Kind::Switch: at = find_part(structure, at, Kind::Case, choice); break;
      case Kind::Else:
      case Kind::Case:
      case Kind::Break: at = structure[statement.link].link; break;
      case Kind::Continue: at = statement.link; break;
      case Kind::End: NX_EXPECT(structure[statement.link].kind != Kind::Loop); break;
      case Kind::SetExit: exit = statement.number; break;
      case Kind::IfExit: at = exit == statement.number ? at : statement.link; break;
      case Kind::IfAnyExit: at = exit != 0 ? at : statement.link; break;
      case Kind::Pass:
      case Kind::Block:
      case Kind::Loop: break;
    }
  }
  return path;
}

// Checks that every jump stands inside its goal, and counts those that would need a label.
static u32 count_labelled_jumps(Structure structure) {
  u32 count = 0;
  for (u32 at = 0; at < structure.size(); ++at) {
    const Statement& jump = structure[at];
    if (jump.kind != Kind::Break && jump.kind != Kind::Continue) continue;
    NX_EXPECT(jump.link < at && at < structure[jump.link].link);
    for (u32 between = jump.link + 1; between < at; ++between) {
      const Kind kind = structure[between].kind;
      const bool captures =
          kind == Kind::Block || kind == Kind::Loop || (kind == Kind::Switch && jump.kind == Kind::Break);
      count += captures && structure[between].link > at ? 1 : 0;
    }
  }
  return count;
}

static void check_random_graphs() {
  u32 labelled_jumps = 0;
  for (u32 seed = 0; seed < 600; ++seed) {
    std::mt19937 random(seed);
    const Graph graph = random_graph(random, 2 + seed % 50);
    Body body = body_of(graph);
    // No choice of merges, however senseless, may change the meaning.
    for (u32 i = 0; i < seed % 3 * 10; ++i)
      body[BlockId(random() % graph.size())].merge = BlockId(random() % graph.size());
    Arena arena;
    const Structure labelled = structurize(body, arena);
    const Structure single = limit_to_single_exits(labelled, arena);
    labelled_jumps += count_labelled_jumps(labelled);
    NX_EXPECT(count_labelled_jumps(single) == 0);
    for (u32 walk = 0; walk < 8; ++walk) {
      const std::mt19937 choices(random());
      NX_EXPECT(walk_structure(graph, labelled, choices) == walk_graph(graph, choices));
      NX_EXPECT(walk_structure(graph, single, choices) == walk_graph(graph, choices));
    }
  }
  NX_EXPECT(labelled_jumps > 1000);
}

// while true { b1; if c { b4; break }; b2 }; b3
static void check_named_merge() {
  Body body = body_of({{1}, {4, 2}, {1}, {}, {3}});
  Arena arena;
  NX_EXPECT(print_structure(structurize(body, arena)) ==
            "b0\nloop @1\n  b1\n  if\n    break @1\n  end\n  b2\n  continue @1\nend\nb4\nb3\nleave\n");
  body[BlockId(1)].merge = BlockId(3);
  NX_EXPECT(print_structure(structurize(body, arena)) ==
            "b0\nloop @1\n  b1\n  if\n    b4\n    break @1\n  end\n  b2\n  continue @1\nend\nb3\nleave\n");
}

static void check_long_chain() {
  constexpr u32 kLast = 40'000;
  Graph graph(kLast + 1);
  for (u32 test = 0; test < kLast; test += 2) {
    graph[test] = {test + 1, test + 2};
    graph[test + 1] = {kLast};
  }
  Arena arena;
  u32 depth = 0;
  for (const Statement& statement : structurize(body_of(graph), arena)) {
    depth += opens_construct(statement.kind) ? 1 : 0;
    depth -= statement.kind == Kind::End ? 1 : 0;
    NX_EXPECT(depth <= 16);
  }
}

int main() {
  check_random_graphs();
  check_named_merge();
  check_long_chain();
}
