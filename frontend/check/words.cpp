#include "frontend/check/words.h"

#include <fmt/args.h>
#include <fmt/format.h>

namespace nx::front {

std::string fill_in(const Program& program, std::string_view format, Words words) {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const Word& word : words) {
    arguments.push_back(word.is_number ? fmt::format("{}", word.number)
                        : word.type    ? type_name(program, word.type)
                                       : std::string(word.name ? program.names[word.name] : word.text));
  }
  return fmt::vformat(format, arguments);
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace nx::front
