// tools/fuzz/loops.cpp: loops. Each has a bound on its trips, and so has a nest of them.
#include <algorithm>

#include "tools/fuzz/writer.h"

namespace nx::fuzz {
namespace {

constexpr u32 kAssumedTrips = 30;  // over an array
constexpr u32 kMostEdgeTrips = 70;

// `counter = start; while counter relation limit { counter += step }`, in a type's own bits.
struct Counting {
  u32 bits = 0;
  bool is_signed = false;
  u64 start = 0;
  u64 limit = 0;
  i64 step = 0;
  std::string_view relation;

  i128 value_of(u64 word) const { return is_signed ? i128{sign_extend(word, bits)} : i128{zero_extend(word, bits)}; }
  std::string text_of(u64 word) const {
    return is_signed ? std::to_string(sign_extend(word, bits)) : std::to_string(zero_extend(word, bits));
  }
  bool goes_on(u64 counter) const {
    const i128 a = value_of(counter);
    const i128 b = value_of(limit);
    if (relation == "!=") return a != b;
    return a == b ? relation.ends_with('=') : (a < b) == relation.starts_with('<');
  }
  // What the counter is in each trip. Nothing if there are too many.
  std::optional<std::vector<i128>> values() const {
    std::vector<i128> found;
    for (u64 counter = start; goes_on(counter); counter += static_cast<u64>(step)) {
      if (found.size() == kMostEdgeTrips) return std::nullopt;
      found.push_back(value_of(counter));
    }
    return found;
  }
};

// It starts near a place where signed or unsigned numbers wrap, and may run up to there or through it.
Counting count_near_edge(SeededRandom& random, const SourceType& type) {
  constexpr i64 kSteps[] = {1, 1, 1, -1, -1, 2, -2, 3, -3, 4, 7, 64, -100};
  constexpr std::string_view kRelations[] = {"<", "<", "<=", ">", ">=", "!="};
  for (;;) {
    Counting counting{type.bits, type.is_signed};
    counting.step = random.pick(kSteps);
    counting.relation = random.pick(kRelations);
    const auto step = static_cast<u64>(counting.step);
    const u32 trips = random.below(random.one_in(2) ? 10 : kMostEdgeTrips);
    const u64 edge = random.one_in(2) ? 0 : u64{1} << ((random.one_in(4) ? type.bits / 2 : type.bits) - 1);
    counting.start = edge - step * (random.one_in(2) ? trips + random.below(3) : random.below(trips + 1));
    counting.limit = counting.start + step * trips + random.below(3) - 1;
    const std::optional<std::vector<i128>> values = counting.values();
    if (values && (!values->empty() || random.one_in(8))) return counting;
  }
}

}  // namespace

void Writer::loop_body(const std::string& head, std::vector<Place> bound, u32 trips, const std::string& first_line) {
  loop_labels_.push_back(fresh_name('l'));
  trips_ *= trips;
  block(loop_labels_.back() + ": " + head, std::move(bound), 1 + random_.below(is_plain_ ? 2 : 4), first_line);
  trips_ /= trips;
  loop_labels_.pop_back();
}

void Writer::loop() {
  const u32 trips = 2 + random_.below(12);
  if (!has_room_for(trips)) return assignment();
  const TypeIndex type = any_integer();
  const std::string name = name_of(type);
  const Place counter{fresh_name('k'), type, false, {""}};
  const std::string step = random_.one_in(3) ? fill(" step {}", {std::to_string(1 + random_.below(4))}) : "";
  switch (random_.below(5)) {
    case 0:
      line(fill("var {} = {} as {}", {counter.text, below(trips, 2), name}));
      return loop_body(fill("while {} > 0", {counter.text}), {counter}, trips, counter.text + " -= 1");
    case 1:
      line(fill("var {}: {} = 0", {counter.text, name}));
      return loop_body(fill("while {} < {} && {}", {counter.text, std::to_string(trips), condition(1)}), {counter},
                       trips, counter.text + " += 1");
    case 2: {
      // The end may wrap, and then there are no trips.
      const std::string start = fresh_name('v');
      line(fill("let {}: {} = {}", {start, name, random_.one_in(3) ? name + ".MAX - 5" : expression(type, 1)}));
      return loop_body(
          fill("for {} in {}..={} + {} as {}{}", {counter.text, start, start, below(trips, 2), name, step}), {counter},
          trips);
    }
    default:
      return loop_body(
          fill("for {} in {} as {}..{} as {}{}", {counter.text, below(3, 1), name, below(trips + 1, 2), name, step}),
          {counter}, trips);
  }
}

// The kind of loop that bounds-check removal, unrolling and the vectorizer look for.
void Writer::array_loop() {
  const std::optional<Place> first = find_sequence(std::nullopt, false);
  if (!first || !has_room_for(kAssumedTrips)) return assignment();
  Place counter{fresh_name('k'), integer_type(64, true), false, {first->text}};
  const TypeIndex element = types_[first->type].element;
  if (random_.one_in(4)) {
    const Place item{fresh_name('v'), element};
    return loop_body(fill("for {}, {} in {}", {counter.text, item.text, first->text}), {counter, item}, kAssumedTrips);
  }
  std::string end = first->text + ".len";
  std::vector<Place> bound;
  const u32 reach = random_.one_in(3) ? 1 + random_.below(3) : 0;
  for (u32 i = random_.below(3) + 1; i > 0; --i) {
    const std::optional<Place> other =
        bound.empty() ? first : find_sequence(random_.one_in(2) ? std::optional(element) : std::nullopt, false);
    if (!other) continue;
    if (!bound.empty() && !risks_trap()) end = fill("min({}, {}.len)", {end, other->text});
    counter.indexes.push_back(other->text);
    const std::string index =
        reach > 0 && random_.one_in(2) ? fill("{} + {}", {counter.text, std::to_string(reach)}) : counter.text;
    const SourceType type = types_[other->type];
    bound.push_back(
        {fill("{}[{}]", {other->text, index}), type.element, other->is_writable || type.kind == Kind::Slice});
  }
  // Twice, to make them likely.
  const std::vector<Place> elements = bound;
  bound.insert(bound.begin(), counter);
  bound.insert(bound.end(), elements.begin(), elements.end());
  if (reach > 0) end += " - " + std::to_string(reach);
  is_plain_ = !random_.one_in(4);
  if (random_.one_in(6)) {
    line(fill("var {} = {}", {counter.text, end}));
    loop_body(fill("while {} > 0", {counter.text}), bound, kAssumedTrips, counter.text + " -= 1");
  } else {
    loop_body(fill("for {} in {}..{}", {counter.text, random_.one_in(4) ? below(4, 1) : "0", end}), bound,
              kAssumedTrips);
  }
  is_plain_ = false;
}

void Writer::pointer_loop() {
  const std::optional<Place> items = find_sequence(std::nullopt, true);
  if (!items || !has_room_for(kAssumedTrips)) return assignment();
  const TypeIndex element = types_[items->type].element;
  const std::string pointer = fresh_name('v');
  const Place item{fill("(*({} - 1))", {pointer}), element, true};
  line(fill("var {} = &{}[0]", {pointer, items->text}));
  loop_body(fill("while {} {} &{}[0] + {}.len", {pointer, random_.one_in(2) ? "<" : "!=", items->text, items->text}),
            {item, item}, kAssumedTrips, pointer + " += 1");
}

// A new array of numbers that the optimizer cannot know. It is not in scope.
Place Writer::buffer_of(TypeIndex element, u32 count) {
  Place buffer{fresh_name('v'), array_type(element, count), true};
  line(fill("var {} = {}", {buffer.text, unknown(buffer.type)}));
  return buffer;
}

// Its counter comes close to wrapping, or wraps, and may index an array meanwhile.
void Writer::edge_loop() {
  constexpr u32 kLongestBuffer = 150;
  const TypeIndex type = any_integer();
  if (types_[type].is_parameter || !has_room_for(kMostEdgeTrips)) return assignment();
  const Counting counting = count_near_edge(random_, types_[type]);
  const auto constant = [&](u64 word) { return hidden(fill("({} as {})", {counting.text_of(word), name_of(type)})); };
  const Place counter{fresh_name('k'), type};
  std::vector<Place> bound{counter};

  const std::vector<i128> values = *counting.values();
  std::optional<Place> buffer;
  if (!values.empty() && !is_on_device_) {
    const auto [least, most] = std::ranges::minmax(values);
    const i128 span = most - least + (may_trap_ && random_.one_in(2) ? 0 : 1);
    if (span > 0 && (span <= kLongestBuffer || may_trap_)) {
      const TypeIndex element = any_number();
      buffer = buffer_of(element, static_cast<u32>(std::min<i128>(span, kLongestBuffer)));
      const std::string index = fill("{} as i64 - {}", {counter.text, std::to_string(static_cast<i64>(least))});
      bound.insert(bound.end(), 2, {fill("{}[{}]", {buffer->text, index}), element, true});
    }
  }
  line(fill("var {} = {}", {counter.text, constant(counting.start)}));
  line(fill("let {}_end = {}", {counter.text, constant(counting.limit)}));
  line(fill("let {}_step = {}", {counter.text, constant(static_cast<u64>(counting.step))}));
  is_plain_ = random_.one_in(2);
  loop_body(fill("while {} {} {}_end", {counter.text, std::string(counting.relation), counter.text}), bound,
            kMostEdgeTrips, fill("defer {} += {}_step", {counter.text, counter.text}));
  is_plain_ = false;
  if (buffer) show(*buffer);
  scope_.push_back(counter);
}

// Its variables pass their values along, as those of a hash function do.
void Writer::rotating_loop() {
  u32 trips = 4 * (1 + random_.below(8));
  if (random_.one_in(4)) ++trips;
  if (!has_room_for(trips)) return assignment();
  const TypeIndex type = any_number();
  const size_t first = scope_.size();
  for (u32 i = 4 + random_.below(3); i > 0; --i) {
    const Place variable{fresh_name('v'), type, true};
    line(fill("var {}: {} = {}", {variable.text, name_of(type), leaf(type, 0)}));
    scope_.push_back(variable);
  }
  is_plain_ = true;
  std::string turn = fill("let newest: {} = {}", {name_of(type), expression(type, 2)});
  for (size_t i = first; i < scope_.size(); ++i)
    turn += fill("; {} = {}", {scope_[i].text, i + 1 < scope_.size() ? scope_[i + 1].text : "newest"});
  is_plain_ = false;
  cost_ += trips_ * trips;
  line(fill("for _ in 0..{} { {} }", {std::to_string(trips), turn}));
}

}  // namespace nx::fuzz
