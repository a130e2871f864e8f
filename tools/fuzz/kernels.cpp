// tools/fuzz/kernels.cpp: a kernel, the statements that only kernels have, and the host that launches it.
//
// There is no race, since a thread touches only its own element of each array of cells, except between two barriers,
// and each word that is updated atomically has one commutative operation. Lanes talk only within quads, so no result
// depends on the size of a subgroup.
#include "tools/fuzz/writer.h"

namespace nx::fuzz {
namespace {

struct BlockShape {
  std::string_view sizes;
  u32 threads;
};

// The first two fill whole subgroups on every device.
constexpr BlockShape kBlockShapes[] = {{"64", 64}, {"8, 8", 64}, {"5", 5}, {"3, 2, 2", 12}, {"16", 16}, {"37", 37}};
constexpr BlockShape kOneThread{"1", 1};
constexpr u32 kMostBlocks = 4;
constexpr std::string_view kGrids[] = {"1", "2", "3", "[2, 2, 1]"};

// One for each word of `totals` and `tallies`.
struct AtomicForm {
  std::string_view operation;
  std::string_view type;
};
constexpr AtomicForm kAtomicForms[] = {{"add", "u32"}, {"min", "u32"}, {"max", "u32"}, {"min", "i32"},
                                       {"max", "i32"}, {"and", "u32"}, {"or", "i32"},  {"xor", "u32"}};

constexpr std::string_view kShuffleForms[] = {
    "__subgroup_shuffle_xor({}, {} as u32)", "__subgroup_shuffle({}, quad_start() + {} as u32)",
    "shuffle_in_quad({}, {} as u32)", "quad_up({}, {} as u32)", "quad_down({}, {} as u32)"};

}  // namespace

// Which lanes of the quad are here, or which of those agree.
std::string Writer::vote(u32 depth) {
  switch (random_.below(3)) {
    case 0: return "(quad_bits(__gpu_lane_mask()))";
    case 1: return fill("(active_ballot({}))", {condition(depth)});
    default: return fill("(active_match({}))", {expression(any_integer(), depth)});
  }
}

void Writer::atomic() {
  const Cells* cells = cells_.empty() ? nullptr : &random_.pick(cells_);
  if (cells != nullptr && types_[cells->type].bits == 32 && random_.one_in(2)) {
    // Nobody else is there, so any operation will do, and the old value is known.
    const std::string own = cells->of("thread()");
    const std::string value = expression(cells->type, 1);
    return line(random_.one_in(2) ? fill("keep(__atomic_exchange(&{}, {}) as u64)", {own, value})
                                  : fill("keep(__atomic_cas(&{}, {}, {}) as u64)", {own, leaf(cells->type, 0), value}));
  }
  const u32 word = random_.below(std::size(kAtomicForms));
  const std::string shared = fill("&tallies[{}]", {std::to_string(word)});
  const std::string global = fill("&totals[{}]", {std::to_string(word)});
  std::string address = is_in_kernel_ && !random_.one_in(3) ? global : shared;
  if (is_in_kernel_ && random_.one_in(5)) address = fill("(if {} { {} } else { {} })", {condition(1), global, shared});
  const std::string type(kAtomicForms[word].type);
  line(fill("_ = __atomic_{}({} as *{}, {} as {})",
            {std::string(kAtomicForms[word].operation), address, type, expression(any_integer(), 2), type}));
}

// Between two barriers, each thread reads any cell, or writes that of the thread some places on.
void Writer::exchange() {
  if (cells_.empty() || random_.one_in(5)) return line("keep_tallies()");
  const Cells cells = random_.pick(cells_);
  const std::string barrier = random_.one_in(2) ? "__gpu_sync_threads()"
                              : cells.is_shared ? "__workgroup_barrier()"
                                                : "__storage_barrier()";
  const Place value{fresh_name('v'), cells.type};
  std::string access;
  if (random_.one_in(3)) {
    line(fill("let {}: {} = {}", {value.text, name_of(cells.type), expression(cells.type, 2)}));
    const std::string other = fill("(thread() + {}) % {}", {below(threads_, 0), std::to_string(threads_)});
    access = fill("{} = {}", {cells.of(other), value.text});
  } else {
    const std::string other = fresh_name('k');
    line(fill("let {} = {}", {other, below(threads_, 2)}));
    access = fill("let {} = {}", {value.text, cells.of(other)});
  }
  line(barrier);
  line(access);
  line(barrier);
  scope_.push_back(value);
}

// From 0 to 3, and the same in a whole block, whether or not a driver can see that.
std::string Writer::agreed_number() {
  const std::string salt = std::to_string(random_.below(64));
  switch (random_.below(3)) {
    case 0: return fill("((block() + {}) & 3)", {salt});
    case 1: return fill("(bits[{}] as i64 & 3)", {salt});
    default: return fill("(agreed({}))", {below(4, 2)});
  }
}

// A branch or loop that all threads take alike, so barriers may stand in it. No other jump can name this loop.
void Writer::block_together() {
  constexpr u32 kTurns = 3;
  const bool is_loop = random_.one_in(2);
  line(fill(is_loop ? "for _ in 0..{} {" : "if {} != 0 {", {agreed_number()}));
  const size_t outer = scope_.size();
  const u32 outer_trips = std::exchange(trips_, is_loop ? trips_ * kTurns : trips_);
  together_indent_ = ++indent_;
  for (u32 i = 1 + random_.below(3); i > 0; --i) {
    statement();
    if (is_loop && random_.one_in(4))
      line(fill("if {} == 0 { {} }", {agreed_number(), random_.one_in(2) ? "break" : "continue"}));
  }
  together_indent_ = --indent_;
  trips_ = outer_trips;
  scope_.resize(outer);
  line("}");
}

// One in which all lanes take part.
void Writer::subgroup_operation() {
  const TypeIndex type = small_value();
  const Kind kind = types_[type].kind;
  if (random_.one_in(3) || (kind != Kind::Integer && kind != Kind::Bool && kind != Kind::Struct)) {
    return line(random_.one_in(2) ? fill("keep(whole_ballot({}))", {condition(2)})
                                  : fill("add_by_subgroup(&totals[0], {})", {expression(any_integer(), 2)}));
  }
  const Place value{fresh_name('v'), type};
  const u32 form = random_.below(std::size(kShuffleForms));
  const bool lane_may_vary = form == 1 || form == 2;
  line(fill("let {} = {}",
            {value.text, fill(kShuffleForms[form], {expression(type, 2), below(4, lane_may_vary ? 2 : 0)})}));
  scope_.push_back(value);
}

void Writer::kernel_statement() {
  switch (is_together() ? random_.below(uses_subgroups_ ? 7 : 4) : 0) {
    case 0: return atomic();
    case 1:
    case 2: return exchange();
    case 3: return block_together();
    default: return subgroup_operation();
  }
}

void Writer::add_shared_cells() {
  const Cells& cells = cells_.emplace_back(Cells{prefix_ + fresh_name('g'), small_value(), true});
  line(fill("@shared var {}: [{}]{}", {cells.name, std::to_string(threads_), name_of(cells.type)}));
  scope_.push_back({cells.of("thread()"), cells.type, true});
}

// A parameter whose name starts with `s` is a slice with an element for each thread of the grid.
void Writer::add_kernel(std::string_view shape, const std::vector<Place>& params) {
  std::string list = "trap: []u64, results: []u32, totals: []u32, bits: []const u64";
  for (const Place& param : params) {
    const bool is_slice = param.text.starts_with('s');
    list += fill(", {}: {}{}", {param.text,
                                !is_slice           ? ""
                                : param.is_writable ? "[]"
                                                    : "[]const ",
                                name_of(param.type)});
    if (param.is_writable) cells_.push_back({param.text, param.type});
    scope_.push_back({is_slice ? param.text + "[id]" : param.text, param.type, param.is_writable});
  }
  line(fill("@kernel({}) func {}kernel({}) {", {std::string(shape), prefix_, list}));
  together_indent_ = ++indent_;
  is_in_kernel_ = true;
  result_.reset();
  cost_ = 0;
  line(fill("let first = block() * {}", {std::to_string(threads_)}));
  line("let id = first + thread()");
  line("defer results[id] = sums[thread()]");
  for (const TypeIndex type : std::vector(values_)) declaration(type, true);
  write_statements(3 + random_.below(10));
  if (random_.one_in(4)) line("keep_tallies()");
  together_indent_ = 0;
  may_leave_kernel_ = true;
  write_statements(random_.below(8));
  show_scope();
  --indent_;
  line("}");
}

void Writer::add_launcher(const std::vector<Place>& params) {
  is_on_device_ = may_trap_ = false;
  scope_.clear();
  callees_.clear();
  generics_.clear();
  const bool had_subgroups = std::exchange(uses_subgroups_, false);
  const std::string count = std::to_string(threads_ * kMostBlocks);
  line(fill("func {}main() {", {prefix_}));
  ++indent_;
  line(fill("let bits = assorted({})", {std::to_string(random_.below(1000))}));
  line(fill("var trap: [1]u64; var results: [{}]u32; var totals = noise<[8]u32, u32>(8)", {count}));
  std::string arguments = "trap, results, totals, bits";
  for (const Place& param : params) {
    line(fill("var {}: [{}]{}", {param.text, count, name_of(param.type)}));
    arguments += ", " + param.text + (param.text.starts_with('s') ? "" : "[0]");
  }
  line(fill("for id in 0..{} {", {count}));
  ++indent_;
  for (const TypeIndex type : std::vector(numbers_)) declaration(type, true);
  for (const Place& param : params) line(fill("{}[id] = {}", {param.text, unknown(param.type)}));
  --indent_;
  line("}");
  line(fill("launch({}kernel, {}, {})", {prefix_, threads_ == 1 ? "1" : std::string(random_.pick(kGrids)), arguments}));
  line("if trap[0] != 0 { report_kernel_trap(trap[0]) }");
  line("show_all(results)");
  line("show_all(totals)");
  for (const Place& param : params) {
    if (!param.is_writable) continue;
    line(fill("for item in {} {", {param.text}));
    ++indent_;
    show({"item", param.type});
    --indent_;
    line("}");
  }
  --indent_;
  line("}");
  uses_subgroups_ = had_subgroups;
}

void Writer::add_kernel_program() {
  // With one thread, the place of a trap is known too.
  const bool is_alone = may_trap_ && random_.one_in(2);
  uses_subgroups_ = !is_alone && random_.one_in(3);
  const BlockShape shape =
      is_alone ? kOneThread : kBlockShapes[random_.below(uses_subgroups_ ? 2 : std::size(kBlockShapes))];
  threads_ = shape.threads;
  if (random_.one_in(2)) add_constant();
  for (u32 i = random_.below(3); i > 0; --i) add_shared_cells();
  for (u32 i = random_.below(3); i > 0; --i) add_function();
  std::vector<Place> params;
  for (u32 i = 1 + random_.below(3); i > 0; --i) {
    const bool is_slice = !random_.one_in(3);
    params.push_back({fresh_name(is_slice ? 's' : 'a'), small_value(), is_slice && !random_.one_in(3)});
  }
  add_kernel(shape.sizes, params);
  add_launcher(params);
}

}  // namespace nx::fuzz
