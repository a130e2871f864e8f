// backends/gpu/text/uniformity.cpp: finds the values and statements in which the threads of a block may differ. It
// finds all that WGSL's analysis does (section 15.2 of its specification), and some more.
// Cost: linear for each round; a kernel that needs more than `kMostRounds` counts as not uniform.
#include "backends/gpu/text/outline.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

constexpr u32 kMostRounds = 32;

class Divergence {
 public:
  Divergence(const PreparedKernel& kernel, const Outline& outline)
      : kernel_(kernel),
        body_(kernel.body),
        outline_(outline),
        varies_(body_.value_ids().size()),
        is_split_(outline.statements.size()),
        first_after_return_(static_cast<u32>(outline.statements.size())) {}

  bool spares_barriers() {
    for (u32 round = 0; round < kMostRounds && !reaches_barrier_; ++round) {
      has_changed_ = false;
      for (u32 position = 0; position < outline_.statements.size(); ++position) visit(position);
      if (!has_changed_) return !reaches_barrier_;
    }
    return false;
  }

 private:
  void mark(std::vector<bool>& flags, u32 index) {
    has_changed_ |= !flags[index];
    flags[index] = true;
  }

  void visit(u32 position) {
    const Statement& statement = outline_.statements[position];
    const bool is_divergent = position >= first_after_return_ || (!open_.empty() && is_split_[open_.back()]);
    if (opens_construct(statement.kind)) {
      if (is_divergent || splits_threads(position)) mark(is_split_, position);
      open_.push_back(position);
    } else if (statement.kind == StatementKind::End) {
      open_.pop_back();
    } else if (statement.kind == StatementKind::Code) {
      visit_code(statement.block, is_divergent);
    } else if (statement.kind == StatementKind::Pass) {
      for (const ValueId param : body_.params(body_.successors(statement.block)[0])) {
        const ValueId argument = body_.operand(body_.terminator(statement.block), body_[param].position);
        if (is_divergent || varies_[argument.index]) mark(varies_, param.index);
      }
    } else if (is_divergent) {
      visit_divergent_jump(statement, position);
    }
  }

  void visit_divergent_jump(const Statement& statement, u32 position) {
    if (statement.kind == StatementKind::Break || statement.kind == StatementKind::Continue) {
      mark(is_split_, statement.link);
    } else if (statement.kind == StatementKind::SetExit) {
      has_changed_ |= !std::exchange(exit_varies_, true);
    } else if (statement.kind == StatementKind::Leave &&
               body_[body_.terminator(statement.block)].op != Op::Unreachable) {
      first_after_return_ = std::min(first_after_return_, position);
      for (const u32 opening : open_) {
        const StatementKind kind = outline_.statements[opening].kind;
        if (kind == StatementKind::Loop || kind == StatementKind::Block) mark(is_split_, opening);
      }
    }
  }

  bool splits_threads(u32 opening) const {
    const Statement& statement = outline_.statements[opening];
    switch (statement.kind) {
      case StatementKind::If:
      case StatementKind::Switch: return varies_[body_.operand(body_.terminator(statement.block), 0).index];
      case StatementKind::IfExit:
      case StatementKind::IfAnyExit: return exit_varies_;
      case StatementKind::Loop: return outline_.carries_on && !outline_.holds_barrier(opening);
      default: return false;
    }
  }

  u32 innermost_loop() const {
    const auto is_loop = [&](u32 opening) { return outline_.statements[opening].kind == StatementKind::Loop; };
    return *std::find_if(open_.rbegin(), open_.rend(), is_loop);
  }

  void visit_code(BlockId block, bool is_divergent) {
    for (const InstrId id : body_.instrs_in(block)) {
      // Only in lockstep does a loop with a barrier end because its threads have failed.
      reaches_barrier_ |= body_[id].op == Op::GpuMayGoOn && outline_.holds_barrier(innermost_loop());
      reaches_barrier_ |= is_divergent && is_barrier(body_[id].op);
      if (body_[id].result_count == 0 || body_[id].op == Op::Alloca) continue;
      const auto operand_varies = [&](ValueId operand) { return varies_[operand.index]; };
      if (is_divergent || !is_same_for_block(body_[id]) || std::ranges::any_of(body_.operands(id), operand_varies))
        mark(varies_, body_[id].result.index);
    }
  }

  // If its operands are.
  bool is_same_for_block(const Instr& instr) const {
    if (instr.op == Op::GpuBlockIdX || instr.op == Op::GpuBlockIdY || instr.op == Op::GpuBlockIdZ) return true;
    if (instr.op != Op::Load) return (op_info(instr.op).effects & ~effects::kPartial) == 0;
    const Instr* address = body_.definition(body_.operands(instr)[0]);
    const Region* region = address != nullptr ? kernel_.region_at(address->inline_operands[0]) : nullptr;
    return region != nullptr && region->binding && !region->is_writable;
  }

  const PreparedKernel& kernel_;
  const Body& body_;
  const Outline& outline_;
  std::vector<bool> varies_;    // of a value
  std::vector<bool> is_split_;  // of a construct: some threads may be missing anywhere inside it
  std::vector<u32> open_;
  u32 first_after_return_;
  bool exit_varies_ = false;
  bool has_changed_ = false;
  bool reaches_barrier_ = false;
};

}  // namespace

bool has_uniform_barriers(const PreparedKernel& kernel, const Outline& outline) {
  return Divergence(kernel, outline).spares_barriers();
}

}  // namespace nx::gpu
