// tools/conform/write_probe.cpp: the IR of a probe.
#include "tools/conform/probes.h"

namespace nx::conform {
namespace {

// After the result: a narrow one widened in two ways, or a bool as a branch and a select see it.
constexpr u64 kWidenedBytes = 16;
constexpr i64 kJunk = 0x5A3C96E1D2B4877B;
// Past the noise that suits bools and pointers.
constexpr u64 kBystanderNoise = 32768;

bool is_narrow_integer(TypeId type) { return is_integer(type) && type != kI64; }

// Values that fill the registers of each class that the instruction may use, and have to survive it.
std::vector<TypeId> bystander_types(const Probe& probe, const Target& target) {
  if (probe.shape != Shape::Crowded) return {};
  const Instance& instance = probe.instance;
  const size_t count = target.arch == Arch::Riscv ? 32 : target.arch == Arch::X86 ? 16 : 2;
  std::vector<TypeId> types(count, kI64);
  const u32 vector_bytes = vector_register_bytes(target);
  const bool is_plain_integer = instance.row->family == Family::Integer && is_integer(instance.result);
  if (!is_plain_integer && target.arch == Arch::Riscv) types.insert(types.end(), count, kF64);
  if (!is_plain_integer && vector_bytes != 0)
    types.insert(types.end(), count, vector_type(kI32, std::min(vector_bytes, 32U)));
  return types;
}

class ProbeWriter {
 public:
  ProbeWriter(const Probe& probe, Builder& builder)
      : probe_(probe),
        instance_(probe.instance),
        builder_(builder),
        body_(builder.body()),
        row_(body_.params(kEntryBlock)[0]),
        arena_(body_.params(kEntryBlock)[1]),
        results_(body_.params(kEntryBlock)[2]),
        noise_(body_.params(kEntryBlock)[3]) {}

  void run(SignatureId idle) {
    std::vector<ValueId> survivors;
    for (const TypeId type : bystander_types(probe_, builder_.module().target)) {
      survivors.push_back(builder_.load(type, noise_, static_cast<i64>(kBystanderNoise + 33 * survivors.size())));
    }
    std::vector<ValueId> operands;
    for (size_t i = 0; i < instance_.operands.size(); ++i) operands.push_back(operand(i));
    if (probe_.shape == Shape::Repeated) operands[1] = operands[0];

    const ValueId idle_function = body_.params(kEntryBlock)[4];
    if (probe_.shape == Shape::Reloaded) builder_.call_indirect(idle, {&idle_function, 1});

    const std::vector<ValueId> places = operands;
    if (probe_.shape == Shape::Local) copy_to_locals(operands);
    const ValueId result = builder_.emit({instance_.row->op, instance_.result, operands, instance_.imm});
    if (probe_.shape == Shape::Local) copy_from_locals(operands, places);
    if (result) show(result);

    if (probe_.shape == Shape::Crowded) {
      show_widened(result);
      for (size_t i = 0; i < operands.size(); ++i)
        show(instance_.is_accessed(i) ? offset_of(operands[i]) : operands[i]);
      for (const ValueId survivor : survivors) show(survivor);
    }
    builder_.return_values({});
  }

 private:
  ValueId constant(const Datum& datum) {
    if (!is_vector(datum.type)) return body_.constant(datum.type, datum.words[0]);
    std::array<u8, kLargestVectorBytes> bytes{};
    store_datum(bytes.data(), datum);
    return body_.vector_constant(datum.type, bytes);
  }

  ValueId operand(size_t position) {
    const TypeId type = instance_.operands[position];
    const i64 offset = std::exchange(row_offset_, row_offset_ + operand_bytes(type));
    if (const std::optional<Datum>& datum = probe_.constants[position]) return constant(*datum);
    if (instance_.is_accessed(position)) return builder_.element(arena_, builder_.load(kI64, row_, offset), 1);
    if (probe_.shape != Shape::Crowded || !is_narrow_integer(type)) return builder_.load(type, row_, offset);
    const ValueId junk = builder_.constant(kI64, static_cast<i64>(u64{kJunk} << bit_width(type)));
    return builder_.resize(builder_.binary(Op::Xor, builder_.load(kI64, row_, offset), junk), type, false);
  }

  ValueId offset_of(ValueId pointer) {
    return builder_.binary(Op::Sub, builder_.emit(Op::PtrToInt, kI64, {pointer}),
                           builder_.emit(Op::PtrToInt, kI64, {arena_}));
  }

  u32 extent(size_t position) const {
    return static_cast<u32>(accessed_bytes(instance_.row->op, position, instance_.result, probe_.cases[0].operands));
  }
  void copy(ValueId to, ValueId from, u32 size) {
    builder_.emit(Op::MemoryCopy, kVoid, {to, from, builder_.constant(kI64, size)});
  }

  void copy_to_locals(std::vector<ValueId>& operands) {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!instance_.is_accessed(i)) continue;
      const ValueId slot = builder_.stack_slot(extent(i), 8);
      copy(slot, operands[i], extent(i));
      operands[i] = slot;
    }
  }

  void copy_from_locals(std::span<const ValueId> slots, std::span<const ValueId> places) {
    for (size_t i = 0; i < slots.size(); ++i) {
      if (instance_.row->operands[i].is_written) copy(places[i], slots[i], extent(i));
    }
  }

  void show(ValueId value) {
    builder_.store(results_, value, results_offset_);
    results_offset_ += operand_bytes(body_.type_of(value));
  }

  void show_widened(ValueId result) {
    const i64 end = results_offset_ + i64{kWidenedBytes};
    // A half may be a NaN, whose bits are unspecified.
    if (is_narrow_integer(instance_.result) && instance_.row->op != Op::F32ToF16) {
      show(builder_.resize(result, kI64, true));
      show(builder_.resize(result, kI64, false));
    } else if (instance_.result == kBool) {
      show(builder_.select(result, builder_.constant(kI64, 3), builder_.constant(kI64, kJunk)));
      const BlockId taken = body_.add_block();
      const BlockId join = body_.add_block();
      builder_.branch(result, taken, join);
      builder_.move_to_end(taken);
      show(builder_.constant(kI64, 1));
      builder_.jump(join);
      builder_.move_to_end(join);
    }
    results_offset_ = end;
  }

  const Probe& probe_;
  const Instance& instance_;
  Builder& builder_;
  Body& body_;
  ValueId row_, arena_, results_, noise_;
  i64 row_offset_ = 0;
  i64 results_offset_ = 0;
};

}  // namespace

Signature probe_signature() { return {{{kPtr}, {kPtr}, {kPtr}, {kPtr}, {kPtr}}}; }

void write_probe(const Probe& probe, SignatureId idle, Builder& builder) { ProbeWriter(probe, builder).run(idle); }

u64 result_bytes(const Probe& probe, const Target& target) {
  u64 size = operand_bytes(probe.instance.result);
  if (probe.shape != Shape::Crowded) return size;
  for (const TypeId type : probe.instance.operands) size += operand_bytes(type);
  for (const TypeId type : bystander_types(probe, target)) size += operand_bytes(type);
  return size + kWidenedBytes;
}

}  // namespace nx::conform
