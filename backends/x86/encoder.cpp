// backends/x86/encoder.cpp: the checked wrapper around xbyak. Each row of opcodes.def becomes one small function, from
// the shape of its operands and xbyak's name for it.
#include "backends/x86/encoder.h"

#include <xbyak/xbyak.h>

#include <cstring>
#include <optional>

#include "support/check.h"

namespace nx::x86 {
namespace {

using Code = Xbyak::CodeGenerator;

constexpr size_t kFirstBufferSize = 16384;
// Stands for an anchored displacement, so that its place can be found whatever follows it.
constexpr u32 kDisplacementMark = 0x7A5C3E1F;

Xbyak::Reg general_register(u8 number, u32 size) {
  // Without the last argument, these four would be ah, ch, dh and bh.
  return {number, Xbyak::Operand::REG, static_cast<int>(8 * size), size == 1 && number >= Rsp && number <= Rdi};
}

Xbyak::Address address_of(const Arg& arg) {
  NX_CHECK(arg.is_memory() && fits_signed(arg.value, 32));
  const u32 bits = 8U * arg.size;
  if (is_relative(arg.anchor)) return {bits, false, Xbyak::RegRip(kDisplacementMark)};
  Xbyak::RegExp sum(static_cast<size_t>(arg.value));
  if (arg.reg != kNoRegister) sum = Xbyak::RegExp(Xbyak::Reg64(arg.reg)) + sum;
  if (arg.index != kNoRegister) sum = sum + Xbyak::RegExp(Xbyak::Reg64(arg.index), arg.scale);
  return {bits, false, sum};
}

// An r/m operand.
class RegisterOrMemory {
 public:
  explicit RegisterOrMemory(const Arg& arg) {
    if (arg.is_memory()) {
      memory_.emplace(address_of(arg));
    } else if (arg.kind == Arg::Kind::Gpr) {
      register_ = general_register(arg.reg, arg.size);
    } else {
      NX_CHECK(arg.kind == Arg::Kind::Vector);
      register_ = Xbyak::Xmm(arg.size == 32 ? Xbyak::Operand::YMM : Xbyak::Operand::XMM, arg.reg);
    }
  }

  const Xbyak::Operand& operator*() const {
    if (memory_) return *memory_;
    return register_;
  }

 private:
  std::optional<Xbyak::Address> memory_;
  Xbyak::Reg register_;
};

// One instruction's operands, each in the type that xbyak asks for.
struct Fields {
  std::span<const Arg> args;
  Condition condition;

  const Arg& at(u32 position, Arg::Kind kind) const {
    NX_CHECK(position < args.size() && args[position].kind == kind);
    return args[position];
  }
  RegisterOrMemory rm(u32 position) const { return RegisterOrMemory(args[position]); }
  Xbyak::Address memory(u32 position) const { return address_of(args[position]); }
  Xbyak::Reg reg(u32 position) const { return general_register(at(position, Arg::Kind::Gpr).reg, args[position].size); }
  Xbyak::Reg32 reg32(u32 position) const { return Xbyak::Reg32(at(position, Arg::Kind::Gpr).reg); }
  Xbyak::Reg64 reg64(u32 position) const { return Xbyak::Reg64(at(position, Arg::Kind::Gpr).reg); }
  Xbyak::Reg32e long_reg(u32 position) const {
    NX_CHECK(args[position].size >= 4);
    return Xbyak::Reg32e(at(position, Arg::Kind::Gpr).reg, 8 * args[position].size);
  }
  Xbyak::Xmm xmm(u32 position) const {
    const Arg& arg = at(position, Arg::Kind::Vector);
    return {arg.size == 32 ? Xbyak::Operand::YMM : Xbyak::Operand::XMM, arg.reg};
  }
  Xbyak::Ymm ymm(u32 position) const {
    NX_CHECK(args[position].size == 32);
    return Xbyak::Ymm(at(position, Arg::Kind::Vector).reg);
  }
  u8 byte(u32 position) const {
    const i64 value = at(position, Arg::Kind::Immediate).value;
    NX_CHECK(value >= -128 && value <= 255);
    return static_cast<u8>(value);
  }
  // The processor extends it by its sign to the size of the first operand.
  i32 immediate(u32 position) const {
    const i64 value = at(position, Arg::Kind::Immediate).value;
    const u32 bits = 8U * args[0].size;
    NX_CHECK(bits == 64 ? fits_signed(value, 32) : fits_signed(value, bits) || fits_unsigned(value, bits));
    return static_cast<i32>(sign_extend(static_cast<u64>(value), bits));
  }
  void check_equal_sizes() const { NX_CHECK(args[0].size == args[1].size); }
};

// The shapes of the instructions on general registers. `write` passes its arguments on to xbyak.
namespace shapes {

void bare(Code&, const Fields&, auto write) { write(); }
void reg(Code&, const Fields& f, auto write) { write(f.long_reg(0)); }
void rm(Code&, const Fields& f, auto write) { write(*f.rm(0)); }
void mem(Code&, const Fields& f, auto write) { write(f.memory(0)); }
void reg_mem(Code&, const Fields& f, auto write) { write(f.reg(0), f.memory(1)); }
void reg_rm(Code&, const Fields& f, auto write) { write(f.reg(0), *f.rm(1)); }
void reg64_rm(Code&, const Fields& f, auto write) { write(f.reg64(0), *f.rm(1)); }
void reg_rm_imm(Code&, const Fields& f, auto write) { write(f.reg(0), *f.rm(1), f.immediate(2)); }
void long_rm(Code&, const Fields& f, auto write) { write(f.long_reg(0), *f.rm(1)); }
void long_rm_imm(Code&, const Fields& f, auto write) { write(f.long_reg(0), *f.rm(1), f.byte(2)); }
void long_rm_long(Code&, const Fields& f, auto write) { write(f.long_reg(0), *f.rm(1), f.long_reg(2)); }
void long_long_rm(Code&, const Fields& f, auto write) { write(f.long_reg(0), f.long_reg(1), *f.rm(2)); }

void rm_reg(Code&, const Fields& f, auto write) {
  f.check_equal_sizes();
  write(*f.rm(0), f.reg(1));
}

void locked(Code& code, const Fields& f, auto write) {
  code.lock();
  rm_reg(code, f, write);
}

void repeated(Code& code, const Fields&, auto write) {
  code.rep();
  write();
}

void arithmetic(Code&, const Fields& f, auto write) {
  if (f.args[1].is_immediate()) return write(*f.rm(0), static_cast<u32>(f.immediate(1)));
  f.check_equal_sizes();
  write(*f.rm(0), *f.rm(1));
}

void move(Code&, const Fields& f, auto write) {
  if (!f.args[1].is_immediate()) {
    f.check_equal_sizes();
    return write(*f.rm(0), *f.rm(1));
  }
  const bool takes_any = f.args[0].is_register() && f.args[0].size == 8;
  write(*f.rm(0), static_cast<u64>(takes_any ? f.args[1].value : f.immediate(1)));
}

void rm_reg_or_imm(Code& code, const Fields& f, auto write) {
  if (f.args[1].is_immediate()) return write(*f.rm(0), static_cast<u32>(f.immediate(1)));
  rm_reg(code, f, write);
}

void shift(Code&, const Fields& f, auto write) {
  if (f.args[1].is_immediate()) return write(*f.rm(0), static_cast<int>(f.byte(1)));
  NX_CHECK(f.at(1, Arg::Kind::Gpr).reg == Rcx);
  write(*f.rm(0), Xbyak::Reg8(Rcx));
}

// xbyak has a function for each condition. The condition is the low half of the byte after 0F, which no prefix equals.
void add_condition(Code& code, size_t start, Condition condition) {
  NX_CHECK(condition < Condition::FloatEqual);
  while (code.getCode()[start] != 0x0F) ++start;
  code.rewrite(start + 1, code.getCode()[start + 1] | static_cast<u8>(condition), 1);
}

void set_if(Code& code, const Fields& f, auto write) {
  const size_t start = code.getSize();
  write(*f.rm(0));
  add_condition(code, start, f.condition);
}

void move_if(Code& code, const Fields& f, auto write) {
  const size_t start = code.getSize();
  f.check_equal_sizes();
  write(f.reg(0), *f.rm(1));
  add_condition(code, start, f.condition);
}

}  // namespace shapes

template <RmOperand Kind>
void with_rm(const Fields& f, u32 position, auto next) {
  if constexpr (Kind == RmOperand::Vec) next(f.xmm(position));
  if constexpr (Kind == RmOperand::Mem) next(f.memory(position));
  if constexpr (Kind == RmOperand::Reg32) next(f.reg32(position));
  if constexpr (Kind == RmOperand::Reg64) next(f.reg64(position));
  if constexpr (Kind == RmOperand::Any || Kind == RmOperand::Gpr) next(*f.rm(position));
}

template <RegOperand Kind>
auto vector_register(const Fields& f, u32 position) {
  if constexpr (Kind == RegOperand::Ymm) {
    return f.ymm(position);
  } else {
    return f.xmm(position);
  }
}

// Without VEX, a destructive form has lost its second operand, and `Blend` its last.
template <Form F, RegOperand Reg, RmOperand Rm, bool Vex>
void vector_shape(const Fields& f, auto write) {
  const auto v = [&](u32 position) { return vector_register<Reg>(f, position); };
  constexpr bool kIsLoad = F == Form::Unary || F == Form::Narrow || F == Form::Compare;
  constexpr bool kIsBinary = F == Form::Binary || F == Form::Commutative || F == Form::Fused;
  if constexpr (Reg == RegOperand::Gpr) {
    with_rm<Rm>(f, 1, [&](const auto& rm) { f.args[0].size == 8 ? write(f.reg64(0), rm) : write(f.reg32(0), rm); });
  } else if constexpr (kIsLoad || (!Vex && (kIsBinary || F == Form::Blend))) {
    with_rm<Rm>(f, 1, [&](const auto& rm) { write(v(0), rm); });
  } else if constexpr (F == Form::UnaryImm || (Vex ? F == Form::ShiftImm : F == Form::BinaryImm)) {
    with_rm<Rm>(f, 1, [&](const auto& rm) { write(v(0), rm, f.byte(2)); });
  } else if constexpr (F == Form::ShiftImm) {
    write(v(0), static_cast<int>(f.byte(1)));
  } else if constexpr (kIsBinary) {
    with_rm<Rm>(f, 2, [&](const auto& rm) { write(v(0), v(1), rm); });
  } else if constexpr (F == Form::FusedVnni) {
    with_rm<Rm>(f, 2, [&](const auto& rm) { write(v(0), v(1), rm, Xbyak::VexEncoding); });
  } else if constexpr (F == Form::BinaryImm) {
    with_rm<Rm>(f, 2, [&](const auto& rm) { write(v(0), v(1), rm, f.byte(3)); });
  } else if constexpr (F == Form::Blend) {
    with_rm<Rm>(f, 2, [&](const auto& rm) { write(v(0), v(1), rm, v(3)); });
  } else if constexpr (F == Form::Store) {
    with_rm<Rm>(f, 0, [&](const auto& rm) { write(rm, v(1)); });
  } else if constexpr (F == Form::Extract) {
    with_rm<Rm>(f, 0, [&](const auto& rm) { write(rm, v(1), f.byte(2)); });
  } else {
    static_assert(F == Form::MaskedStore);
    write(f.memory(0), v(1), v(2));
  }
}

using Writer = void (*)(Code& code, const Fields& fields);

struct Writers {
  Writer legacy;
  Writer vex;
};

constexpr Writers kWriters[] = {
#define NX_WRITE(method) [&](const auto&... operands) { code.method(operands...); }
#define NX_GPR(name, mnemonic, method, shape, ...) \
  {[](Code& code, const Fields& f) { shapes::shape(code, f, NX_WRITE(method)); }, nullptr},
#define NX_VECTOR(vex, method, form, reg, rm)                                           \
  [](Code& code, const Fields& f) {                                                     \
    vector_shape<Form::form, RegOperand::reg, RmOperand::rm, vex>(f, NX_WRITE(method)); \
  }
#define NX_SSE(name, method, form, reg, rm, ...) \
  {NX_VECTOR(false, method, form, reg, rm), NX_VECTOR(true, v##method, form, reg, rm)},
#define NX_VEX(name, method, form, reg, rm, ...) {nullptr, NX_VECTOR(true, v##method, form, reg, rm)},
#define NX_LEGACY(name, method, form, reg, rm, ...) {NX_VECTOR(false, method, form, reg, rm), nullptr},
#include "backends/x86/opcodes.def"
#undef NX_WRITE
#undef NX_GPR
#undef NX_VECTOR
#undef NX_SSE
#undef NX_VEX
#undef NX_LEGACY
};

u32 clear_displacement_mark(Code& code, size_t start) {
  size_t place = start + 1;
  while (std::memcmp(code.getCode() + place, &kDisplacementMark, 4) != 0) NX_CHECK(++place + 4 <= code.getSize());
  code.rewrite(place, 0, 4);
  return static_cast<u32>(place);
}

}  // namespace

struct Encoder::Generator {
  // The bytes are copied out and never run here.
  struct PlainAllocator final : Xbyak::Allocator {
    bool useProtect() const override { return false; }
  };

  PlainAllocator allocator;
  Code code{kFirstBufferSize, Xbyak::AutoGrow, &allocator};
};

Encoder::Encoder() : generator_(std::make_unique<Generator>()) {}
Encoder::~Encoder() = default;

void Encoder::clear() { generator_->code.resetSize(); }
u32 Encoder::size() const { return static_cast<u32>(generator_->code.getSize()); }
std::span<const u8> Encoder::bytes() const { return {generator_->code.getCode(), size()}; }

u32 Encoder::encode(Opcode opcode, std::span<const Arg> args, Condition condition, bool vex) {
  Code& code = generator_->code;
  const size_t start = code.getSize();
  const Writers& writers = kWriters[static_cast<u32>(opcode) - kFirstRow];
  try {
    (vex ? writers.vex : writers.legacy)(code, {args, condition});
  } catch (const Xbyak::Error& error) {
    internal_error("cannot encode `{}`: {}", opcode_info(opcode).mnemonic, error.what());
  }
  for (const Arg& arg : args) {
    if (is_relative(arg.anchor)) return clear_displacement_mark(code, start);
  }
  return 0;
}

void Encoder::transfer(bool returns) {
  generator_->code.db(returns ? 0xE8 : 0xE9);
  generator_->code.dd(0);
}

}  // namespace nx::x86
