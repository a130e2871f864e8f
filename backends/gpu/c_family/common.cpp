#include "backends/gpu/c_family/common.h"

#include <fmt/format.h>

#include "backends/gpu/text/shared_spellings.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

// clang-format off
constexpr Spelling kCIntegerRows[] = {
    {Op::Add, "$0 + $1"},
    {Op::Sub, "$0 - $1"},
    {Op::Mul, "$0 * $1"},
    {Op::DivS, "(i<n>)$1 == -1 ? 0u - $0 : (u<n>)((i<n>)$0 / (i<n>)$1)"},
    {Op::DivU, "$0 / $1"},
    {Op::RemS, "(i<n>)$1 == -1 ? 0u : (u<n>)((i<n>)$0 % (i<n>)$1)"},
    {Op::RemU, "$0 % $1"},
    {Op::Neg, "0u - $0"},
    {Op::And, "$0 & $1"},
    {Op::Or, "$0 | $1"},
    {Op::Xor, "$0 ^ $1"},
    {Op::Not, "~$0"},
    {Op::Shl, "$0 << ($1 & <m>u)"},
    {Op::ShrS, "(u<n>)((i<n>)$0 >> ($1 & <m>u))"},
    {Op::ShrU, "$0 >> ($1 & <m>u)"},
    {Op::Rotl, "($0 << ($1 & <m>u)) | ($0 >> ((0u - $1) & <m>u))"},
    {Op::Rotr, "($0 >> ($1 & <m>u)) | ($0 << ((0u - $1) & <m>u))"},
    {Op::MinS, "(i<n>)$0 < (i<n>)$1 ? $0 : $1"},
    {Op::MinU, "$0 < $1 ? $0 : $1"},
    {Op::MaxS, "(i<n>)$0 < (i<n>)$1 ? $1 : $0"},
    {Op::MaxU, "$0 < $1 ? $1 : $0"},
    {Op::Abs, "(i<n>)$0 < 0 ? 0u - $0 : $0"},
    {Op::LtS, "(i<n>)$0 < (i<n>)$1"},
    {Op::LeS, "(i<n>)$0 <= (i<n>)$1"},
    {Op::GtS, "(i<n>)$0 > (i<n>)$1"},
    {Op::GeS, "(i<n>)$0 >= (i<n>)$1"},
    {Op::Sext, "($R)(i<n>)$0"},
    {Op::IToF, "($R)(i<n>)$0"},
};

constexpr Spelling kCRows[] = {
    {Op::And, "$0 && $1", kBool},
    {Op::Or, "$0 || $1", kBool},
    {Op::Xor, "$0 != $1", kBool},
    {Op::Not, "!$0", kBool},
    {Op::Select, "$0 ? $1 : $2"},

    {Op::FAbs, "fabs($0)"},
    {Op::FTrunc, "trunc($0)"},
    {Op::FRoundEven, "rint($0)"},
    {Op::FFma, "fma($0, $1, $2)"},
    {Op::InverseSqrtF32, "rsqrt($0)"},
    {Op::Zext, "($R)$0"},
    {Op::Trunc, "($R)$0"},
    {Op::UToF, "($R)$0"},
    {Op::F32ToF64, "(f64)$0"},
    {Op::F64ToF32, "(f32)$0"},
    {Op::Bitcast, "nx_as_$R($0)"},

    {Op::GpuLog10, "log10($0)"},
};
// clang-format on

}  // namespace

SpellingTable c_spellings(std::span<const Spelling> own, std::span<const TypeId> integer_types) {
  SpellingTable table;
  table.add(own);
  table.add(kCRows);
  for (const TypeId type : integer_types) {
    for (const Spelling& row : kCIntegerRows) {
      const std::string text = with_width(row.text, bit_width(type));
      const bool is_promoted = bit_width(type) < 32 && op_info(row.op).result == Pattern::T;
      table.add(row.op, is_promoted ? "($T)(" + text + ")" : text, type);
    }
  }
  table.add(kSharedSpellings);
  return table;
}

std::string c_braced(std::span<const std::string> items, std::string_view ending) {
  std::string text = "{";
  for (size_t i = 0; i < items.size(); ++i) text.append(i % 6 == 0 ? "\n  " : " ").append(items[i]).append(ending);
  return text + "\n}";
}

std::string_view CEmitter::type_name(TypeId type) const {
  constexpr std::pair<TypeId, std::string_view> kNames[] = {
      {kBool, "bool"}, {kI8, "u8"}, {kI16, "u16"}, {kI32, "u32"}, {kI64, "u64"}, {kF32, "f32"}, {kF64, "f64"}};
  for (const auto& [known, name] : kNames) {
    if (known == type) return name;
  }
  return "ptr";
}

std::string CEmitter::literal(TypeId type, u64 bits) const {
  if (type == kBool) return bits != 0 ? "true" : "false";
  if (type == kPtr) return "(ptr)" + literal(kI64, bits);
  if (is_float(type)) {
    if (const std::optional<std::string> decimal = decimal_float(type, bits))
      return *decimal + (type == kF32 ? "f" : "");
    if (type == kF64 && language().form == Form::Words)
      return fmt::format("nx_from_words({}, {})", literal(kI32, bits), literal(kI32, bits >> 32));
    return fmt::format("nx_as_{}({})", type_name(type), literal(integer_type(size_of(type)), bits));
  }
  bits &= low_mask(bit_width(type));
  return fmt::format(fmt::runtime(bits < 0x10000 ? "{}{}" : "{:#x}{}"), bits, type == kI64 ? "ull" : "u");
}

std::string CEmitter::report_trap(i64 site) {
  const u32 first_block = grid_offset(source_kernel()) + offsetof(GridRecord, first);
  const bool has_bytes = language().form == Form::Pointers;
  return fmt::format("nx_trap(nx_record, {}u, nx_index, nx_block, {} + {})", site, name_of(kernel().regions[0]),
                     has_bytes ? first_block : first_block / 4);
}

std::string CEmitter::thread_index(const std::array<std::string_view, 3>& ids) const {
  const auto [x, y, z] = source_kernel().threads;
  if (y * z == 1) return fmt::format("  const u32 nx_index = {};\n", ids[0]);
  return fmt::format("  const u32 nx_index = ({} * {}u + {}) * {}u + {};\n", ids[2], y, ids[1], x, ids[0]);
}

// A thread that carries on after a failed check may have any index. A constant one is within its array already.
std::string CEmitter::place(const Instr& gep) const {
  const Region& region = *kernel().region_at(gep.inline_operands[0]);
  const bool is_slice = region.space == AddressSpace::Global;
  if (!carries_on() || (!is_slice && kernel().body.is_constant(gep.inline_operands[1])))
    return fmt::format("{}[{}]", name_of(region), operand(gep, 1));
  const std::string last = is_slice ? "nx_last_" + name_of(region) : word_literal(region.bytes / 4 - 1);
  return fmt::format("{}[min({}, {})]", name_of(region), operand(gep, 1), last);
}

// The buffer of an empty slice has a word too.
std::string CEmitter::slice_ends() const {
  std::string text;
  size_t position = 0;
  for (const KernelParam& param : source_kernel().params) {
    if (!param.is_slice || !carries_on()) continue;
    text += fmt::format("  const u32 nx_last_{} = (max({}[{}] * {}u, 1u) - 1u) / 4u;\n",
                        name_of(kernel().regions[++position]), name_of(kernel().regions[0]),
                        (param.offset + kSliceLenOffset) / 4, param.element_size);
  }
  return text;
}

std::string CEmitter::constant_words(const Region& region) const {
  std::vector<std::string> words;
  for (const u32 word : region.words) words.push_back(literal(kI32, word));
  return fmt::format("constant u32 {}[{}] = {};\n\n", name_of(region), words.size(), c_braced(words, ","));
}

}  // namespace nx::gpu
