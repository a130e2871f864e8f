// opt/analysis/aliases.h: which accesses to memory may touch the same bytes.
//
// Types say nothing in Nx, so all rests on where a pointer comes from: its root. Two stack slots, globals or fresh
// allocations never overlap, and an object whose address never escapes is reached only through its own root.
#pragma once

#include "opt/pass.h"

namespace nx {

// Some bytes of memory.
struct Place {
  static constexpr i64 kUnknownSize = i64{1} << 40;

  ValueId root;
  ValueId base;  // the pointer without its constant offsets
  i64 offset = 0;
  i64 size = kUnknownSize;
  Reach reach;

  bool has_same_start(const Place& other) const { return base == other.base && offset == other.offset; }
  bool covers(const Place& other) const {
    return base == other.base && size != kUnknownSize && offset <= other.offset &&
           other.offset + other.size <= offset + size;
  }
};

enum class Origin : u8 {
  Unknown,
  Param,
  Global,
  ReadOnly,  // a constant global or a borrowed parameter
  Result,    // the place for the function's result
  Slot,
  Fresh,  // allocated by a call
};

// It stays valid while instructions are erased, moved or copied; a newer pointer has the root of the `gep` that makes
// it, or may point anywhere.
class Aliases {
 public:
  explicit Aliases(PassContext& context);

  // None if it is not known.
  ValueId root_of(ValueId pointer) const;
  Origin origin_of(ValueId root) const {
    return root && roots_.covers(root) ? roots_[root].origin : origin_of_new(root);
  }
  // The address may be stored, passed on or turned into a number.
  bool escapes(ValueId root) const { return !root || !roots_.covers(root) || roots_[root].escapes; }
  bool is_returned(ValueId root) const { return root && roots_.covers(root) && roots_[root].is_returned; }
  // Nothing reaches the object but through this root.
  bool is_private(ValueId root) const { return origin_of(root) >= Origin::Result && !escapes(root); }

  Place place_at(ValueId pointer, i64 offset = 0, i64 size = Place::kUnknownSize) const;
  // Of a load or store.
  Place place_of(InstrId access) const;
  // What a pointer operand of another opcode gives access to.
  Place place_of_operand(InstrId id, u32 position) const;

  // Holds between any two executions, in whatever iterations.
  bool may_share_object(ValueId root, ValueId other_root) const;
  // This and the next two take a value that both places are based on to be the same in both. That holds within one
  // iteration, and across the iterations of any loop that one of the places does not vary in.
  bool may_overlap(const Place& a, const Place& b) const;
  bool may_write(InstrId id, const Place& place) const;
  // A trap reads whatever is not private.
  bool may_read(InstrId id, const Place& place) const;

  // Whether the callee may write through, or keep, the operand at `position` of a call.
  bool call_writes_through(const Instr& call, u32 position) const;
  bool call_captures(const Instr& call, u32 position) const;

 private:
  struct Root {
    ValueId root;
    Origin origin = Origin::Unknown;
    bool escapes = false;
    bool is_returned = false;
    bool is_mixed = false;  // a block parameter with arguments of several roots
  };

  Origin origin_of_new(ValueId root) const;
  Passing passing_of(const Instr& call, u32 position) const;
  void describe_params();
  bool trace(std::span<const BlockId> blocks, bool trusts_loops);
  void trace_instr(InstrId id);
  void trace_param(ValueId param, bool trusts_loops);
  bool trace_jump(BlockId block);
  bool lets_escape(const Instr& instr, u32 position) const;
  void escape(ValueId pointer);
  bool operand_may_touch(InstrId id, const Place& place, bool writes) const;

  const Module& module_;
  const Body& body_;
  const Callees& callees_;
  const BlockOrder& order_;
  SideTable<ValueId, Root> roots_;
};

// The summary of an instruction's callee, or the worst one.
const Summary& summary_of_call(const Callees& callees, const Instr& call);
// Such a parameter points at a copy that only a real call makes.
inline bool has_stack_copy(const Signature& signature) {
  return std::any_of(signature.params.begin(), signature.params.end(),
                     [](const Param& param) { return param.passing == Passing::StackCopy; });
}
inline bool is_call(Op op) { return op == Op::Call || op == Op::CallIndirect || op == Op::TailCall; }

}  // namespace nx
