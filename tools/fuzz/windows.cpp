// tools/fuzz/windows.cpp: loops for the vectorizer, over slices that may overlap. They are long enough for a vector
// loop and its remainders, and have only what a vector loop can do.
#include "tools/fuzz/writer.h"

namespace nx::fuzz {
namespace {

constexpr u32 kMostWindowTrips = 140;
constexpr u32 kFarthestReach = 3;    // beyond the counter, in elements
constexpr u32 kFarthestWindow = 70;  // from the start of its buffer

}  // namespace

// A slice of `count` elements, at or soon after `offset`. Among integers, it may have a narrower type and any
// alignment.
Place Writer::window_into(const Place& buffer, u32 offset, u32 count) {
  TypeIndex element = types_[buffer.type].element;
  const SourceType own = types_[element];
  const TypeIndex other = any_integer();
  const std::string length = hidden(std::to_string(risks_trap() ? random_.below(count) : count));
  std::string start = fill("(&{}[{}])", {buffer.text, hidden(std::to_string(offset))});
  if (own.kind == Kind::Integer && !own.is_parameter && types_[other].bits <= own.bits && random_.one_in(4)) {
    element = other;
    start = fill("(({} as *u8 + {}) as *{})", {start, below(own.bits / 8, 0), name_of(element)});
  }
  Place window{fresh_name('v'), element, true};
  line(fill("let {} = {}[0..{}]", {window.text, start, length}));
  return window;
}

void Writer::lane_statement(const std::vector<Place>& elements, const Place& total, const std::string& counter) {
  constexpr std::string_view kSigns[] = {"+=", "-=", "*=", "+=", "^=", "|=", "&="};
  const Place target = random_.pick(elements);
  const auto stored = [&] {
    const std::string other = fill("({} as {})", {random_.pick(elements).text, name_of(target.type)});
    const std::string value = expression(target.type, random_.below(3));
    return fill("{} = {}", {target.text, random_.one_in(3)   ? value
                                         : random_.one_in(4) ? other
                                                             : fill("({} + {})", {other, value})});
  };
  const auto term = [&] { return expression(total.type, random_.below(3)); };
  const auto extended = [&] { return fill("{} as {}", {random_.pick(elements).text, name_of(total.type)}); };
  const std::string sign(kSigns[random_.below(types_[total.type].kind == Kind::Float ? 3 : std::size(kSigns))]);
  switch (random_.below(16)) {
    case 0: return line(fill("if {} { {} } else { {} }", {condition(1), stored(), stored()}));
    case 1:
      return line(fill("if {} { {} } else if {} { {} } else { {} }",
                       {condition(0), stored(), condition(0), stored(), stored()}));
    case 2:
    case 3: return line(fill("{} {} {}", {total.text, sign, term()}));
    case 4: return line(fill("if {} { {} {} {} }", {condition(1), total.text, sign, term()}));
    case 5: return line(fill("{} = {}({}, {})", {total.text, random_.one_in(2) ? "min" : "max", total.text, term()}));
    case 6: {
      const std::string value = term();
      return line(
          fill("if {} {} {} { {} = {} }", {value, random_.one_in(2) ? ">" : "<=", total.text, total.text, value}));
    }
    case 7: return line(fill("{} += {} * {}", {total.text, extended(), extended()}));
    case 8:
      return line(
          fill("if {} as i64 {} {} { break }", {counter, random_.one_in(2) ? "==" : ">", below(kMostWindowTrips, 0)}));
    case 9:
      return line(fill("{} = {} {} 7", {target.text, leaf(target.type, 0),
                                        types_[target.type].kind == Kind::Float || random_.one_in(2) ? "/" : "%"}));
    default: return line(stored());
  }
}

void Writer::window_loop() {
  if (is_on_device_ || !has_room_for(kMostWindowTrips)) return assignment();
  const u32 trips = random_.below(random_.one_in(4) ? 20 : kMostWindowTrips);
  const u32 count = trips + kFarthestReach;
  const u32 counter_bits = random_.one_in(3) ? 32 : 64;
  const TypeIndex counter_type = integer_type(counter_bits, !random_.one_in(4));
  const std::string counter = fresh_name('k');
  const std::string end = counter + "_end";
  line(fill("let {} = {} as {}", {end, hidden(std::to_string(trips)), name_of(counter_type)}));

  std::vector<Place> buffers;
  std::vector<Place> elements;
  const u32 near = random_.below(kFarthestWindow - 4);
  const bool descends = random_.one_in(6);
  for (u32 i = 2 + random_.below(2); i > 0; --i) {
    if (buffers.empty() || random_.one_in(3)) buffers.push_back(buffer_of(any_number(), count + kFarthestWindow));
    const u32 offset = random_.one_in(2) ? near + random_.below(4) : random_.below(kFarthestWindow);
    const Place window = window_into(buffers.back(), offset, count);
    for (u32 uses = random_.one_in(3) ? 2 : 1; uses > 0; --uses) {
      std::string index = descends != random_.one_in(10) ? fill("{} - 1 - {}", {end, counter}) : counter;
      if (random_.one_in(3)) index += " + " + below(kFarthestReach + 1, 0);
      elements.push_back({fill("{}[{}]", {window.text, random_.one_in(12) ? "1" : index}), window.type, true});
    }
  }
  const Place total{fresh_name('v'), random_.one_in(4) ? integer_type(32, true) : any_number()};
  const Place fixed{fresh_name('v'), random_.pick(elements).type};
  for (const Place& place : {total, fixed})
    line(fill("var {}: {} = {}", {place.text, name_of(place.type), leaf(place.type, 0)}));

  // Expressions then find little else than the elements.
  std::vector<Place> outer = std::exchange(scope_, {fixed, {counter, counter_type}});
  scope_.insert(scope_.end(), elements.begin(), elements.end());
  std::vector<TypeIndex> numbers = std::exchange(numbers_, {});
  for (const Place& element : elements) numbers_.push_back(element.type);
  if (random_.one_in(4)) numbers_.push_back(counter_type);
  line(fill("for {} in 0..{} {", {counter, end}));
  ++indent_;
  is_plain_ = true;
  for (u32 i = 1 + random_.below(random_.one_in(2) ? 1 : 3); i > 0; --i) lane_statement(elements, total, counter);
  is_plain_ = false;
  --indent_;
  line("}");
  scope_ = std::move(outer);
  numbers_ = std::move(numbers);
  cost_ += trips_ * kMostWindowTrips * 3;
  for (const Place& buffer : buffers) show(buffer);
  show(total);
}

}  // namespace nx::fuzz
