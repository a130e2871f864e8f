#include "frontend/check/coverage.h"

#include <set>

namespace nx::front {
namespace {

constexpr u64 kMostSteps = 5'000'000;
constexpr u32 kMostColumns = 1024;
constexpr u32 kMostNamed = 4;
constexpr u32 kAnyValue = ~u32{0};

using CellId = Id<struct CoverageCellTag>;

// The parts that are still to be tested, as a list whose tails are shared. Without a pattern, any value fits.
struct Cell {
  NodeId pattern;
  SourceTypeId type;
  CellId next;
};

struct Row {
  u32 number = 0;  // of the top-level pattern
  CellId cells;
  u32 tests = 0;  // how many of its cells have a pattern
  bool has_guard = false;
};

// Where the values of a row's first pattern begin, or just after they end.
struct Edge {
  i128 at = 0;
  u32 row = 0;
  bool opens = false;
};

class Explorer {
 public:
  Explorer(Checker& checker, const SyntaxTree& tree, const BodyFacts& facts)
      : checker_(checker), types_(checker.types), tree_(tree), facts_(facts) {}

  Coverage run(NodeId match) {
    subject_ = facts_[tree_.child(match, 0)].converted;
    std::vector<Row> rows;
    for (const NodeId arm : tree_.children(match).subspan(1)) {
      for (const NodeId pattern : tree_.arm_parts(arm).patterns) {
        rows.push_back(
            {.number = static_cast<u32>(rows.size()), .has_guard = static_cast<bool>(tree_.arm_parts(arm).guard)});
        push(rows.back(), pattern, subject_);
      }
    }
    coverage_.is_chosen.resize(rows.size());
    if (rows.empty()) {
      split(rows, subject_);
    } else {
      explore(rows);
    }
    return std::move(coverage_);
  }

 private:
  static bool takes_all(const Row& row) { return row.tests == 0 && !row.has_guard; }
  Cell first_cell(const Row& row) const { return cells_[row.cells]; }

  void push(Row& row, NodeId pattern, SourceTypeId type) {
    const bool tests = pattern && is_tested_pattern(facts_[pattern].meaning);
    row.cells = cells_.add(Cell{tests ? pattern : NodeId(), type, row.cells});
    row.tests += tests ? 1 : 0;
    ++steps_;
  }

  // The values that `path_` leads to fit all that has been taken off `rows`.
  void explore(std::span<const Row> rows) {
    steps_ += rows.size() + 1;
    coverage_.is_too_complex |= steps_ > kMostSteps || path_.size() > kMostColumns;
    if (coverage_.is_too_complex) return;
    for (; !rows.empty() && rows[0].tests == 0; rows = rows.subspan(1)) {
      coverage_.is_chosen[rows[0].number] = true;
      if (!rows[0].has_guard) return;
    }
    if (rows.empty()) return add_missing();
    split(rows, first_cell(rows[0]).type);
  }

  // Tries each run of values that the rows' first patterns tell apart.
  void split(std::span<const Row> rows, SourceTypeId type) {
    std::vector<Edge> edges;
    std::set<u32> fitting;
    for (u32 row = 0; row < rows.size(); ++row) {
      const NodeId pattern = first_cell(rows[row]).pattern;
      pattern ? add_edges(edges, pattern, row) : void(fitting.insert(row));
    }
    const bool is_tested = !edges.empty() || rows.empty();
    const u32 variant_count = !is_tested             ? 0
                              : type == kBoolType    ? 2
                              : types_.is_enum(type) ? types_[type].members.size
                                                     : 0;
    if (variant_count == 0) descend(rows, fitting, type, kAnyValue);
    for (u32 variant = 0; variant <= variant_count && variant_count > 0; ++variant)
      edges.push_back({variant, kAnyValue});
    std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) { return a.at < b.at; });
    for (size_t at = 0; at + 1 < edges.size() && !coverage_.is_too_complex; ++at) {
      edges[at].opens ? void(fitting.insert(edges[at].row)) : void(fitting.erase(edges[at].row));
      if (edges[at + 1].at == edges[at].at) continue;
      if (variant_count > 0 || !fitting.empty())
        descend(rows, fitting, type, variant_count > 0 ? static_cast<u32>(edges[at].at) : kAnyValue);
    }
  }

  void add_edges(std::vector<Edge>& edges, NodeId pattern, u32 row) {
    const NodeFacts& found = facts_[pattern];
    i128 low = found.reference;
    i128 high = low;
    if (found.meaning == Meaning::Interval) {
      const Interval interval = checker_.program.intervals[found.interval()];
      if (interval.is_empty) return;
      low = integer_of(types_[found.type], interval.low);
      high = integer_of(types_[found.type], interval.high);
    } else if (found.type == kBoolType) {
      low = high = checker_.program.constants[found.constant()].bits;
    } else if (found.type == kStrType) {
      low = high = checker_.constant_table.string(checker_.constant_table.text(found.constant())).index;
    }
    edges.push_back({low, row, true});
    edges.push_back({high + 1, row, false});
  }

  // Goes on with the rows that fit one run. In place of their first cell, they get those of the variant's payload.
  void descend(std::span<const Row> rows, const std::set<u32>& fitting, SourceTypeId type, u32 variant) {
    const std::span<const Field> payload = payload_of(type, variant);
    const u32 cell_count = cells_.size();
    std::vector<Row> inner;
    for (const u32 position : fitting) {
      Row row = rows[position];
      const Cell cell = first_cell(row);
      row.cells = cell.next;
      row.tests -= cell.pattern ? 1 : 0;
      const bool has_parts = cell.pattern && !payload.empty() && tree_.arguments(cell.pattern).size() == payload.size();
      for (size_t at = payload.size(); at-- > 0;)
        push(row, has_parts ? tree_.arguments(cell.pattern)[at] : NodeId(), payload[at].type);
      inner.push_back(row);
      if (takes_all(row)) break;
    }
    path_.push_back(variant);
    explore(inner);
    path_.pop_back();
    cells_.resize(cell_count);
  }

  std::span<const Field> payload_of(SourceTypeId type, u32 variant) const {
    return variant == kAnyValue || type == kBoolType ? std::span<const Field>()
                                                     : types_.payload(types_.variants(type)[variant]);
  }

  void add_missing() {
    if (missing_.size() > kMostNamed) return;
    size_t next = 0;
    const std::string text = describe(subject_, next);
    if (std::ranges::count(missing_, text) > 0) return;
    missing_.push_back(text);
    coverage_.missing +=
        missing_.size() > kMostNamed ? " and more" : fmt::format("{}`{}`", missing_.size() > 1 ? ", " : "", text);
  }

  // The value that `path_` spells from `next` on, as a pattern.
  std::string describe(SourceTypeId type, size_t& next) const {
    const u32 variant = next < path_.size() ? path_[next++] : kAnyValue;
    if (variant == kAnyValue) return "_";
    if (type == kBoolType) return variant == 0 ? "false" : "true";
    std::string text(checker_.program.names[types_.variants(type)[variant].name]);
    const std::span<const Field> payload = payload_of(type, variant);
    for (size_t at = 0; at < payload.size(); ++at) text += (at == 0 ? "(" : ", ") + describe(payload[at].type, next);
    return payload.empty() ? text : text + ")";
  }

  Checker& checker_;
  const SourceTypes& types_;
  const SyntaxTree& tree_;
  const BodyFacts& facts_;
  SourceTypeId subject_;
  Pool<CellId, Cell> cells_;
  std::vector<u32> path_;  // the variant taken at each cell so far
  std::vector<std::string> missing_;
  u64 steps_ = 0;
  Coverage coverage_;
};

}  // namespace

Coverage find_coverage(Checker& checker, const SyntaxTree& tree, const BodyFacts& facts, NodeId match) {
  return Explorer(checker, tree, facts).run(match);
}

}  // namespace nx::front
