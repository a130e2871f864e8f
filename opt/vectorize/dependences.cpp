// opt/vectorize/dependences.cpp: whether a loop's accesses may be made for several turns at once.
//
// A vector loop makes one access for all its lanes before the next. That is wrong only where an access touches what one
// that stands before it touches in a later turn, less than a vector's lanes away.
#include <algorithm>
#include <bit>

#include "opt/vectorize/plan.h"

namespace nx::vectorize {
namespace {

constexpr u32 kMostOverlapTests = 16;
// A load that straddles two stores waits until they have left the processor; this many vectors later they have.
constexpr i64 kVectorsInFlight = 4;

bool are_in_two_objects(Plan& plan, const Access& a, const Access& b) {
  const Aliases& aliases = *plan.aliases;
  return !aliases.may_share_object(aliases.root_of(a.pointer), aliases.root_of(b.pointer));
}

// For two accesses that move together, a known distance apart. It may lower the number of lanes.
bool allows_distance(Plan& plan, const Access& earlier, const Access& later) {
  const auto apart = static_cast<i64>(later.address.constant - earlier.address.constant);
  const i64 ahead = earlier.step < 0 ? static_cast<i64>(-static_cast<u64>(apart)) : apart;
  const i64 size = earlier.size;
  if (ahead > 0 && ahead < plan.lanes * size) plan.lanes = std::bit_floor(static_cast<u32>(ahead / size));
  if (plan.lanes < kFewestLanes) return plan.refuse("an iteration depends on memory that a recent one touches");
  const bool reads_earlier_turn = ahead > 0 ? !earlier.is_store : ahead < 0 && !later.is_store;
  const i64 bytes = plan.lanes * size;
  if (reads_earlier_turn && ahead % bytes != 0 && ahead / bytes > -kVectorsInFlight &&
      ahead / bytes < kVectorsInFlight) {
    return plan.refuse("its loads would wait for its stores");
  }
  return true;
}

bool add_overlap(Plan& plan, Overlap added) {
  const bool is_known = std::any_of(plan.overlaps.begin(), plan.overlaps.end(), [&](Overlap known) {
    return plan.accesses[known.earlier].is_same_place(plan.accesses[added.earlier]) &&
           plan.accesses[known.later].is_same_place(plan.accesses[added.later]);
  });
  if (!is_known) plan.overlaps.push_back(added);
  return plan.overlaps.size() <= kMostOverlapTests || plan.refuse("too many of its pointers may overlap");
}

bool check_pair(Plan& plan, Overlap pair) {
  const Access& earlier = plan.accesses[pair.earlier];
  const Access& later = plan.accesses[pair.later];
  if (earlier.is_deferred || later.is_deferred) return true;
  if ((!earlier.is_store && !later.is_store) || are_in_two_objects(plan, earlier, later)) return true;
  if (earlier.address.terms == later.address.terms && earlier.step == later.step && earlier.size == later.size) {
    return allows_distance(plan, earlier, later);
  }
  return add_overlap(plan, pair);
}

// Lanes that the program would have skipped must not fault, and must not be written.
bool check_access(Plan& plan, const Access& access) {
  if (access.step != 0 && access.step != access.size && access.step != -i64{access.size}) {
    return plan.refuse("it does not access consecutive elements");
  }
  if (access.is_certain || access.is_deferred) return true;
  if (access.is_store) return plan.refuse("a store is conditional");
  const auto covers = [&](const Access& other) { return other.is_certain && access.is_same_place(other); };
  return std::any_of(plan.accesses.begin(), plan.accesses.end(), covers) || plan.refuse("a load is conditional");
}

}  // namespace

bool check_dependences(Plan& plan) {
  for (u32 later = 0; later < plan.accesses.size(); ++later) {
    if (!check_access(plan, plan.accesses[later])) return false;
    for (u32 earlier = 0; earlier < later; ++earlier) {
      if (!check_pair(plan, {earlier, later})) return false;
    }
  }
  return true;
}

}  // namespace nx::vectorize
