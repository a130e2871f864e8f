// selftest/regalloc/random_function.h: seeded machine functions with every kind of operand and control flow. No
// instruction needs more than four registers of a scalar class.
#pragma once

#include "selftest/regalloc/machines.h"

namespace nx {

class RandomFunction {
 public:
  RandomFunction(u64 seed, u32 statement_count) : state_(seed), statements_left_(statement_count) {
    kind_count_ = std::array<u32, 3>{1, 4, kKinds.size()}[below(3)];
    window_ = 2 + below(30);
    for (const RegKind kind : kKinds) {
      constants_.push_back(code_.new_constant(ValueLoc::remat(kind, 0, std::ssize(constants_)), below(2) == 0));
    }
    constants_.push_back(code_.new_constant(ValueLoc::frame_address(0)));
    code_.begin_block(code_.new_block());
    while (statements_left_ > 0) statements(0);
    call(false);
    end_with_branch(code_, {});
    std::stable_partition(code_.layout.begin(), code_.layout.end(),
                          [&](MachineBlockId b) { return !code_.blocks[b].cold; });
  }

  const MachineFunction& code() const { return code_; }

 private:
  static constexpr u32 kDeepestNesting = 4;
  static constexpr std::array<RegKind, 8> kKinds{{kInt,
                                                  {RegClass::Float, 4},
                                                  {RegClass::Float, 32},
                                                  kInt,
                                                  {RegClass::Group, 1},
                                                  {RegClass::Group, 2},
                                                  {RegClass::Group, 4},
                                                  {RegClass::Group, 8}}};

  u32 below(size_t limit) {
    state_ = hash_combine(state_, 1);
    return static_cast<u32>((state_ >> 33) % limit);
  }
  RegKind any_kind() { return kKinds[below(kind_count_)]; }

  // Mostly a recent value, sometimes any, sometimes a constant.
  VReg pick(RegKind kind) {
    for (u32 tries = below(12); tries > 0 && !visible_.empty(); --tries) {
      const size_t reach = below(8) == 0 ? visible_.size() : std::min<size_t>(window_, visible_.size());
      const VReg value = visible_[visible_.size() - 1 - below(reach)];
      if (code_.vregs[value].kind.is_movable_to(kind)) return value;
    }
    for (u32 index = below(constants_.size());; ++index) {
      const VReg constant = constants_[index % constants_.size()];
      if (code_.vregs[constant].kind.is_movable_to(kind)) return constant;
    }
  }

  VReg fresh(RegKind kind) { return visible_.emplace_back(code_.new_vreg(kind)); }

  void compute() {
    using namespace operands;
    const RegKind kind = any_kind();
    const VReg a = pick(kind);
    const VReg b = pick(kind);
    const VReg c = pick(any_kind());
    const VReg small = pick(kind.reg_class == RegClass::Group ? kKinds[4] : kInt);
    const VReg number = pick(kInt);
    const VReg d = fresh(kind);
    switch (below(12)) {
      case 0: return code_.add_copy(d, a);
      case 1: code_.add(kOp, {tied(d, 1), use(a), use_any(b)}).commutative = true; return;
      case 2: code_.add(kOp, {hinted(d, 1), use(a), use(b)}).commutative = true; return;
      case 3: code_.add(kOp, {tied_any(d, 1), use(a), use(c)}); return;
      case 4: code_.add(kOp, {early_def(d), use(small), use(a), use(b)}); return;
      case 5: code_.add(kOp, {def(d), use(a), temp(b), use_any(c)}); return;
      case 6: code_.add(kOp, {def_any(d), use(c)}); return;
      case 7: code_.add(kOp, {tied(d, 1), use(a), use(b), use(small)}).commutative = true; return;
      case 8: code_.add(kOp, {tied(d, 1), use(a), use_fixed(number, int_reg(1))}); return;
      case 9:
        code_.add(kOp, {use_fixed(number, int_reg(0)), temp_fixed(int_reg(2)), use(c), def(d)});
        return code_.add_operand(def_fixed(fresh(kInt), int_reg(0)));
      case 10:
        code_.add_copy(d, a);
        code_.add(kOp, {tied(d, 1), use(d), use(b)});
        return code_.add_copy(d, below(2) == 0 ? d : b);
      default: code_.add(kOp, {def(d), use(a), use(c)}); return;
    }
  }

  void call(bool has_results) {
    code_.add(kOp, {operands::use(pick(kInt))}).clobbers = code_.clobber_set(kCallClobbers);
    for (u32 number = below(4); number > 0; --number)
      code_.add_operand(operands::use_fixed(pick(kInt), int_reg(number)));
    for (u32 count = below(3); count > 0; --count) code_.add_operand(operands::use_any(stored(pick(any_kind()))));
    if (kind_count_ > 4) code_.add_operand(operands::use_fixed(pick(kKinds[6]), phys_reg(RegClass::Group, 8)));
    for (u32 number = has_results ? below(4) : 0; number > 0; --number) {
      const RegKind kind = kKinds[below(std::min(kind_count_, 4U))];
      code_.add_operand(operands::def_fixed(fresh(kind), phys_reg(kind.reg_class, number - 1)));
    }
  }

  // A constant that is not addressable would need a register, and the call has none to spare.
  VReg stored(VReg value) {
    const VRegInfo info = code_.vregs[value];
    return info.is_constant() ? code_.new_constant(ValueLoc(code_.constants[info.constant]), true) : value;
  }

  MachineBlockId block_with_params(u8 depth, u32 count) {
    const MachineBlockId block = code_.new_block(depth, cold_);
    std::vector<VReg> params(count);
    for (VReg& param : params) param = code_.new_vreg(any_kind());
    code_.set_params(block, params);
    return block;
  }

  void jump(MachineBlockId target) {
    std::vector<VReg> arguments;
    for (const VReg param : code_.params_of(target)) arguments.push_back(pick(code_.vregs[param].kind));
    end_with_jump(code_, target, arguments);
  }

  void branch(std::span<const MachineBlockId> targets) {
    code_.add(kOp, {operands::use(pick(kInt)), operands::temp(constants_[0])});
    code_.set_successors(code_.current_block(), targets);
    code_.end_block();
  }

  void enter(MachineBlockId block) {
    code_.begin_block(block);
    for (const VReg param : code_.params_of(block)) visible_.push_back(param);
  }

  // A join without parameters is also reached straight from the branch, twice.
  void choice(u32 nesting) {
    const MachineBlockId join = block_with_params(depth_, below(4));
    std::vector<MachineBlockId> arms(1 + below(3));
    for (MachineBlockId& arm : arms) arm = code_.new_block(depth_, cold_ || below(4) == 0);
    std::vector<MachineBlockId> targets = arms;
    if (code_.params_of(join).empty()) targets.insert(targets.end(), 2, join);
    branch(targets);
    const size_t visible = visible_.size();
    for (const MachineBlockId arm : arms) {
      const bool was_cold = std::exchange(cold_, code_.blocks[arm].cold);
      enter(arm);
      statements(nesting + 1);
      jump(join);
      cold_ = was_cold;
      // A lone arm dominates what follows, even if it is cold and so comes later in the layout.
      if (targets.size() > 1) visible_.resize(visible);
    }
    enter(join);
  }

  void loop(u32 nesting) {
    const MachineBlockId exit = code_.new_block(depth_, cold_);
    const MachineBlockId header = block_with_params(++depth_, below(2) * below(8));
    jump(header);
    enter(header);
    statements(nesting + 1);
    const size_t visible = visible_.size();
    for (u32 exits = below(2); exits > 0; --exits) {
      const MachineBlockId rest = code_.new_block(depth_, cold_);
      branch(std::array{exit, rest});
      enter(rest);
      statements(nesting + 1);
    }
    const MachineBlockId back = code_.params_of(header).empty() ? header : code_.new_block(depth_, cold_);
    branch(std::array{back, exit});
    if (back != header) {
      enter(back);
      jump(header);
    }
    --depth_;
    visible_.resize(visible);
    enter(exit);
  }

  void statements(u32 nesting) {
    for (u32 count = below(10); count > 0 && statements_left_ > 0; --count) {
      --statements_left_;
      switch (below(nesting < kDeepestNesting ? 14 : 12)) {
        case 0: call(true); break;
        case 12: choice(nesting); break;
        case 13: loop(nesting); break;
        default: compute();
      }
    }
  }

  MachineFunction code_;
  u64 state_;
  u32 statements_left_;
  u32 kind_count_ = 0;
  u32 window_ = 0;
  std::vector<VReg> constants_;
  std::vector<VReg> visible_;  // those whose definitions dominate the current block
  u8 depth_ = 0;
  bool cold_ = false;
};

}  // namespace nx
