// selftest/opt/legalize.cpp: on machines that lack nearly everything, each pure opcode at each type is rewritten to
// what the machine has, and still gives what its reference semantics says. An argument sets the number of rounds.
#include "opt/legalize/legalize.h"

#include <bit>
#include <cmath>

#include "ir/builder.h"
#include "ir/interp/machine.h"
#include "ir/op_info.h"
#include "ir/text/text.h"
#include "ir/verify.h"
#include "selftest/selftest.h"

namespace nx {
namespace {

constexpr FuncId kTested{0};
constexpr std::string_view kEmptyModule =
    "nxir 1\ntarget \"x86_64-linux\" features=\"+sse2\"\nfunc @f() -> i64 {\nb0:\nreturn 0\n}\n";

// Of the scalar opcodes, only those that no expansion stands in for.
bool bare_machine_selects(FeatureSet features, Operation operation) {
  constexpr Op kMissing[] = {Op::Rotl,   Op::Rotr, Op::Bswap64, Op::Clz32, Op::Clz64, Op::Ctz32, Op::Ctz64, Op::UMulHi,
                             Op::SMulHi, Op::FNeg, Op::FAbs,    Op::FMin,  Op::FMax,  Op::Neg,   Op::Not};
  return std::find(std::begin(kMissing), std::end(kMissing), operation.op) == std::end(kMissing) &&
         kX86Legality.is_native(features, operation);
}

struct Case {
  Op op = Op::None;
  TypeId type;
  std::vector<Datum> operands;
  i64 imm = 0;
  bool ends_in_constant = false;
};

class Inputs {
 public:
  u64 below(u64 limit) { return (state_ = hash_combine(state_, 1)) % limit; }

  Datum datum(TypeId type, bool is_uniform) {
    Datum result{type};
    const u64 first = lane_bits(lane_type(type));
    for (u32 lane = 0; lane < lane_count(type); ++lane)
      set_lane(result, lane, is_uniform ? first : lane_bits(lane_type(type)));
    return result;
  }

 private:
  u64 lane_bits(TypeId lane) {
    if (!is_float(lane))
      return std::array{below(~u64{0}), below(20), (u64{1} << below(bit_width(lane))) - below(2), ~below(3)}[below(4)];
    const double size = std::ldexp(static_cast<double>(below(9)) / 2, static_cast<int>(below(2) * below(70)));
    const double value =
        std::array{size, -size, size * 1.2345e-6, below(2) == 0 ? NAN : -HUGE_VAL}[below(8) * below(4) / 7];
    return lane == kF64 ? std::bit_cast<u64>(value) : std::bit_cast<u32>(static_cast<float>(value));
  }

  u64 state_ = 1;
};

ValueId constant_of(Body& body, const Datum& datum) {
  std::array<u8, kLargestVectorBytes> bytes{};
  store_datum(bytes.data(), datum);
  return is_vector(datum.type) ? body.vector_constant(datum.type, bytes) : body.constant(datum.type, datum.words[0]);
}

// The function gives 0 if the result is right. Values pass through memory, where legalisation cannot see them.
void write_case(Builder& code, const Case& tested) {
  code.start_function(kTested);
  const ValueId slot = code.stack_slot(kLargestVectorBytes, 16);
  std::vector<ValueId> operands;
  for (const Datum& operand : tested.operands) {
    operands.push_back(constant_of(code.body(), operand));
    if (tested.ends_in_constant && &operand == &tested.operands.back()) break;
    code.store(slot, operands.back());
    operands.back() = code.load(operand.type, slot);
  }
  code.store(slot, code.emit({tested.op, tested.type, operands, tested.imm}));

  const Datum expected = evaluate(tested.op, tested.type, tested.operands, tested.imm);
  const TypeId lane = lane_type(tested.type);
  const TypeId bits = integer_type(size_of(lane));
  ValueId wrong = code.constant(bits, 0);
  for (u32 i = 0; i < lane_count(tested.type); ++i) {
    const u64 value = lane_of(expected, i);
    if (is_float(lane) && evaluate_scalar(Op::FNe, kBool, lane, value, value) != 0) continue;
    const ValueId found = code.load(bits, slot, i64{i} * size_of(lane));
    wrong = code.binary(Op::Or, wrong, code.binary(Op::Xor, found, code.body().constant(bits, value)));
  }
  code.return_values(std::array{code.resize(wrong, kI64, false)});
}

// Serves one body.
struct OneBody final : BodyProvider {
  struct Loader final : BodyLoader {
    explicit Loader(const Body& body) : body(body) {}
    void load(FuncId /*function*/, Builder& builder) override { builder.body() = body; }
    const Body& body;
  };

  explicit OneBody(const Module& module) : owner(module) {}
  const Module& module() const override { return owner; }
  std::unique_ptr<BodyLoader> make_loader() const override { return std::make_unique<Loader>(body); }

  const Module& owner;
  Body body;
};

bool is_legal(const Body& body, const legal::Machine& machine) {
  for (const InstrId id : body.instr_ids()) {
    const Instr& instr = body[id];
    if (!instr.block || instr.operand_count == 0) continue;
    const TypeId operand = body.type_of(body.operand(id, 0));
    if (std::max(size_of(instr.type), size_of(operand)) > std::max(machine.vector_bytes, 8U)) return false;
    if (!machine.legality.is_native(machine.features, {instr.op, instr.type, operand})) return false;
  }
  return true;
}

void check_case(const Module& module, const legal::Machine& machine, const Case& tested) {
  OneBody program(module);
  Builder code(module, program.body);
  Arena scratch;
  write_case(code, tested);
  const std::string before = print_body(module, program.body);
  legal::legalize_for(machine, module, program.body, scratch);
  verify_body(module, program.body, scratch);
  const std::unique_ptr<interp::Host> host = interp::make_host(module.target, {});
  const interp::Outcome outcome = interp::Machine(program, *host).call(kTested, {});
  const bool is_right =
      is_legal(program.body, machine) && outcome.results.size() == 1 && outcome.results[0].words[0] == 0;
  if (!is_right) fmt::print(stderr, "{}{}{}", before, print_body(module, program.body), outcome.report);
  NX_EXPECT(is_right);
}

std::optional<Case> make_case(const OpInfo& row, TypeId t, TypeId r, Inputs& inputs) {
  Case made{row.op, pattern_type(row.result, t, r), {}, row.op == Op::VSetVl ? lane_count(t) : 0, inputs.below(3) == 0};
  if (made.type == kVoid || lane_type(t) == kPtr || (r != kVoid && !relation_holds(row.relation, t, r)))
    return std::nullopt;
  for (const OperandInfo& operand : row.operands) {
    if (operand.pattern == Pattern::Immediate) made.imm = static_cast<i64>(inputs.below(lane_count(t)));
    const TypeId type = pattern_type(operand.pattern, t, r);
    if (type == kPtr) return std::nullopt;
    if (type != kVoid) made.operands.push_back(inputs.datum(type, made.ends_in_constant && !made.operands.empty()));
    if (operand.pattern != Pattern::LaneNumbers) continue;
    made.ends_in_constant = true;
    for (u32 i = 0; i < kLargestVectorBytes; ++i)
      set_lane(made.operands.back(), i, i < lane_count(r) ? inputs.below(2 * u64{lane_count(t)}) : 0);
  }
  return is_defined(row.op, made.operands) ? std::optional(made) : std::nullopt;
}

std::vector<TypeId> types_in(TypeSet set) {
  std::vector<TypeId> types;
  for (u32 i = 0; i < kValueTypeCount; ++i) {
    if (set == 0 ? i == 0 : type_set_has(set, TypeId(i))) types.emplace_back(i);
  }
  return types;
}

// A fused product becomes a call to the runtime, and the hardware's own opcodes have no expansion.
bool is_expandable(const OpInfo& row) {
  return (row.effects & ~effects::kPartial) == 0 && row.support.wasm.is_offered &&
         row.support.x86.needs == FeatureSet() && row.op != Op::FFma && row.op != Op::VFFma;
}

u32 check_all_opcodes(const Module& module, const legal::Machine& machine, Inputs& inputs) {
  u32 checked = 0;
  for (const Op op : all_ops()) {
    const OpInfo& row = op_info(op);
    if (!is_expandable(row)) continue;
    for (const TypeId t : types_in(row.types)) {
      for (const TypeId r : types_in(row.result_types)) {
        const std::optional<Case> made = make_case(row, t, r, inputs);
        if (made) check_case(module, machine, *made);
        checked += made ? 1 : 0;
      }
    }
  }
  return checked;
}

}  // namespace
}  // namespace nx

int main(int argc, char** argv) {
  using namespace nx;
  SourceMap sources;
  Diagnostics diagnostics;
  const std::unique_ptr<BodyProvider> empty =
      parse_ir(sources.add("empty.nxir", std::string(kEmptyModule)), diagnostics);
  NX_EXPECT(empty);
  Inputs inputs;
  for (u64 rounds = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 1; rounds > 0; --rounds) {
    for (const u32 vector_bytes : {0, 16, 32}) {
      const legal::Machine machine{{bare_machine_selects, 8}, {Feature::Sse2}, vector_bytes};
      NX_EXPECT(check_all_opcodes(empty->module(), machine, inputs) > 1000);
    }
  }
}
