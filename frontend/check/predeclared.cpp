// frontend/check/predeclared.cpp: the names that every file starts with.
#include "frontend/check/checker.h"

namespace nx::front {
namespace {

// What can be said in Nx is. Each failure is variant 0, as kFailureVariant promises.
constexpr std::string_view kPrelude = R"(enum Option<T> {
    None
    Some(T)
}

enum Result<T, E> {
    Err(E)
    Ok(T)
}
)";

struct NamedType {
  std::string_view name;
  SourceTypeId type;
  std::string_view vectors[3];  // of 128, 256 and 512 bits
};

constexpr NamedType kNamedTypes[] = {
    {"void", kVoidType},
    {"bool", kBoolType},
    {"str", kStrType},
    {"i8", kI8Type, {"i8x16", "i8x32", "i8x64"}},
    {"u8", kU8Type, {"u8x16", "u8x32", "u8x64"}},
    {"i16", kI16Type, {"i16x8", "i16x16", "i16x32"}},
    {"u16", kU16Type, {"u16x8", "u16x16", "u16x32"}},
    {"i32", kI32Type, {"i32x4", "i32x8", "i32x16"}},
    {"u32", kU32Type, {"u32x4", "u32x8", "u32x16"}},
    {"i64", kI64Type, {"i64x2", "i64x4", "i64x8"}},
    {"u64", kU64Type, {"u64x2", "u64x4", "u64x8"}},
    {"f32", kF32Type, {"f32x4", "f32x8", "f32x16"}},
    {"f64", kF64Type, {"f64x2", "f64x4", "f64x8"}},
};

struct NamedBuiltin {
  std::string_view name;
  Builtin builtin;
};

constexpr NamedBuiltin kNamedBuiltins[] = {
    {"bitcast", Builtin::Bitcast},
    {"min", Builtin::Min},
    {"max", Builtin::Max},
    {"rotl", Builtin::Rotl},
    {"rotr", Builtin::Rotr},
    {"abs", Builtin::Abs},
    {"sqrt", Builtin::Sqrt},
    {"floor", Builtin::Floor},
    {"ceil", Builtin::Ceil},
    {"trunc", Builtin::Trunc},
    {"round_even", Builtin::RoundEven},
    {"fma", Builtin::Fma},
    {"assert", Builtin::Assert},
    {"panic", Builtin::Panic},
    {"cpu_has", Builtin::CpuHas},
    {"launch", Builtin::Launch},
    {"sizeof", Builtin::Sizeof},
    {"alignof", Builtin::Alignof},
    {"has", Builtin::Has},
    {"target", Builtin::Target},
    {"embed", Builtin::Embed},
    {"print", Builtin::Print},
    {"println", Builtin::Println},
    {"eprint", Builtin::Eprint},
    {"eprintln", Builtin::Eprintln},
    {"format", Builtin::Format},
};

}  // namespace

void Checker::predeclare() {
  prelude_ = add_file("<predeclared>", {.bytes = std::string(kPrelude), .identity = "<predeclared>"}, true);
  program.prelude_file = prelude_;
  for (const NamedType& named : kNamedTypes) {
    predeclare(named.name, DeclarationKind::Type, {named.type});
    for (u32 width = 0; width < 3 && !named.vectors[0].empty(); ++width) {
      const SourceTypeId vector = type_table.vector_of(named.type, (16U << width) / types[named.type].size);
      predeclare(named.vectors[width], DeclarationKind::Type, {vector});
    }
  }
  for (const NamedBuiltin& named : kNamedBuiltins) {
    predeclare(named.name, DeclarationKind::Builtin, {kVoidType, static_cast<u32>(named.builtin)});
  }
  declare_new_files();
  option_ = find_own(prelude_, program.names.find("Option"));
  result_ = find_own(prelude_, program.names.find("Result"));
  predeclare("None", DeclarationKind::Variant, {kVoidType, kFailureVariant}, option_);
  predeclare("Some", DeclarationKind::Variant, {kVoidType, kSuccessVariant}, option_);
  predeclare("Err", DeclarationKind::Variant, {kVoidType, kFailureVariant}, result_);
  predeclare("Ok", DeclarationKind::Variant, {kVoidType, kSuccessVariant}, result_);
}

void Checker::predeclare(std::string_view name, DeclarationKind kind, Known value, DeclarationId owner) {
  const NameId interned = program.names.intern(name);
  own_names_.add(pair_key(prelude_, interned), program.declarations.add(Declaration{kind, interned, {}, {}, owner}));
  declarations_.add(DeclarationState{.progress = Progress::Done, .value = value});
}

}  // namespace nx::front
