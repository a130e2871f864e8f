#include "ir/types.h"

namespace nx {

std::string_view type_name(TypeId type) {
  static constexpr std::string_view kNames[4][16] = {
      {"void", "bool", "i8", "i16", "i32", "i64", "ptr", "", "", "f32", "f64"},
      {"", "", "i8x16", "i16x8", "i32x4", "i64x2", "", "", "", "f32x4", "f64x2"},
      {"", "", "i8x32", "i16x16", "i32x8", "i64x4", "", "", "", "f32x8", "f64x4"},
      {"", "", "i8x64", "i16x32", "i32x16", "i64x8", "", "", "", "f32x16", "f64x8"},
  };
  return type.index < kValueTypeCount ? kNames[type.index >> 4][type.index & 15] : "";
}

}  // namespace nx
