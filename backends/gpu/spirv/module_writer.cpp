// backends/gpu/spirv/module_writer.cpp: the binary layout of section 2.4 of the SPIR-V specification.
#include "backends/gpu/spirv/module_writer.h"

#include <algorithm>

#include "support/check.h"

namespace nx::gpu::spirv {
namespace {

constexpr u32 kVersion = 0x00010300;
constexpr size_t kLongestDebugName = 255;

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words literal_string(std::string_view text) {
  Words words(text.size() / 4 + 1);
  std::ranges::copy(text, reinterpret_cast<char*>(words.data()));
  return words;
}

}  // namespace

void append(Words& section, spv::Op op, const Words& operands) {
  if (operands.size() > kMostOperands) internal_error("a SPIR-V instruction has {} operands", operands.size());
  section.push_back(static_cast<u32>(operands.size() + 1) << spv::WordCountShift | op);
  section.insert(section.end(), operands.begin(), operands.end());
}

Ref ModuleWriter::math_library() {
  if (math_library_ == 0) math_library_ = new_id();
  return math_library_;
}

Ref ModuleWriter::type(spv::Op op, const Words& operands) {
  Ref& known = declared_[{op, operands}];
  if (known == 0) known = distinct_type(op, operands);
  return known;
}

Ref ModuleWriter::distinct_type(spv::Op op, const Words& operands) {
  const Ref id = new_id();
  append(declarations_, op, joined({id}, operands));
  return id;
}

Ref ModuleWriter::scalar_type(TypeId scalar) {
  if (scalar == kVoid) return type(spv::OpTypeVoid);
  if (scalar == kBool) return type(spv::OpTypeBool);
  if (scalar == kI32) return type(spv::OpTypeInt, {32, 0});
  if (!is_float(scalar)) internal_error("a value of {} has reached SPIR-V", type_name(scalar));
  if (scalar == kF64) require(spv::CapabilityFloat64);
  return type(spv::OpTypeFloat, {bit_width(scalar)});
}

Ref ModuleWriter::constant(spv::Op op, Ref type, const Words& operands) {
  Ref& known = declared_[{op, joined({type}, operands)}];
  if (known == 0) {
    known = new_id();
    append(declarations_, op, joined({type, known}, operands));
  }
  return known;
}

Ref ModuleWriter::scalar_constant(TypeId type, u64 bits) {
  if (type == kBool) return constant(bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, scalar_type(type));
  const auto low = static_cast<u32>(bits);
  if (type == kF64) return constant(spv::OpConstant, scalar_type(type), {low, static_cast<u32>(bits >> 32)});
  const Ref id = constant(spv::OpConstant, scalar_type(type), {low});
  known_words_[id] = low;
  return id;
}

std::optional<u32> ModuleWriter::known_word(Ref id) const {
  const auto found = known_words_.find(id);
  return found == known_words_.end() ? std::nullopt : std::optional(found->second);
}

Ref ModuleWriter::variable(spv::StorageClass storage, Ref pointee, Ref initial) {
  const Words operands{pointer_type(storage, pointee), new_id(), storage};
  append(declarations_, spv::OpVariable, initial == 0 ? operands : joined(operands, {initial}));
  return operands[1];
}

void ModuleWriter::decorate(Ref target, spv::Decoration decoration, const Words& operands) {
  append(decorations_, spv::OpDecorate, joined({target, decoration}, operands));
}

void ModuleWriter::decorate_first_member(Ref structure, spv::Decoration decoration, const Words& operands) {
  append(decorations_, spv::OpMemberDecorate, joined({structure, 0, decoration}, operands));
}

void ModuleWriter::name(Ref target, std::string_view text) {
  append(names_, spv::OpName, joined({target}, literal_string(text.substr(0, kLongestDebugName))));
}

void ModuleWriter::add_entry_point(spv::ExecutionModel model, Ref function, std::string_view name,
                                   const Words& interface) {
  append(entry_points_, spv::OpEntryPoint, joined(joined({model, function}, literal_string(name)), interface));
}

void ModuleWriter::add_mode(Ref function, spv::ExecutionMode mode, const Words& operands) {
  append(modes_, spv::OpExecutionMode, joined({function, mode}, operands));
}

std::string ModuleWriter::finish() const {
  Words all{spv::MagicNumber, kVersion, 0, bound_, 0};
  for (const spv::Capability capability : capabilities_) append(all, spv::OpCapability, {capability});
  if (math_library_ != 0) append(all, spv::OpExtInstImport, joined({math_library_}, literal_string("GLSL.std.450")));
  append(all, spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  for (const Words* section : {&entry_points_, &modes_, &names_, &decorations_, &declarations_, &functions_})
    all.insert(all.end(), section->begin(), section->end());
  return {reinterpret_cast<const char*>(all.data()), all.size() * sizeof(u32)};
}

}  // namespace nx::gpu::spirv
