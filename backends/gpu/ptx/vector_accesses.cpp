// backends/gpu/ptx/vector_accesses.cpp: gathers accesses by the aligned window that they fall in, for as long as
// nothing between them may touch their bytes. Needs: naturally aligned accesses. Cost: linear, as few groups are open
// at once.
#include "backends/gpu/ptx/vector_accesses.h"

#include <bit>
#include <deque>

#include "backends/gpu/lower/lowering.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

constexpr size_t kMostOpenGroups = 64;

// A bit for each byte of a window.
using ByteMask = u32;
constexpr ByteMask kAllBytes = ~ByteMask{0};

// The part of an address that is not constant: `pointer + index * scale`.
struct Anchor {
  ValueId pointer;
  ValueId index;
  u32 scale = 0;
  Op extension = Op::None;  // of the index

  bool operator==(const Anchor&) const = default;
};

struct Access {
  InstrId instr;
  ValueId region;  // none if it may be any
  Anchor anchor;
  i64 window = 0;  // the offset from the anchor of the aligned bytes that hold it
  u32 offset = 0;  // within those
  u32 bytes = 0;

  ByteMask mask() const { return static_cast<ByteMask>(low_mask(bytes)) << offset; }
};

struct Group {
  std::vector<Access> members;
  bool is_store = false;
  ByteMask used = 0;
  ByteMask barred = 0;  // what a further member must not touch
};

// The bytes of the group's window that `other`, which touches `mask` of its own, may touch.
ByteMask shared_bytes(const Group& group, const Access& other, ByteMask mask) {
  const Access& first = group.members[0];
  if (other.region && other.region != first.region) return 0;
  if (other.anchor != first.anchor) return kAllBytes;
  return other.window == first.window ? mask : 0;
}

class Gatherer {
 public:
  Gatherer(const PreparedKernel& kernel, const SideTable<ValueId, PointerOrigin>& origins,
           const SideTable<ValueId, u32>& alignments)
      : body_(kernel.body), origins_(origins), alignments_(alignments) {}

  std::vector<VectorAccess> gather(const BlockOrder& order) {
    for (const BlockId block : order.blocks()) {
      for (const InstrId id : body_.instrs_in(block)) {
        const Op op = body_[id].op;
        if (op == Op::Load || op == Op::Store) {
          add(describe(id), op == Op::Store);
        } else if (is_terminator(op) || (op != Op::Check && (op_info(op).effects & ~effects::kPartial) != 0)) {
          while (!open_.empty()) close_oldest();
        }
      }
    }
    return std::move(found_);
  }

 private:
  // The folder leaves a constant inside a narrow index, which might wrap. It cannot if it only fills low zero bits.
  i64 take_constant(ValueId& index) const {
    const Instr* sum = body_.definition(index);
    if (sum == nullptr || (sum->op != Op::Add && sum->op != Op::Or)) return 0;
    const i64 addend = body_.integer_constant(sum->inline_operands[1]).value_or(-1);
    if (addend < 0 || addend >= alignments_[sum->inline_operands[0]]) return 0;
    index = sum->inline_operands[0];
    return addend;
  }

  Access describe(InstrId id) const {
    const Instr& instr = body_[id];
    const ValueId pointer = body_.operand(id, 0);
    Anchor anchor{pointer};
    i64 offset = instr.imm;
    if (const Instr* gep = body_.definition(pointer); gep != nullptr && gep->op == Op::Gep && gep->operand_count == 2) {
      anchor = {gep->inline_operands[0], gep->inline_operands[1], gep->aux};
      const Instr* wider = body_.definition(anchor.index);
      if (wider != nullptr && (wider->op == Op::Zext || wider->op == Op::Sext))
        anchor = {anchor.pointer, wider->inline_operands[0], anchor.scale, wider->op};
      offset += gep->imm + take_constant(anchor.index) * anchor.scale;
    }
    const i64 step = anchor.index ? i64{alignments_[anchor.index]} * anchor.scale : 0;
    const i64 alignment = alignment_of(alignments_[anchor.pointer] | step);
    const auto within = static_cast<u32>(offset & (alignment - 1));
    const u32 bytes = size_of(row_type(body_, instr));
    // One that sticks out of its window is a neighbour of nothing.
    if (within + bytes > alignment) return {id, origins_[pointer].base, {}, 0, 0, bytes};
    return {id, origins_[pointer].base, anchor, offset - within, within, bytes};
  }

  void add(const Access& access, bool is_store) {
    const auto fits = [&](const Group& group) {
      const Access& first = group.members[0];
      const ByteMask taken = group.barred | (is_store ? group.used : 0);
      return group.is_store == is_store && first.anchor == access.anchor && first.window == access.window &&
             (taken & access.mask()) == 0;
    };
    const auto joined = std::ranges::find_if(open_, fits);
    // Earlier stores of the group move down to this one.
    const ByteMask touched = access.mask() | (is_store && joined != open_.end() ? joined->used : 0);
    for (auto group = open_.begin(); group != open_.end(); ++group) {
      const ByteMask shared = group == joined ? 0 : shared_bytes(*group, access, touched);
      if (group->is_store && (shared & group->used) != 0) group->barred = kAllBytes;
      if (!group->is_store && is_store) group->barred |= shared;
    }
    if (joined != open_.end()) {
      joined->members.push_back(access);
      joined->used |= access.mask();
    } else if (access.region && access.anchor.pointer && access.region != body_.params(kEntryBlock)[0]) {
      if (open_.size() == kMostOpenGroups) close_oldest();
      open_.push_back({{access}, is_store, access.mask()});
    }
  }

  void close_oldest() {
    cut(open_.front(), 0, kMostAlignment);
    open_.pop_front();
  }

  // A store must fill its bytes, and a load is worth its while if it needs most of them.
  void cut(const Group& group, u32 start, u32 bytes) {
    VectorAccess vector{.bytes = bytes};
    for (const Access& member : group.members) {
      if (member.offset < start || member.offset + member.bytes > start + bytes) continue;
      vector.parts.push_back({member.instr, member.offset - start});
    }
    if (vector.parts.size() < 2 || bytes == 1) return;
    const auto used = static_cast<u32>(std::popcount(group.used >> start & low_mask(bytes)));
    if (group.is_store ? used < bytes : 2 * used <= bytes) {
      cut(group, start, bytes / 2);
      return cut(group, start + bytes / 2, bytes / 2);
    }
    const VectorAccess::Part leader = group.is_store ? vector.parts.back() : vector.parts.front();
    vector.leader = leader.instr;
    vector.offset = body_[leader.instr].imm - leader.offset;
    found_.push_back(std::move(vector));
  }

  const Body& body_;
  const SideTable<ValueId, PointerOrigin>& origins_;
  const SideTable<ValueId, u32>& alignments_;
  std::deque<Group> open_;
  std::vector<VectorAccess> found_;
};

}  // namespace

VectorAccesses::VectorAccesses(const Module& module, const PreparedKernel& kernel, const BlockOrder& order,
                               const SideTable<ValueId, PointerOrigin>& origins, u32 alignment)
    : numbers_(kernel.body.instr_ids().size()) {
  Arena arena;
  const SideTable<ValueId, u32> alignments = find_alignments(module, kernel.body, order, arena, alignment);
  accesses_ = Gatherer(kernel, origins, alignments).gather(order);
  for (u32 i = 0; i < accesses_.size(); ++i) {
    for (const VectorAccess::Part& part : accesses_[i].parts) numbers_[part.instr.index] = i + 1;
    const AddressSpace space = origins[kernel.body.operand(accesses_[i].leader, 0)].space;
    needs_aligned_slices_ |= accesses_[i].bytes > kRegionAlignment && space == AddressSpace::Global;
  }
}

}  // namespace nx::gpu
