// ir/device/subgroups.cpp: the semantics of the operations in which the lanes of a subgroup take part together.
#include <bit>

#include "ir/device/grid_runner.h"
#include "ir/device/reference_device.h"
#include "ir/eval/eval.h"
#include "ir/op_info.h"
#include "support/check.h"

namespace nx::device {
namespace {

// One operation, as its active lanes see it.
struct Meeting {
  std::span<DeviceThread> lanes;
  u64 active = 0;
  Op op = Op::None;

  // The lanes that the operation needs. A block's last subgroup may lack some.
  u64 participants(u32 own) const {
    if (op == Op::GpuLaneMask) return active;
    const u64 existing = low_mask(static_cast<u32>(lanes.size()));
    return op_info(op).operands[0].pattern == Pattern::U64 ? lanes[own].operand(0) & existing : existing;
  }
  // Those of `mask` whose operand at `position` equals `wanted`.
  u64 having(u64 mask, u32 position, u64 wanted) const {
    u64 found = 0;
    for (u32 lane = 0; lane < lanes.size(); ++lane) {
      if ((mask >> lane & 1) != 0 && lanes[lane].operand(position) == wanted) found |= u64{1} << lane;
    }
    return found;
  }
  u64 shuffled(u32 own, u64 source, u32 position) const {
    const bool takes_part = source < lanes.size() && (participants(own) >> source & 1) != 0;
    return lanes[takes_part ? source : own].operand(position);
  }
};

u64 sum_of(std::span<DeviceThread> lanes) {
  const TypeId type = lanes[0].instr().type;
  u64 sum = lanes[0].operand(0);
  for (DeviceThread& lane : lanes.subspan(1)) {
    sum = evaluate_scalar(is_float(type) ? Op::FAdd : Op::Add, type, type, sum, lane.operand(0));
  }
  return sum;
}

u64 result_for(const Meeting& meeting, u32 own) {
  DeviceThread& lane = meeting.lanes[own];
  const u64 mask = meeting.participants(own);
  const auto count = [&lane](u32 position) { return zero_extend(lane.operand(position), 32); };
  switch (meeting.op) {
    case Op::GpuLaneMask: return mask;
    case Op::GpuSyncLane: return 0;
    case Op::GpuBallot: return meeting.having(mask, 1, 1);
    case Op::GpuReadFirstLane: return meeting.shuffled(own, static_cast<u64>(std::countr_zero(mask)), 1);
    case Op::GpuShuffleIdx:
      return meeting.shuffled(own, count(3) == 0 ? own : (own & ~(count(3) - 1)) + count(1) % count(3), 2);
    case Op::GpuMatchAny: return meeting.having(mask, 1, lane.operand(1));
    case Op::GpuMatchAll: return meeting.having(mask, 1, lane.operand(1)) == mask ? lane.operand(0) : 0;
    case Op::SubgroupAdd: return sum_of(meeting.lanes);
    case Op::SubgroupBallot: return meeting.having(mask, 0, 1);
    case Op::SubgroupAll: return meeting.having(mask, 0, 1) == mask ? 1 : 0;
    case Op::SubgroupAny: return meeting.having(mask, 0, 1) != 0 ? 1 : 0;
    case Op::SubgroupShuffle: return meeting.shuffled(own, count(1), 0);
    case Op::SubgroupShuffleUp: return meeting.shuffled(own, own - count(1), 0);
    case Op::SubgroupShuffleDown: return meeting.shuffled(own, own + count(1), 0);
    case Op::SubgroupShuffleXor: return meeting.shuffled(own, own ^ count(1), 0);
    default: internal_error("`{}` is no subgroup operation", op_info(meeting.op).mnemonic);
  }
}

}  // namespace

void GridRunner::run_together(std::span<DeviceThread> lanes, u64 active) {
  const Meeting meeting{lanes, active, lanes[static_cast<size_t>(std::countr_zero(active))].instr().op};
  std::array<u64, kMostLanes> results{};
  u64 ordered = 0;
  for (u32 own = 0; own < lanes.size(); ++own) {
    if ((active >> own & 1) == 0) continue;
    const u64 mask = meeting.participants(own);
    if (const u64 missing = mask & ~active) {
      return fail_missing(lanes[own], lanes[static_cast<size_t>(std::countr_zero(missing))]);
    }
    results[own] = result_for(meeting, own);
    if (meeting.op == Op::GpuSyncLane && mask != ordered) races_.order_lanes(lanes[0].index, ordered = mask);
  }
  for (u32 own = 0; own < lanes.size(); ++own) {
    if ((active >> own & 1) == 0) continue;
    lanes[own].finish(results[own]);
    lanes[own].state = ThreadState::Running;
  }
}

}  // namespace nx::device
