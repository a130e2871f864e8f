// backends/gpu/ptx/ptx.cpp: PTX's declarations, branches and accesses. Each value has a register of its own.
//
// Pointers are generic. One that steps from a region's base has a twin, `%a`, in that region's space, which accesses
// use; the assembler drops whichever is not needed. Cost: linear.
#include "backends/gpu/ptx/ptx.h"

#include <fmt/format.h>

#include <set>

#include "backends/gpu/constant_data.h"
#include "backends/gpu/spelling_table.h"
#include "ir/analysis/block_order.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

constexpr u32 kMostParameterBytesBefore81 = 4096;

constexpr std::string_view kPtxScratch =
    "  .reg .pred %yes, %also, %true, %false;\n  .reg .b16 %half;\n  .reg .b32 %s, %t, %u, %v, %index, %last, %site;\n"
    "  .reg .b64 %wide;\n";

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
        roots_(body_.value_ids().size()) {}

  std::optional<std::string> write() {
    open_thread();
    for (const Region& region : kernel_.regions) open_region(region);
    Arena arena;
    const BlockOrder order(body_, arena);
    for (const BlockId block : order.blocks()) {
      code_ += fmt::format("$b{}:\n", block.index);
      for (const InstrId id : body_.instrs_in(block)) {
        if (!write_instr(body_[id])) return std::nullopt;
      }
    }
    if (!kernel_.entry.sites.empty()) write_trap();
    return fmt::format(
        "{0}.visible .entry {1}({2})\n.reqntid {3}\n{{\n  .reg .pred %p<{4}>, %np<{4}>;\n  .reg .b32 %r<{4}>, "
        "%nr<{4}>;\n"
        "  .reg .b64 %d<{4}>, %nd<{4}>, %a<{4}>;\n{5}{6}{7}}}\n",
        constants(), kernel_.entry.name, params_, fmt::join(source_.threads, ", "), roots_.size(), kPtxScratch,
        variables_, code_);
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
      text += fmt::format(".global .align 8 .u64 {}[{}] = {{", constant_name(constant.id), constant.longs.size());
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
      variables_ += fmt::format("  {} .align 16 .b8 {}[{}];\n", space_name(region), name, region.bytes);
    }
    put("mov.u64 %a{0}, {1}; cvta{2}.u64 %d{0}, %a{0}", base, name, space_name(region));
  }

  bool write_instr(const Instr& instr) {
    if (instr.op == Op::Check) {
      put("mov.u32 %site, {}; @!{} bra $trap", instr.imm, text_of(body_.operands(instr)[0]));
    } else if (is_terminator(instr.op)) {
      write_terminator(instr);
    } else if (instr.op != Op::Alloca) {
      const std::optional<const Spelling*> spelling = dispatch(ptx_language(), body_, instr, errors_);
      if (!spelling) return false;
      put_text(*spelling != nullptr ? spell(**spelling, instr) : instr.op == Op::Gep ? step(instr) : access(instr));
    }
    return true;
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
      const std::string scaled = fmt::format("mad.lo.s64 {}, {}, {}, {}", to, text_of(operands[1]), gep.aux, from);
      return gep.imm == 0 ? scaled : fmt::format("{0}; add.s64 {1}, {1}, {2}", scaled, to, gep.imm);
    };
    const std::string generic = add(text_of(gep.result), text_of(operands[0]));
    roots_[gep.result.index] = roots_[operands[0].index];
    if (roots_[gep.result.index] == nullptr) return generic;
    return generic + "; " + add(fmt::format("%a{}", gep.result.index), fmt::format("%a{}", operands[0].index));
  }

  // What a kernel only reads overlaps nothing that it writes, so the read-only cache may serve it.
  std::string access(const Instr& instr) {
    const ValueId pointer = body_.operands(instr)[0];
    const Region* root = roots_[pointer.index];
    const std::string_view space = root != nullptr ? space_name(*root) : "";
    const std::string base = root != nullptr ? fmt::format("%a{}", pointer.index) : "%wide";
    if (root == nullptr) put("mov.b64 %wide, {}", text_of(pointer));
    const bool is_near = instr.imm == static_cast<i32>(instr.imm);
    if (!is_near) put("add.s64 %wide, {}, {}", base, instr.imm);
    const std::string address = is_near ? fmt::format("[{}+{}]", base, instr.imm) : "[%wide]";
    const TypeId type = row_type(body_, instr);
    const std::string suffix = fmt::format("{}{}", is_float(type) ? 'f' : 'u', 8 * size_of(type));
    if (instr.op == Op::Store)
      return fmt::format("st{}.{} {}, {}", space, suffix, address, text_of(body_.operands(instr)[1]));
    const char* cache = space == ".global" && !root->is_writable ? ".nc" : "";
    return fmt::format("ld{}{}.{} {}, {}", space, cache, suffix, text_of(instr.result), address);
  }

  void write_terminator(const Instr& last) {
    const std::span<const BlockId> successors = body_.successors(last.block);
    const std::span<const ValueId> operands = body_.operands(last);
    if (last.op == Op::Trap) return put("mov.u32 %site, {}; bra $trap", last.imm);
    if (successors.empty()) return put("ret");
    if (last.op == Op::BrCond)
      return put("@{} bra $b{}; bra $b{}", text_of(operands[0]), successors[0].index, successors[1].index);
    if (last.op == Op::Br) pass_arguments(operands, body_.params(successors[0]));
    if (last.op == Op::Switch) {
      for (const SwitchCase& item : body_.cases(last.block)) {
        put("sub.s32 %t, {}, {}; setp.le.u32 %yes, %t, {}; @%yes bra $b{}", text_of(operands[0]), item.low,
            item.high - item.low, successors[item.successor].index);
      }
    }
    put("bra $b{}", successors[0].index);
  }

  // All are read before any is written.
  void pass_arguments(std::span<const ValueId> arguments, std::span<const ValueId> params) {
    const auto next = [&](ValueId param) { return "%n" + text_of(param).substr(1); };
    for (size_t i = 0; i < params.size(); ++i)
      put("mov.{} {}, {}", register_type(body_.type_of(params[i])), next(params[i]), text_of(arguments[i]));
    for (const ValueId param : params)
      put("mov.{} {}, {}", register_type(body_.type_of(param)), text_of(param), next(param));
  }

  // A thread that has ended counts as having reached every barrier.
  void write_trap() {
    code_ += "$trap:\n";
    put("ld.param.u64 %wide, [$record]; cvta.to.global.u64 %wide, %wide; atom.global.exch.b32 %t, [%wide], 1; "
        "setp.ne.u32 %yes, %t, 0; @%yes exit; st.global.u32 [%wide+{}], %site; st.global.u32 [%wide+{}], %index",
        offsetof(TrapRecord, site), offsetof(TrapRecord, thread));
    for (size_t axis = 0; axis < 3; ++axis) {
      put("mov.u32 %s, %ctaid.{}; ld.param.u32 %t, [$arguments+{}]; add.s32 %s, %s, %t; st.global.u32 [%wide+{}], %s",
          "xyz"[axis], grid_offset(source_) + offsetof(GridRecord, first) + 4 * axis,
          offsetof(TrapRecord, block) + 4 * axis);
    }
    put("exit");
  }

  const PreparedKernel& kernel_;
  const Body& body_;
  const Kernel& source_;
  const LinkErrors& errors_;
  std::vector<const Region*> roots_;  // of each pointer that has a twin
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
  shader.code.insert(
      0, fmt::format(".version {}\n.target sm_75\n.address_size 64\n", has_large_parameters ? "8.1" : "7.7"));
  return shader;
}

}  // namespace nx::gpu
