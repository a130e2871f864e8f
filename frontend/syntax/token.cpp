#include "frontend/syntax/token.h"

namespace nx::front {

std::string_view spelling(TokenKind kind) {
  static constexpr std::string_view kSpellings[] = {
#define NX_TOKEN(name, text) text,
#include "frontend/syntax/tokens.def"
  };
  return kSpellings[static_cast<size_t>(kind)];
}

}  // namespace nx::front
