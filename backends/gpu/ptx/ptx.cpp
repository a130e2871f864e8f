// backends/gpu/ptx/ptx.cpp: PTX's declarations, branches and accesses. Each value has a register of its own.
//
// Pointers are generic. One that steps from a region's base has a twin, `%a`, in that region's space, which accesses
// use; the assembler drops whichever is not needed. Hosts align slices only to 8 bytes, so a kernel that would move 16
// bytes of one at once is written twice, and chooses as it starts. Cost: linear.
#include "backends/gpu/ptx/ptx.h"

#include <fmt/format.h>

#include <bit>
#include <set>

#include "backends/gpu/constant_data.h"
#include "backends/gpu/lower/lowering.h"
#include "backends/gpu/ptx/assembler_hints.h"
#include "backends/gpu/ptx/vector_accesses.h"
#include "backends/gpu/spelling_table.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

constexpr u32 kMostParameterBytesBefore81 = 4096;

constexpr std::string_view kPtxScratch =
    "  .reg .pred %yes, %also, %true, %false;\n  .reg .b16 %half;\n  .reg .b32 %s, %t, %u, %v, %index, %last;\n"
    "  .reg .b32 %w<4>;\n  .reg .b64 %wide;\n";

// Fills in the TrapRecord and ends the thread, which then counts as having reached every barrier.
constexpr std::string_view kPtxReport = R"(
.func $report(.reg .b64 %record, .reg .b32 %site, .reg .b32 %thread, .reg .b32 %x, .reg .b32 %y, .reg .b32 %z)
.noreturn
{
  .reg .pred %is_late;
  .reg .b32 %t;
  cvta.to.global.u64 %record, %record;
  atom.global.exch.b32 %t, [%record], 1;
  setp.ne.u32 %is_late, %t, 0;
  @%is_late exit;
  st.global.u32 [%record+4], %site;
  st.global.u32 [%record+8], %thread;
  mov.u32 %t, %ctaid.x; add.s32 %t, %t, %x; st.global.u32 [%record+12], %t;
  mov.u32 %t, %ctaid.y; add.s32 %t, %t, %y; st.global.u32 [%record+16], %t;
  mov.u32 %t, %ctaid.z; add.s32 %t, %t, %z; st.global.u32 [%record+20], %t;
  exit;
}
)";
static_assert(offsetof(TrapRecord, site) == 4 && offsetof(TrapRecord, thread) == 8 &&
              offsetof(TrapRecord, block) == 12);

std::string_view space_name(const Region& region) {
  if (region.binding == kArgumentsBinding) return ".param";
  if (region.space == AddressSpace::Shared) return ".shared";
  return region.space == AddressSpace::Private ? ".local" : ".global";
}

std::string_view register_type(TypeId type) { return type == kBool ? "pred" : size_of(type) == 8 ? "b64" : "b32"; }

// The source's name if PTX allows it and it is free. All other names hold a `$`.
std::string entry_name(std::string name, KernelId id, std::set<std::string>& taken) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  std::ranges::replace_if(
      name, [&](char c) { return !is_letter(c) && (c < '0' || c > '9'); }, '_');
  return !name.empty() && is_letter(name[0]) && taken.insert(name).second ? name
                                                                          : fmt::format("k{}${}", id.index, name);
}

class PtxKernel {
 public:
  PtxKernel(const PreparedKernel& kernel, const LinkErrors& errors)
      : kernel_(kernel),
        body_(kernel.body),
        source_(errors.module.kernels[kernel.entry.kernel]),
        errors_(errors),
        order_(body_, arena_),
        loops_(body_, order_, arena_),
        origins_(find_pointer_origins(errors.module, body_, order_, arena_)),
        roots_(body_.value_ids().size()) {}

  std::optional<std::string> write() {
    open_thread();
    for (const Region& region : kernel_.regions) open_region(region);
    const VectorAccesses widest(errors_.module, kernel_, order_, origins_, kMostAlignment);
    if (widest.needs_aligned_slices()) skip_unless_slices_are_aligned();
    if (!write_blocks("$b", widest)) return std::nullopt;
    if (widest.needs_aligned_slices())
      write_blocks("$unaligned", VectorAccesses(errors_.module, kernel_, order_, origins_, kRegionAlignment));
    write_trap_sites();
    return fmt::format(
        "{0}.visible .entry {1}({2})\n.reqntid {3}\n{8}{{\n  .reg .pred %p<{4}>, %np<{4}>;\n  .reg .b32 %r<{4}>, "
        "%nr<{4}>;\n"
        "  .reg .b64 %d<{4}>, %nd<{4}>, %a<{4}>;\n{5}{6}{7}}}\n",
        constants(), kernel_.entry.name, params_, fmt::join(source_.threads, ", "), roots_.size(), kPtxScratch,
        variables_, code_, has_many_loads_in_a_loop(body_, loops_, origins_) ? ".minnctapersm 1\n" : "");
  }

 private:
  template <typename... Arguments>
  void put(std::string_view pattern, const Arguments&... arguments) {
    put_text(fmt::format(fmt::runtime(pattern), arguments...));
  }
  void put_text(std::string_view text) { code_ += "  " + with_replaced(text, "; ", ";\n  ") + ";\n"; }

  std::string text_of(ValueId id) const {
    const Value& value = body_[id];
    if (value.kind == ValueKind::ConstFloat)
      return value.type == kF32 ? fmt::format("0f{:08X}", static_cast<u32>(value.bits))
                                : fmt::format("0d{:016X}", value.bits);
    if (value.kind != ValueKind::ConstInt)
      return fmt::format("%{}{}", value.type == kBool ? 'p' : size_of(value.type) == 8 ? 'd' : 'r', id.index);
    if (value.type == kBool) return value.bits != 0 ? "%true" : "%false";
    return std::to_string(static_cast<i64>(value.bits & low_mask(8 * size_of(value.type))));
  }

  std::string constant_name(GlobalId id) const { return fmt::format("$c{}_{}", kernel_.entry.kernel.index, id.index); }

  std::string constants() const {
    std::string text;
    for (const ConstantData& constant : constant_data(errors_.module, kernel_)) {
      text += fmt::format(".global .align 16 .u64 {}[{}] = {{", constant_name(constant.id), constant.longs.size());
      for (size_t i = 0; i < constant.longs.size(); ++i) {
        const auto [bits, target] = constant.longs[i];
        text += i == 0 ? "\n  " : i % 4 == 0 ? ",\n  " : ", ";
        text += target ? fmt::format("generic({})+{}", constant_name(target), bits) : fmt::format("{:#x}", bits);
      }
      text += "\n};\n\n";
    }
    return text;
  }

  void open_thread() {
    const auto [x, y, z] = source_.threads;
    put("mov.pred %true, 1; mov.pred %false, 0; mov.u32 %index, %tid.x");
    if (y * z > 1)
      put("mov.u32 %s, %tid.y; mov.u32 %t, %tid.z; mad.lo.u32 %s, %t, {}, %s; mad.lo.u32 %index, %s, {}, %index", y, x);
    if (x * y * z % 32 == 0) return put("mov.u32 %last, 31");
    put("and.b32 %s, %index, -32; sub.s32 %s, {}, %s; min.u32 %last, %s, 31", x * y * z - 1);
  }

  void open_region(const Region& region) {
    const u32 base = region.base.index;
    roots_[base] = &region;
    if (region.space == AddressSpace::Global) {
      params_ += fmt::format(",\n  .param .u64 $slice{}", *region.binding - kFirstSliceBinding);
      return put("ld.param.u64 %d{0}, [$slice{1}]; cvta.to.global.u64 %a{0}, %d{0}", base,
                 *region.binding - kFirstSliceBinding);
    }
    std::string name = fmt::format("$m{}", base);
    if (region.binding) {
      name = "$arguments";
      params_ += fmt::format("\n  .param .align 16 .b8 $arguments[{}],\n  .param .u64 $record", region.bytes);
    } else if (region.space == AddressSpace::Constant) {
      name = constant_name(GlobalId(static_cast<u32>(body_[region.base].bits)));
    } else {
      variables_ += fmt::format("  {} .align 16 .b8 {}[{}];\n", space_name(region), name, align_up(region.bytes, 16));
    }
    put("mov.u64 %a{0}, {1}; cvta{2}.u64 %d{0}, %a{0}", base, name, space_name(region));
  }

  void skip_unless_slices_are_aligned() {
    put("mov.b64 %wide, 0");
    for (const Region& region : kernel_.regions) {
      if (region.space == AddressSpace::Global) put("or.b64 %wide, %wide, %d{}", region.base.index);
    }
    put("and.b64 %wide, %wide, {}; setp.ne.u64 %yes, %wide, 0; @%yes bra.uni $unaligned{}", kMostAlignment - 1,
        kEntryBlock.index);
  }

  bool write_blocks(std::string_view label, const VectorAccesses& vectors) {
    label_ = label;
    for (const BlockId block : order_.blocks()) {
      code_ += label_of(block) + ":\n";
      if (loops_.is_header(block) && ends_at_equality(body_, loops_, loops_.loop_of(block)))
        put(R"(.pragma "nounroll")");
      for (const InstrId id : with_stores_postponed(kernel_, origins_, block)) {
        const VectorAccess* vector = vectors.holding(id);
        if (vector == nullptr && !write_instr(body_[id])) return false;
        if (vector != nullptr && vector->leader == id) write_vector_access(*vector);
      }
    }
    return true;
  }

  std::string label_of(BlockId block) const { return fmt::format("{}{}", label_, block.index); }

  bool write_instr(const Instr& instr) {
    if (instr.op == Op::Check) {
      put("@!{} bra $trap{}", text_of(body_.operands(instr)[0]), instr.imm);
    } else if (instr.op == Op::GpuMayGoOn) {
      put("ld.param.u64 %wide, [$record]; mov.u32 %t, 0; @{} ld.volatile.u32 %t, [%wide]; setp.eq.u32 {}, %t, 0",
          text_of(body_.operands(instr)[0]), text_of(instr.result));
    } else if (is_terminator(instr.op)) {
      write_terminator(instr);
    } else if (const Instr* masking = masking_under_constant(instr)) {
      write_masked(instr, *masking);
    } else if (instr.op != Op::Alloca) {
      const std::optional<const Spelling*> spelling = dispatch(ptx_language(), body_, instr, errors_);
      if (!spelling) return false;
      put_text(*spelling != nullptr ? spell(**spelling, instr) : instr.op == Op::Gep ? step(instr) : access(instr));
    }
    return true;
  }

  // Of `(x & mask) | bits` or `(x & mask) ^ bits` with two constants, the `and`.
  const Instr* masking_under_constant(const Instr& instr) const {
    const auto has_constant = [&](const Instr& part) { return body_.integer_constant(part.inline_operands[1]); };
    if ((instr.op != Op::Or && instr.op != Op::Xor) || instr.type != kI32 || !has_constant(instr)) return nullptr;
    const Instr* inner = body_.definition(instr.inline_operands[0]);
    return inner != nullptr && inner->op == Op::And && has_constant(*inner) ? inner : nullptr;
  }

  // It is how quantized weights are unpacked. The assembler would make two instructions, as one holds one constant.
  void write_masked(const Instr& instr, const Instr& masking) {
    const char* table = instr.op == Op::Or ? "(0xF0 & 0xCC) | 0xAA" : "(0xF0 & 0xCC) ^ 0xAA";
    put("lop3.b32 {}, {}, {}, {}, {}", text_of(instr.result), text_of(masking.inline_operands[0]),
        text_of(masking.inline_operands[1]), text_of(instr.inline_operands[1]), table);
  }

  std::string spell(const Spelling& spelling, const Instr& instr) const {
    std::string text(spelling.text);
    const std::span<const ValueId> operands = body_.operands(instr);
    if (!operands.empty() && text.starts_with("atom.") && roots_[operands[0].index] != nullptr) {
      text.insert(text.find('.'), space_name(*roots_[operands[0].index]));
      text = with_replaced(text, "$0", fmt::format("%a{}", operands[0].index));
    }
    for (u32 i = 0; i < operands.size(); ++i) text = with_replaced(text, fmt::format("${}", i), text_of(operands[i]));
    return instr.result_count > 0 ? with_replaced(text, "#", text_of(instr.result)) : text;
  }

  std::string step(const Instr& gep) {
    const std::span<const ValueId> operands = body_.operands(gep);
    const auto add = [&](const std::string& to, const std::string& from) {
      if (operands.size() == 1) return fmt::format("add.s64 {}, {}, {}", to, from, gep.imm);
      // The assembler makes fewer instructions of a shift than of the same product.
      const std::string index = text_of(operands[1]);
      const std::string scaled =
          std::has_single_bit(gep.aux)
              ? fmt::format("shl.b64 {0}, {1}, {2}; add.s64 {0}, {0}, {3}", to, index, std::countr_zero(gep.aux), from)
              : fmt::format("mad.lo.s64 {}, {}, {}, {}", to, index, gep.aux, from);
      return gep.imm == 0 ? scaled : fmt::format("{0}; add.s64 {1}, {1}, {2}", scaled, to, gep.imm);
    };
    const std::string generic = add(text_of(gep.result), text_of(operands[0]));
    roots_[gep.result.index] = roots_[operands[0].index];
    if (roots_[gep.result.index] == nullptr) return generic;
    return generic + "; " + add(fmt::format("%a{}", gep.result.index), fmt::format("%a{}", operands[0].index));
  }

  struct Address {
    std::string space;  // as a load or a store spells it
    std::string text;
  };

  Address address_of(const Instr& access, i64 offset) {
    const ValueId pointer = body_.operands(access)[0];
    const ValueId origin = origins_[pointer].base;
    const Region* root = origin ? roots_[origin.index] : nullptr;
    std::string base = fmt::format("%a{}", pointer.index);
    if (roots_[pointer.index] == nullptr) {
      base = "%wide";
      put("mov.b64 %wide, {}", text_of(pointer));
      if (root != nullptr && root->binding == kArgumentsBinding) root = nullptr;
      if (root != nullptr) put("cvta.to{}.u64 %wide, %wide", space_name(*root));
    }
    std::string space(root != nullptr ? space_name(*root) : "");
    // What a kernel only reads overlaps nothing that it writes, so the read-only cache may serve it.
    if (access.op == Op::Load && space == ".global" && !root->is_writable) space += ".nc";
    if (offset == static_cast<i32>(offset)) return {space, fmt::format("[{}+{}]", base, offset)};
    put("add.s64 %wide, {}, {}", base, offset);
    return {space, "[%wide]"};
  }

  std::string access(const Instr& instr) {
    const auto [space, address] = address_of(instr, instr.imm);
    const TypeId type = row_type(body_, instr);
    const std::string suffix = fmt::format("{}{}", is_float(type) ? 'f' : 'u', 8 * size_of(type));
    if (instr.op == Op::Store)
      return fmt::format("st{}.{} {}, {}", space, suffix, address, text_of(body_.operands(instr)[1]));
    return fmt::format("ld{}.{} {}, {}", space, suffix, text_of(instr.result), address);
  }

  // The bytes pass through the words %w0 to %w3.
  void write_vector_access(const VectorAccess& vector) {
    const Instr& leader = body_[vector.leader];
    const char* words = vector.bytes == 16 ? "{%w0, %w1, %w2, %w3}" : vector.bytes == 8 ? "{%w0, %w1}" : "%w0";
    const std::string suffix =
        vector.bytes > 4 ? fmt::format("v{}.u32", vector.bytes / 4) : fmt::format("u{}", 8 * vector.bytes);
    if (leader.op == Op::Store) {
      put("mov.b32 %w0, 0; mov.b32 %w1, 0; mov.b32 %w2, 0; mov.b32 %w3, 0");
      for (const auto [id, offset] : vector.parts) insert_part(body_.operand(id, 1), offset);
    }
    const auto [space, address] = address_of(leader, vector.offset);
    if (leader.op == Op::Store) return put("st{}.{} {}, {}", space, suffix, address, words);
    put("ld{}.{} {}, {}", space, suffix, words, address);
    for (const auto [id, offset] : vector.parts) extract_part(body_[id].result, offset);
  }

  void insert_part(ValueId value, u32 offset) {
    const u32 size = size_of(body_.type_of(value));
    if (size == 8)
      return put("mov.b64 %wide, {}; mov.b64 {{%w{}, %w{}}}, %wide", text_of(value), offset / 4, offset / 4 + 1);
    if (size == 4) return put("mov.b32 %w{}, {}", offset / 4, text_of(value));
    put("bfi.b32 %w{0}, {1}, %w{0}, {2}, {3}", offset / 4, text_of(value), 8 * (offset % 4), 8 * size);
  }

  void extract_part(ValueId value, u32 offset) {
    const u32 size = size_of(body_.type_of(value));
    if (size == 8) return put("mov.b64 {}, {{%w{}, %w{}}}", text_of(value), offset / 4, offset / 4 + 1);
    if (size == 4) return put("mov.b32 {}, %w{}", text_of(value), offset / 4);
    put("bfe.u32 {}, %w{}, {}, {}", text_of(value), offset / 4, 8 * (offset % 4), 8 * size);
  }

  void write_terminator(const Instr& last) {
    const std::span<const BlockId> successors = body_.successors(last.block);
    const std::span<const ValueId> operands = body_.operands(last);
    if (last.op == Op::Trap) return put("bra $trap{}", last.imm);
    if (successors.empty()) return put("ret");
    if (last.op == Op::BrCond)
      return put("@{} bra {}; bra {}", text_of(operands[0]), label_of(successors[0]), label_of(successors[1]));
    if (last.op == Op::Br) pass_arguments(operands, body_.params(successors[0]));
    if (last.op == Op::Switch) {
      for (const SwitchCase& item : body_.cases(last.block)) {
        put("sub.s32 %t, {}, {}; setp.le.u32 %yes, %t, {}; @%yes bra {}", text_of(operands[0]), item.low,
            item.high - item.low, label_of(successors[item.successor]));
      }
    }
    put("bra {}", label_of(successors[0]));
  }

  // All are read before any is written.
  void pass_arguments(std::span<const ValueId> arguments, std::span<const ValueId> params) {
    const auto next = [&](ValueId param) { return "%n" + text_of(param).substr(1); };
    for (size_t i = 0; i < params.size(); ++i)
      put("mov.{} {}, {}", register_type(body_.type_of(params[i])), next(params[i]), text_of(arguments[i]));
    for (const ValueId param : params)
      put("mov.{} {}, {}", register_type(body_.type_of(param)), text_of(param), next(param));
  }

  // If the sites shared a block, the assembler might take it for the place where parted lanes meet again.
  void write_trap_sites() {
    for (size_t site = 0; site < kernel_.entry.sites.size(); ++site) {
      code_ += fmt::format("$trap{}:\n", site);
      put("ld.param.u64 %wide, [$record]");
      for (size_t axis = 0; axis < 3; ++axis)
        put("ld.param.u32 %w{}, [$arguments+{}]", axis, grid_offset(source_) + offsetof(GridRecord, first) + 4 * axis);
      put("call $report, (%wide, {}, %index, %w0, %w1, %w2); exit", site);
    }
  }

  const PreparedKernel& kernel_;
  const Body& body_;
  const Kernel& source_;
  const LinkErrors& errors_;
  Arena arena_;
  BlockOrder order_;
  LoopForest loops_;
  SideTable<ValueId, PointerOrigin> origins_;
  std::vector<const Region*> roots_;  // of each pointer that has a twin
  std::string_view label_;            // starts the names of the blocks
  std::string params_;
  std::string variables_;
  std::string code_;
};

}  // namespace

std::optional<Shader> write_ptx(const BodyProvider& kernels, const OptimizerOptions& options,
                                const LinkErrors& errors) {
  std::optional<std::vector<PreparedKernel>> prepared = prepare_kernels(kernels, ptx_language(), options, errors);
  if (!prepared) return std::nullopt;
  Shader shader;
  std::set<std::string> names{"WARP_SZ", "generic", "function_name", "inlined_at"};
  bool has_large_parameters = false;
  for (PreparedKernel& kernel : *prepared) {
    const Kernel& source = errors.module.kernels[kernel.entry.kernel];
    kernel.entry.name = entry_name(errors.module.name_of(source.function), kernel.entry.kernel, names);
    has_large_parameters |=
        argument_buffer_bytes(source) + 8 * (source.params.size() + 1) > kMostParameterBytesBefore81;
    const std::optional<std::string> text = PtxKernel(kernel, errors).write();
    if (!text) return std::nullopt;
    shader.code += "\n" + *text;
    shader.entries.push_back(kernel.entry);
  }
  if (std::ranges::any_of(shader.entries, [](const EntryPoint& entry) { return !entry.sites.empty(); }))
    shader.code.insert(0, kPtxReport);
  shader.code.insert(
      0, fmt::format(".version {}\n.target sm_75\n.address_size 64\n", has_large_parameters ? "8.1" : "7.7"));
  return shader;
}

}  // namespace nx::gpu
