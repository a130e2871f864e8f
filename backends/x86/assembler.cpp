// backends/x86/assembler.cpp: jumps start short and are lengthened until all reach, for a bounded number of rounds.
// Cost: linear.
#include "backends/x86/assembler.h"

#include <cstring>

#include "backends/x86/encoder.h"
#include "backends/x86/listing.h"
#include "support/check.h"

namespace nx::x86 {
namespace {

constexpr u8 kShortJump = 2;
constexpr u32 kMostRelaxationRounds = 12;
constexpr u32 kLongestNop = 9;

// The forms that the processors' manuals recommend, by length.
constexpr u8 kNops[kLongestNop][kLongestNop] = {
    {0x90},
    {0x66, 0x90},
    {0x0F, 0x1F, 0x00},
    {0x0F, 0x1F, 0x40},
    {0x0F, 0x1F, 0x44},
    {0x66, 0x0F, 0x1F, 0x44},
    {0x0F, 0x1F, 0x80},
    {0x0F, 0x1F, 0x84},
    {0x66, 0x0F, 0x1F, 0x84},
};

u8 long_jump_size(Condition condition) { return condition == Condition::Always ? 5 : 6; }

void write_padding(u8* out, u32 size) {
  while (size > 0) {
    const u32 length = std::min(size, kLongestNop);
    out = std::copy_n(kNops[length - 1], length, out);
    size -= length;
  }
}

void write_jump(u8* out, u32 size, Condition condition, i32 distance) {
  const bool always = condition == Condition::Always;
  const u8 code = static_cast<u8>(condition);
  if (size == kShortJump) {
    out[0] = always ? 0xEB : 0x70 | code;
    out[1] = static_cast<u8>(distance);
    return;
  }
  if (!always) *out++ = 0x0F;
  *out++ = always ? 0xE9 : 0x80 | code;
  std::memcpy(out, &distance, 4);
}

bool has_ymm(std::span<const Arg> args) {
  return std::any_of(args.begin(), args.end(), [](const Arg& arg) { return arg.size == 32; });
}

}  // namespace

SymbolRef anchor_symbol(const Arg& memory, FuncId user) {
  if (memory.anchor == Anchor::Constants) return {SymbolRef::Kind::Constants, user.index};
  const bool is_function = memory.anchor == Anchor::Function || memory.anchor == Anchor::FunctionSlot;
  return {is_function ? SymbolRef::Kind::Function : SymbolRef::Kind::Global, memory.symbol};
}

Assembler::Assembler(const Module& module, bool with_text)
    : module_(module),
      encoder_(std::make_unique<Encoder>()),
      listing_(with_text ? std::make_unique<Listing>(module) : nullptr) {}

Assembler::~Assembler() = default;

void Assembler::begin(FuncId function) {
  function_ = function;
  features_ = function ? module_.functions[function].features : module_.target.features;
  features_.add({Feature::Sse2});
  encoder_->clear();
  labels_.clear();
  gaps_.clear();
  relocations_.clear();
  lines_.clear();
  frame_steps_.clear();
  table_entries_.clear();
  if (listing_) listing_->begin(function);
}

Assembler::Place Assembler::here() const { return {encoder_->size(), static_cast<u32>(gaps_.size())}; }

void Assembler::emit(Opcode opcode, std::span<const Arg> args, Condition condition) {
  const OpcodeInfo& info = opcode_info(opcode);
  const bool vex = uses_vex(info, features_);
  if (!has(info.feature) || (info.form != Form::General && has_ymm(args) && !(vex && has(info.wide_feature)))) {
    internal_error("`{}` needs a feature that the target lacks", info.mnemonic);
  }
  if (vex || !is_destructive(info.form)) return encode(opcode, args, condition, vex);

  std::array<Arg, 3> rest{args[0]};
  std::copy(args.begin() + 2, args.end(), rest.begin() + 1);
  NX_CHECK(info.form != Form::Blend || args[3].reg == 0);
  if (!args[0].same_register(args[1])) {
    NX_CHECK(!args[0].same_register(args[2]));
    move(args[0], args[1]);
  }
  encode(opcode, std::span(rest).first(args.size() - 1), condition, false);
}

void Assembler::encode(Opcode opcode, std::span<const Arg> args, Condition condition, bool vex) {
  if (listing_) listing_->instruction(opcode, args, condition, vex);
  const u32 displacement = encoder_->encode(opcode, args, condition, vex);
  if (displacement == 0) return;
  const Arg& memory = *std::find_if(args.begin(), args.end(), [](const Arg& arg) { return is_relative(arg.anchor); });
  if (memory.anchor == Anchor::NextInstruction) return;
  relocate(displacement, is_slot(memory.anchor) ? RelocationKind::X86Slot : RelocationKind::Relative32,
           anchor_symbol(memory, function_), memory.value);
}

// The processor counts from the end of the instruction.
void Assembler::relocate(u32 offset, RelocationKind kind, SymbolRef symbol, i64 displacement) {
  const i64 addend = displacement - (encoder_->size() - offset);
  relocations_.push_back({{offset, static_cast<u32>(gaps_.size())}, {0, kind, symbol, addend}});
}

void Assembler::move(const Arg& to, const Arg& from) {
  if (to.kind == Arg::Kind::Gpr || from.kind == Arg::Kind::Gpr) return emit(Opcode::Mov, {to, from.sized(to.size)});
  const Opcode opcode = to.is_memory()     ? vector_store(to.size)
                        : from.is_memory() ? vector_load(to.size)
                                           : Opcode::Movaps;
  emit(opcode, {to, from.sized(to.size)});
}

void Assembler::zero(const Arg& reg) {
  if (reg.kind == Arg::Kind::Gpr) return emit(Opcode::Xor, {reg.sized(4), reg.sized(4)});
  emit(Opcode::Xorps, {reg.sized(16), reg.sized(16), reg.sized(16)});
}

void Assembler::move_immediate(u8 reg, i64 value) {
  emit(Opcode::Mov, {Arg::gpr(reg, fits_unsigned(static_cast<u64>(value), 32) ? 4 : 8), Arg::immediate(value)});
}

void Assembler::transfer(FuncId callee, bool returns) {
  if (is_bound_at_load(module_, {SymbolRef::Kind::Function, callee.index})) {
    return emit(returns ? Opcode::CallTo : Opcode::JumpTo, {Arg::anchored(Anchor::FunctionSlot, callee.index)});
  }
  if (listing_) listing_->transfer(callee, returns);
  encoder_->transfer(returns);
  relocate(encoder_->size() - 4, RelocationKind::X86Call, {SymbolRef::Kind::Function, callee.index}, 0);
}

void Assembler::bind(Label label) {
  labels_[label] = here();
  if (listing_) listing_->label(label);
}

void Assembler::jump(Label target, Condition condition) {
  if (condition == Condition::FloatNotEqual) {
    jump(target, Condition::NotEqual);
    return jump(target, Condition::Parity);
  }
  if (condition == Condition::FloatEqual) {
    const Label unordered = new_label();
    jump(unordered, Condition::Parity);
    jump(target, Condition::Equal);
    return bind(unordered);
  }
  gaps_.push_back({encoder_->size(), target, condition, kShortJump});
  if (listing_) listing_->jump(target, condition);
}

void Assembler::align(u32 alignment, u32 most) {
  gaps_.push_back(
      {.offset = encoder_->size(), .alignment = static_cast<u8>(alignment), .most_padding = static_cast<u8>(most)});
  if (listing_) listing_->align(alignment, most);
}

void Assembler::table_entry(const TableEntry& entry) {
  table_entries_.push_back(entry);
  if (listing_) listing_->use_label(entry.target);
}

void Assembler::mark_line(Location location, InlineSiteId inline_site) {
  if (listing_) listing_->source_line(location);
  lines_.push_back({here(), {0, location, inline_site}});
}

void Assembler::mark_frame(FrameStep::Kind kind, u8 dwarf_register, i64 distance) {
  frame_steps_.push_back({here(), {0, kind, dwarf_register, distance}});
}

void Assembler::measure_gaps() {
  growth_.resize(gaps_.size() + 1);
  u32 total = 0;
  for (size_t index = 0; index < gaps_.size(); ++index) {
    Gap& gap = gaps_[index];
    growth_[index] = total;
    if (!gap.target) {
      const u32 padding = -(gap.offset + total) & (gap.alignment - 1U);
      gap.size = static_cast<u8>(padding <= gap.most_padding ? padding : 0);
    }
    total += gap.size;
  }
  growth_.back() = total;
}

i32 Assembler::distance_of(size_t gap) const {
  return static_cast<i32>(final_offset(labels_[gaps_[gap].target]) - (gaps_[gap].offset + growth_[gap + 1]));
}

bool Assembler::lengthen_jumps(bool all) {
  bool changed = false;
  for (size_t index = 0; index < gaps_.size(); ++index) {
    Gap& gap = gaps_[index];
    if (!gap.target || gap.size != kShortJump || (!all && fits_signed(distance_of(index), 8))) continue;
    gap.size = long_jump_size(gap.condition);
    changed = true;
  }
  return changed;
}

void Assembler::write_bytes(std::vector<u8>& bytes) const {
  const std::span<const u8> plain = encoder_->bytes();
  bytes.resize(plain.size() + growth_.back());
  u8* out = bytes.data();
  u32 done = 0;
  for (size_t index = 0; index < gaps_.size(); ++index) {
    const Gap& gap = gaps_[index];
    out = std::copy(plain.begin() + done, plain.begin() + gap.offset, out);
    done = gap.offset;
    if (gap.target) {
      write_jump(out, gap.size, gap.condition, distance_of(index));
    } else {
      write_padding(out, gap.size);
    }
    out += gap.size;
  }
  std::copy(plain.begin() + done, plain.end(), out);
}

template <typename Item>
void Assembler::copy_placed(const std::vector<Placed<Item>>& from, std::vector<Item>& to) const {
  to.reserve(from.size());
  for (const Placed<Item>& placed : from) to.emplace_back(placed.item).offset = final_offset(placed.place);
}

void Assembler::finish(FunctionCode& code) {
  u32 round = 0;
  do {
    measure_gaps();
  } while (lengthen_jumps(++round > kMostRelaxationRounds));
  write_bytes(code.bytes);
  for (const Gap& gap : gaps_) code.alignment = std::max<u32>(code.alignment, gap.alignment);
  copy_placed(relocations_, code.relocations);
  copy_placed(lines_, code.lines);
  copy_placed(frame_steps_, code.frame_steps);
  for (const TableEntry& entry : table_entries_) {
    code.constant_relocations.push_back(entry.relocation(function_, final_offset(labels_[entry.target])));
  }
  if (listing_) code.assembly = function_text(module_, function_, code, listing_->text(), table_entries_);
}

}  // namespace nx::x86
