#include "driver/pass_page.h"

#include "driver/messages.h"
#include "driver/workers.h"
#include "ir/analysis/block_order.h"
#include "ir/text/text.h"
#include "support/nearest_name.h"

namespace nx {
namespace {

constexpr std::string_view kPageStyle = R"(
body { font: 14px system-ui, sans-serif; margin: 1em; color: #222; }
main { display: flex; gap: 1em; align-items: flex-start; }
details { border: 1px solid #ccc; border-radius: 4px; padding: .5em; }
details:not([open]) summary { writing-mode: vertical-lr; }
summary { cursor: pointer; font-weight: 600; white-space: nowrap; }
small { font-weight: normal; color: #777; }
rect { fill: #eef3fb; stroke: #456; }
path { fill: none; stroke: #456; marker-end: url(#arrow); }
path.back { stroke: #b3541e; }
text { font: 12px monospace; text-anchor: middle; }
)";
constexpr std::string_view kArrowHead =
    R"(<svg width="0" height="0"><marker id="arrow" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto">)"
    R"(<polygon points="0,0 6,3 0,6" fill="#456"/></marker></svg>)";

constexpr i32 kBoxWidth = 44, kBoxHeight = 22, kColumnWidth = 70, kRowHeight = 48, kGraphMargin = 40;

struct BoxPlace {
  i32 x = 0;  // of the middle of its top edge
  i32 y = 0;
};

std::string escape_html(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_markup = letter == '<' || letter == '>' || letter == '&' || letter == '"' || letter == '\'';
    safe += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return safe;
}

// Each block stands one row below the lowest of those that lead to it.
std::vector<BoxPlace> place_boxes(const Body& body, const BlockOrder& order) {
  std::vector<i32> rows(order.size());
  std::vector<i32> row_lengths(order.size());
  std::vector<BoxPlace> places;
  for (const BlockId block : order.blocks()) {
    const i32 row = rows[order.position(block)];
    places.push_back({kGraphMargin + kBoxWidth + kColumnWidth * row_lengths[row]++, 2 + kRowHeight * row});
    for (const BlockId next : body.successors(block)) {
      if (!order.is_back_edge(block, next)) rows[order.position(next)] = std::max(rows[order.position(next)], row + 1);
    }
  }
  return places;
}

// An edge that passes other rows goes around them: forwards on the right, and backwards on the left.
std::string draw_edge(BoxPlace from, BoxPlace to) {
  if (to.y - from.y == kRowHeight)
    return fmt::format(R"(<path d="M{} {}L{} {}"/>)", from.x, from.y + kBoxHeight, to.x, to.y);
  const bool is_back = to.y <= from.y;
  const i32 side = (is_back ? -1 : 1) * kBoxWidth / 2;
  return fmt::format(R"(<path class="{}" d="M{} {}C{} {} {} {} {} {}"/>)", is_back ? "back" : "", from.x + side,
                     from.y + 16, from.x + 3 * side, from.y + 24, to.x + 3 * side, to.y, to.x + side, to.y + 6);
}

std::string draw_graph(const Body& body) {
  Arena arena;
  const BlockOrder order(body, arena);
  const std::vector<BoxPlace> places = place_boxes(body, order);
  BoxPlace corner;
  std::string shapes;
  for (const BlockId block : order.blocks()) {
    const BoxPlace place = places[order.position(block)];
    corner = {std::max(corner.x, place.x), std::max(corner.y, place.y)};
    for (const BlockId next : body.successors(block)) shapes += draw_edge(place, places[order.position(next)]);
    shapes += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="4"/><text x="{}" y="{}">b{}</text>)",
                          place.x - kBoxWidth / 2, place.y, kBoxWidth, kBoxHeight, place.x, place.y + 15,
                          order.position(block));
  }
  return fmt::format(R"(<svg width="{}" height="{}">{}</svg>)", corner.x + kBoxWidth + kGraphMargin,
                     corner.y + kRowHeight, shapes);
}

FuncId find_shown_function(Compilation& compilation) {
  const Module& module = compilation.module();
  const std::string& wanted = compilation.options.shown_function;
  NearestName nearest(wanted);
  for (const FuncId id : module.functions.ids()) {
    if (module.functions[id].linkage == Linkage::Extern) continue;
    if (module.name_of(id) == wanted) return id;
    nearest.consider(module.name_of(id));
  }
  compilation.diagnostics.error({}, messages::kNoSuchFunction, wanted)
      .with_fix(nearest.best().empty() ? "name one with --function"
                                       : fmt::format("did you mean `{}`?", nearest.best()));
  return {};
}

}  // namespace

std::optional<std::string> build_pass_page(Compilation& compilation) {
  const FuncId shown = find_shown_function(compilation);
  if (!shown) return std::nullopt;
  std::string columns;
  std::string previous;
  const auto add_column = [&](std::string_view pass, const Body& body) {
    if (body.function() != shown) return;
    std::string text = print_body(compilation.module(), body);
    if (text == previous) {
      columns += fmt::format("<details><summary>{} <small>no change</small></summary></details>\n", pass);
      return;
    }
    columns += fmt::format("<details open><summary>{}</summary>{}<pre>{}</pre></details>\n", pass, draw_graph(body),
                           escape_html(text));
    previous = std::move(text);
  };
  Workers(compilation, add_column).optimize_from({&shown, 1}, [&](Worker& worker, FuncId id) {
    if (id == shown) worker.optimizer->legalize(worker.body);
  });
  return fmt::format(
      "<!doctype html>\n<meta charset=\"utf-8\">\n<title>{0}</title>\n<style>{1}</style>\n{2}\n"
      "<h1><code>{0}</code> after each pass</h1>\n<main>\n{3}</main>\n",
      escape_html(compilation.options.shown_function), kPageStyle, kArrowHead, columns);
}

}  // namespace nx
