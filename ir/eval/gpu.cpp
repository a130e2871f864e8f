// ir/eval/gpu.cpp: the GPU opcodes that are a function of one thread's operands: math and atomics.
// Those that depend on other threads are in ir/device.
#include <cmath>

#include "ir/eval/families.h"

namespace nx::eval {
namespace {

double math_in_double(Op op, double x, double y) {
  switch (op) {
    case Op::GpuSin: return std::sin(x);
    case Op::GpuCos: return std::cos(x);
    case Op::GpuTan: return std::tan(x);
    case Op::GpuAsin: return std::asin(x);
    case Op::GpuAcos: return std::acos(x);
    case Op::GpuAtan: return std::atan(x);
    case Op::GpuAtan2: return std::atan2(x, y);
    case Op::GpuSinh: return std::sinh(x);
    case Op::GpuCosh: return std::cosh(x);
    case Op::GpuTanh: return std::tanh(x);
    case Op::GpuExp: return std::exp(x);
    case Op::GpuExp2: return std::exp2(x);
    case Op::GpuLog: return std::log(x);
    case Op::GpuLog2: return std::log2(x);
    case Op::GpuLog10: return std::log10(x);
    case Op::GpuPow: return std::pow(x, y);
    default: no_semantics(op);
  }
}

Op combining_op(Op atomic) {
  switch (atomic) {
    case Op::GpuAtomicAdd: return Op::Add;
    case Op::GpuAtomicMinS: return Op::MinS;
    case Op::GpuAtomicMinU: return Op::MinU;
    case Op::GpuAtomicMaxS: return Op::MaxS;
    case Op::GpuAtomicMaxU: return Op::MaxU;
    case Op::GpuAtomicAnd: return Op::And;
    case Op::GpuAtomicOr: return Op::Or;
    case Op::GpuAtomicXor: return Op::Xor;
    default: no_semantics(atomic);
  }
}

}  // namespace

u64 gpu_math(Op op, u64 a, u64 b) {
  const auto widen = [](u64 bits) { return double{std::bit_cast<float>(static_cast<u32>(bits))}; };
  return std::bit_cast<u32>(static_cast<float>(math_in_double(op, widen(a), widen(b))));
}

Datum gpu_atomic_in_memory(Op op, Operands operands, Places memory) {
  const Datum old = load_datum(kI32, memory[0]);
  u64 word = operands[1].words[0];
  if (op == Op::GpuAtomicCas) {
    word = old.words[0] == word ? operands[2].words[0] : old.words[0];
  } else if (op != Op::GpuAtomicExchange) {
    word = evaluate_scalar(combining_op(op), kI32, kI32, old.words[0], word);
  }
  put_item(memory[0], static_cast<u32>(word));
  return old;
}

}  // namespace nx::eval
