#include "frontend/syntax/foreign_syntax.h"

namespace nx::front {
namespace {

// The token at which parsing failed, and those beside it. An empty one stands for any.
struct Habit {
  std::string_view before, unexpected, after;
  std::string_view advice;
};

constexpr Habit kHabits[] = {
    {"+", "+", "", "write `+= 1`"},
    {"mut", "", "", "a variable that changes starts with `var`"},
    {"", ":", ":", "write `.`, as in `Shape.Circle`; type arguments follow a name directly"},
    {")", ":", "", "the type of a function's result follows `->`"},
    {"", "func", "(", "there are no closures: declare the function at the top level, and write its name here"},
    {"", "->", "", "write `.`, which also loads through a pointer"},
    {"?", "", ":", "write `if condition { a } else { b }`"},
    {"", "and", "", "write `&&`"},
    {"", "or", "", "write `||`"},
    {"not", "", "", "write `!`"},
    {"elif", "", "", "write `else if`"},
    {"switch", "", "", "write `match`"},
    {"case", "", "", "an arm is `pattern => { ... }`"},
    {"", "!", "(", "a call has no `!`"},
    {":", "&", "", "a pointer's type is `*T` or `*const T`"},
    {"self", ")", "", "write its type, as in `self: *Point`"},
    {"self", ",", "", "write its type, as in `self: *Point`"},
    {"type", "", "=", "`type` stands only at the top level of a file"},
    {"import", "std", "", "write `import \"std/name.nx\"`"},
};

}  // namespace

std::string_view advice_on_foreign_syntax(const SyntaxTree& tree, TokenId unexpected) {
  const auto is_spelled = [&](u32 token, std::string_view text) {
    return text.empty() || (token < tree.tokens.size() && tree.text(tree.token_span(TokenId(token))) == text);
  };
  const u32 at = unexpected.index;
  for (const Habit& habit : kHabits) {
    if (is_spelled(at - 1, habit.before) && is_spelled(at, habit.unexpected) && is_spelled(at + 1, habit.after))
      return habit.advice;
  }
  return "";
}

}  // namespace nx::front
