// tests/fuzzers/dictionaries.cpp: the words that the mutator knows. Tokens and opcodes come from the compiler's tables.
#include <map>

#include "ir/op_info.h"
#include "tests/fuzzers/mutator.h"

namespace nx::fuzzers {
namespace {

Words words(std::string_view text, char separator = ' ') {
  Words result;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    result.push_back(text.substr(0, end));
  }
  return result;
}

Words token_spellings() {
  return {
#define NX_TOKEN(name, spelling) spelling,
#include "frontend/syntax/tokens.def"
  };
}

Words value_type_names(bool vectors) {
  Words names;
  for (const TypeId type : IdRange<TypeId>{0, kValueTypeCount}) {
    if (!type_name(type).empty() && is_vector(type) == vectors) names.push_back(type_name(type));
  }
  return names;
}

// Opcodes with the same kinds of operands and result form a family.
void add_opcodes(Dictionary& dictionary, std::string_view OpInfo::*spelling) {
  std::map<std::array<Pattern, 4>, Words> by_shape;
  for (const Op op : all_ops()) {
    const OpInfo& info = op_info(op);
    if ((info.*spelling).empty()) continue;
    const auto& operands = info.operands;
    by_shape[{info.result, operands[0].pattern, operands[1].pattern, operands[2].pattern}].push_back(info.*spelling);
  }
  Words rare;
  for (const auto& [shape, family] : by_shape) {
    if (family.size() >= 8) dictionary.families.push_back(family);
    rare.insert(rare.end(), family.begin(), family.end());
  }
  dictionary.families.push_back(rare);
}

Dictionary make_source_dictionary() {
  Dictionary dictionary{
      .families = {token_spellings(), words("i8 i16 i32 i64 u8 u16 u32 u64"), words("i32 u32 f32 f64 i64 u8 bool"),
                   words("i8x16 u8x16 i16x8 i32x4 u32x4 i64x2 f32x4 f64x2 u8x32 i32x8 u64x4 f32x8 i8x64 f32x16"),
                   words("+ - * / % & | ^ << >>"), words("== != < <= > >="), words("= += -= *= /= %= &= |= ^= <<= >>="),
                   words("&& ||"), words("let var const"), words("if while when"), words("break continue return"),
                   words("true false null 0 1 0.0 1.0 -0.0 0.5 1e38 1e308 'a' \"\""),
                   words("@inline @noinline @kernel @vertex @fragment @shared @unchecked @tail @interrupt")},
      .around_operand =
          words("(#);-#;!#;~#;&#;*#;[]#;[]const #;[2]#;[0]#;[#];[#, #];#[0];#[..];#[1..2];#.len;#.ptr;#();#?;(# as i8);"
                "(# as u64);(# as f32);(# as *u8);(# + #);(# / #);(# << #);(# == #);min(#, #);sizeof<#>();Option<#>;"
                "Some(#);func(#) -> #;(if true { # } else { # });(match 1 { 0 => #, _ => # });#, #",
                ';'),
      .around_lines = words("{\n#}\n;if true {\n#}\n;if false {\n#} else {\n#}\n;while true {\n#}\n;defer {\n#}\n;"
                            "for _ in 0..3 {\n#}\n;for _ in 0..100 {\n#}\n;when target(\"gpu\") {\n#}\n;defer #;"
                            "match 1 {\n0 => {\n#}\n_ => {}\n}\n;return\n#;while true {\n#break\n}\n;export #;"
                            "extern #;@inline #;@noinline #;@shared #;####",
                            ';')};
  add_opcodes(dictionary, &OpInfo::builtin);
  return dictionary;
}

Dictionary make_text_ir_dictionary() {
  Dictionary dictionary{
      .families = {value_type_names(false), value_type_names(true), words("i8 i16 i32 i64"), words("f32 f64"),
                   words("b0 b1 b2 b3 b4 b5 b6"), words("true false null 0 1 -1 0.5"),
                   words("export extern const inline noinline interrupt cold remainder unsigned slice"),
                   words("private shared device uniform borrowed result stack_copy"),
                   words("void bool ptr struct param array func slice vector enum union"),
                   words("size align offset scale lane type element count merge"),
                   words(
                       "\"x86_64-linux\" \"riscv64-linux\" \"riscv64-none\" \"wasm32-wasi\" \"wasm32-none\" \"gpu\"")},
      .around_operand = words("#, #;i8 #;i32 #;f32 #;i32x4 [#];f32x8 [#];# offset=3;# scale=2;# export;# extern;"
                              "# cold;# shared;# device;# type=64;# merge=b1;# in 0;# borrowed size=8 align=8",
                              ';'),
      .around_lines = words("br b99\nb99:\n#;br_cond true, b98, b99\nb98:\nunreachable\nb99:\n#;"
                            "br b98\nb98:\n#br_cond false, b98, b99\nb99:\n;unreachable\nb99:\n#",
                            ';')};
  add_opcodes(dictionary, &OpInfo::mnemonic);
  return dictionary;
}

}  // namespace

const Dictionary& source_dictionary() {
  static const Dictionary dictionary = make_source_dictionary();
  return dictionary;
}

const Dictionary& text_ir_dictionary() {
  static const Dictionary dictionary = make_text_ir_dictionary();
  return dictionary;
}

}  // namespace nx::fuzzers
