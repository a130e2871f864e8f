// frontend/check/words.h: what fills the gaps of the checker's messages. It becomes text only when one is made.
#pragma once

#include <initializer_list>
#include <string>

#include "frontend/check/program.h"

namespace nx::front {

// NOLINTBEGIN(google-explicit-constructor)
struct Word {
  Word(std::string_view text) : text(text) {}
  Word(const char* text) : text(text) {}
  Word(const std::string& text) : text(text) {}
  Word(TokenKind op) : text(spelling(op)) {}
  Word(NameId name) : name(name) {}
  Word(SourceTypeId type) : type(type) {}
  Word(i128 number) : number(number), is_number(true) {}

  std::string_view text;
  NameId name;
  SourceTypeId type;
  i128 number = 0;
  bool is_number = false;
};
// NOLINTEND(google-explicit-constructor)

using Words = std::initializer_list<Word>;

// `format` has a `{}` for each word.
std::string fill_in(const Program& program, std::string_view format, Words words);

// "1 argument", "2 arguments".
std::string counted(size_t count, std::string_view noun);

}  // namespace nx::front
