// opt/vectorize/pack.cpp: does like operations on neighbours in memory, such as the fields of a point, as one vector
// operation. It starts from adjacent stores and follows their values back, to adjacent loads if it can. A bundle of
// scalars becomes a vector where the last of them stood. Each block is packed as a whole, or not at all.
// Needs: nothing. Keeps valid: the CFG. Cost: n log n in a block's stores; all searches are bounded.
// After Larsen and Amarasinghe, "Exploiting superword level parallelism with multimedia instruction sets", 2000.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "ir/eval/eval.h"
#include "ir/op_info.h"
#include "ir/target/vector_costs.h"
#include "opt/analysis/aliases.h"
#include "opt/passes.h"
#include "opt/vectorize/lane_builder.h"

namespace nx::vectorize {
namespace {

constexpr u32 kWidestPack = 32;  // in bytes
constexpr u32 kMostPackedLanes = kWidestPack / 4;
constexpr u32 kMostBundles = 64;   // in a block
constexpr u32 kFarthestMove = 64;  // in instructions

using BundleId = Id<struct BundleTag>;

struct Bundle {
  enum class Kind : u8 { Scalars, Loads, Operations, Stores };

  Kind kind = Kind::Scalars;
  u32 lanes = 0;
  TypeId lane;
  std::array<ValueId, kMostPackedLanes> values;  // the results, or what is stored
  std::array<InstrId, kMostPackedLanes> instrs;
  std::array<BundleId, 2> operands;
  InstrId last;
  InstrId lowest;  // the access with the least address
  bool is_used = false;
  ValueId vector;

  std::span<const ValueId> scalars() const { return std::span(values).first(lanes); }
  std::span<const InstrId> members() const { return std::span(instrs).first(lanes); }
  TypeId type() const { return vector_for(lane, lanes); }
};

struct Seed {
  ValueId base;
  i64 offset = 0;
  InstrId store;
  TypeId type;
};

bool can_pack(Op op) {
  const OpInfo& info = op_info(op);
  const bool is_arithmetic = info.family == Family::Integer || info.family == Family::Float;
  return is_arithmetic && is_pure(op) && info.operands[2].pattern == Pattern::None && vector_op_for(op) != Op::None;
}

// Sums and differences may be mixed, as in a product of complex numbers.
Op without_difference(Op op) { return op == Op::FSub ? Op::FAdd : op == Op::Sub ? Op::Add : op; }

class Packer {
 public:
  explicit Packer(PassContext& context)
      : context_(context),
        body_(context.body),
        target_(context.module.target_of(body_.function())),
        code_(context.builder()),
        seeds_(context.scratch),
        bundles_(context.scratch) {}

  bool pack_block(BlockId block) {
    block_ = block;
    bundles_.clear();
    if (!find_seeds()) return false;
    for (u32 first = 0; first < seeds_.size() && bundles_.size() < kMostBundles;) first += add_stores(first);
    while (give_up_shared_operations()) {
    }
    if (gain() <= 0) return false;
    for (u32 place = 0; place < bundles_.size(); ++place) {
      if (bundles_[place].kind == Bundle::Kind::Stores) write_store(bundles_[place]);
    }
    for (const Bundle& bundle : bundles_) {
      if (bundle.kind != Bundle::Kind::Stores) continue;
      for (const InstrId store : bundle.members()) body_.erase(store);
    }
    return true;
  }

 private:
  Bundle& at(BundleId id) { return bundles_[id.index]; }
  Place place_of(InstrId access) { return aliases_->place_of(access); }

  bool find_seeds() {
    seeds_.clear();
    for (const InstrId id : body_.instrs_in(block_)) {
      if (body_[id].op != Op::Store) continue;
      const TypeId type = body_.type_of(body_.operand(id, 1));
      if (!is_vector(type) && type != kPtr && size_of(type) >= 4) seeds_.push_back({.store = id, .type = type});
    }
    if (seeds_.size() < 2) return false;
    if (!aliases_) {
      aliases_.emplace(context_);
      positions_ = {context_.scratch, body_.instr_ids().size()};
    }
    u32 position = 0;
    for (const InstrId id : body_.instrs_in(block_)) positions_[id] = position++;
    for (Seed& seed : seeds_) {
      const Place place = place_of(seed.store);
      seed.base = place.base;
      seed.offset = place.offset;
    }
    std::sort(seeds_.begin(), seeds_.end(), [](const Seed& a, const Seed& b) {
      return std::tie(a.base.index, a.offset, a.store.index) < std::tie(b.base.index, b.offset, b.store.index);
    });
    return true;
  }

  // Gives how many seeds it has dealt with.
  u32 add_stores(u32 first) {
    const Seed seed = seeds_[first];
    const u32 size = size_of(seed.type);
    for (u32 lanes = std::min(vector_register_bytes(target_), kWidestPack) / size; lanes * size >= 16; lanes /= 2) {
      Bundle bundle{Bundle::Kind::Stores, 0, seed.type};
      for (; bundle.lanes < lanes && first + bundle.lanes < seeds_.size(); ++bundle.lanes) {
        const Seed& next = seeds_[first + bundle.lanes];
        if (next.base != seed.base || next.type != seed.type || next.offset != seed.offset + bundle.lanes * size) break;
        bundle.instrs[bundle.lanes] = next.store;
        bundle.values[bundle.lanes] = body_.operand(next.store, 1);
      }
      if (bundle.lanes < lanes || !can_sink(bundle)) continue;
      bundle.lowest = seed.store;
      bundle.operands[0] = bundle_of(bundle.values, lanes);
      bundles_.push_back(bundle);
      return lanes;
    }
    return 1;
  }

  void find_last(Bundle& bundle) const {
    const std::span<const InstrId> members = bundle.members();
    bundle.last = *std::max_element(members.begin(), members.end(),
                                    [&](InstrId a, InstrId b) { return positions_[a] < positions_[b]; });
  }

  // Whether each access may move down to the last.
  bool can_sink(Bundle& bundle) {
    find_last(bundle);
    for (const InstrId access : bundle.members()) {
      if (positions_[bundle.last] - positions_[access] > kFarthestMove) return false;
      const Place place = place_of(access);
      for (InstrId passed = access; passed != bundle.last;) {
        passed = body_[passed].next;
        if (aliases_->may_write(passed, place) || (body_[access].op == Op::Store && aliases_->may_read(passed, place)))
          return false;
      }
    }
    return true;
  }

  // The loads cover a vector's bytes, in any order.
  bool are_adjacent(Bundle& bundle) {
    const std::span<const InstrId> loads = bundle.members();
    bundle.lowest = *std::min_element(loads.begin(), loads.end(),
                                      [&](InstrId a, InstrId b) { return place_of(a).offset < place_of(b).offset; });
    const Place start = place_of(bundle.lowest);
    u64 covered = 0;
    for (const InstrId load : loads) {
      const Place place = place_of(load);
      const auto distance = static_cast<u64>(place.offset - start.offset);
      if (place.base != start.base || distance % size_of(bundle.lane) != 0 || distance >= size_of(bundle.type()))
        return false;
      covered |= u64{1} << distance / size_of(bundle.lane);
    }
    return covered == low_mask(bundle.lanes);
  }

  u32 likeness(ValueId a, ValueId b) {
    const Instr* first = body_.definition(a);
    const Instr* second = body_.definition(b);
    if (a == b || (body_.is_constant(a) && body_.is_constant(b))) return 2;
    if (first == nullptr || second == nullptr || first->op != second->op) return 0;
    if (first->op != Op::Load) return 1;
    const Place one = place_of(body_[a].instr);
    const Place other = place_of(body_[b].instr);
    return one.base == other.base && std::abs(one.offset - other.offset) < kWidestPack ? 2 : 1;
  }

  void add_operands(Bundle& bundle) {
    const Instr& leader = body_[bundle.instrs[0]];
    std::array<std::array<ValueId, kMostPackedLanes>, 2> sides{};
    for (u32 i = 0; i < bundle.lanes; ++i) {
      const Instr& instr = body_[bundle.instrs[i]];
      const auto fit = [&](u32 left) {
        return likeness(leader.inline_operands[0], instr.inline_operands[left]) +
               likeness(leader.inline_operands[1], instr.inline_operands[1 - left]);
      };
      const u32 left = op_info(instr.op).laws.commutative && fit(1) > fit(0) ? 1 : 0;
      for (u32 side = 0; side < instr.operand_count; ++side) sides[side][i] = instr.inline_operands[side ^ left];
    }
    for (u32 side = 0; side < leader.operand_count; ++side)
      bundle.operands[side] = bundle_of(sides[side], bundle.lanes);
  }

  // The depth is bounded, since each level adds a bundle.
  BundleId bundle_of(const std::array<ValueId, kMostPackedLanes>& values, u32 lanes) {
    for (u32 place = 0; place < bundles_.size(); ++place) {
      if (bundles_[place].kind != Bundle::Kind::Stores && bundles_[place].values == values) return BundleId(place);
    }
    Bundle bundle{Bundle::Kind::Scalars, lanes, body_.type_of(values[0]), values};
    const BundleId id(bundles_.size());
    bundles_.push_back(bundle);
    const Instr* leader = body_.definition(values[0]);
    for (u32 i = 0; i < lanes; ++i) {
      const Instr* instr = body_.definition(values[i]);
      const bool is_repeated = std::find(values.begin(), &values[i], values[i]) != &values[i];
      if (instr == nullptr || instr->block != block_ || is_repeated ||
          without_difference(instr->op) != without_difference(leader->op))
        return id;
      bundle.instrs[i] = body_[values[i]].instr;
    }
    if (leader->op == Op::Load && are_adjacent(bundle) && can_sink(bundle)) {
      bundle.kind = Bundle::Kind::Loads;
    } else if (can_pack(leader->op) && bundles_.size() < kMostBundles) {
      bundle.kind = Bundle::Kind::Operations;
      find_last(bundle);
      add_operands(bundle);
    }
    at(id) = bundle;
    return id;
  }

  void mark_used(Bundle& bundle) {
    if (std::exchange(bundle.is_used, true)) return;
    for (const BundleId operand : bundle.operands) {
      if (operand) mark_used(at(operand));
    }
  }

  // Whether the bundle's scalars are all read only by what becomes a vector.
  bool is_consumed(const Bundle& bundle) {
    u32 uses = 0;
    for (const ValueId value : bundle.scalars()) uses += body_[value].use_count;
    for (const Bundle& user : bundles_) {
      for (const BundleId operand : user.operands) {
        if (!operand || !user.is_used || at(operand).kind != bundle.kind) continue;
        const std::span<const ValueId> read = at(operand).scalars();
        for (const ValueId value : bundle.scalars())
          uses -= static_cast<u32>(std::count(read.begin(), read.end(), value));
      }
    }
    return uses == 0;
  }

  // An operation whose scalars must be computed anyway is cheaper to collect from those.
  bool give_up_shared_operations() {
    for (Bundle& bundle : bundles_) bundle.is_used = false;
    for (Bundle& bundle : bundles_) {
      if (bundle.kind == Bundle::Kind::Stores) mark_used(bundle);
    }
    for (Bundle& bundle : bundles_) {
      if (!bundle.is_used || bundle.kind != Bundle::Kind::Operations || is_consumed(bundle)) continue;
      bundle.kind = Bundle::Kind::Scalars;
      bundle.operands = {};
      return true;
    }
    return false;
  }

  u32 lane_loaded_by(const Bundle& bundle, u32 lane) {
    return static_cast<u32>(place_of(bundle.instrs[lane]).offset - place_of(bundle.lowest).offset) /
           size_of(bundle.lane);
  }
  bool is_in_order(const Bundle& bundle) {
    for (u32 i = 0; i < bundle.lanes; ++i) {
      if (lane_loaded_by(bundle, i) != i) return false;
    }
    return true;
  }
  // The opcode of the lanes that differ from the first, or else the first's.
  Op second_op(const Bundle& bundle) const {
    const Op first = body_[bundle.instrs[0]].op;
    for (const InstrId id : bundle.members()) {
      if (body_[id].op != first) return body_[id].op;
    }
    return first;
  }

  i64 cost_of_collecting(const Bundle& bundle) const {
    const std::span<const ValueId> values = bundle.scalars();
    if (std::all_of(values.begin(), values.end(), [&](ValueId x) { return body_.is_constant(x); })) return 1;
    const i64 others = bundle.lanes - std::count(values.begin(), values.end(), values[0]);
    return (1 + others) * (is_float(bundle.lane) ? 1 : 2) + (size_of(bundle.type()) > 16 ? others : 0);
  }

  i64 gain_of(const Bundle& bundle) {
    switch (bundle.kind) {
      case Bundle::Kind::Scalars: return -cost_of_collecting(bundle);
      case Bundle::Kind::Stores: return bundle.lanes - 1;
      case Bundle::Kind::Loads: return i64{is_consumed(bundle) ? bundle.lanes : 0} - (is_in_order(bundle) ? 1 : 2);
      case Bundle::Kind::Operations: break;
    }
    const Op op = body_[bundle.instrs[0]].op;
    const u32 cost = vector_cost(target_, {vector_op_for(op), bundle.type(), bundle.type()}, false);
    return i64{bundle.lanes} * scalar_cost(op, false) - (second_op(bundle) == op ? cost : 2 * cost + 1);
  }

  i64 gain() {
    i64 total = 0;
    for (const Bundle& bundle : bundles_) total += bundle.is_used ? gain_of(bundle) : 0;
    return total;
  }

  ValueId collect(const Bundle& bundle) {
    Datum constants{bundle.type()};
    for (u32 i = 0; i < bundle.lanes; ++i) set_lane(constants, i, body_[bundle.values[i]].bits);
    std::array<u8, kLargestVectorBytes> bytes{};
    store_datum(bytes.data(), constants);
    const bool starts_constant = body_.is_constant(bundle.values[0]);
    ValueId vector = starts_constant ? body_.vector_constant(bundle.type(), bytes)
                                     : code_.emit(Op::VSplat, bundle.type(), {bundle.values[0]});
    for (u32 i = 1; i < bundle.lanes; ++i) {
      const ValueId value = bundle.values[i];
      if (starts_constant ? body_.is_constant(value) : value == bundle.values[0]) continue;
      vector = code_.emit(Op::VInsert, bundle.type(), {vector, value}, i);
    }
    return vector;
  }

  // Leaves the builder before the bundle's last instruction.
  std::array<ValueId, 2> write_operands(const Bundle& bundle) {
    std::array<ValueId, 2> operands;
    for (u32 side = 0; side < 2 && bundle.operands[side]; ++side) {
      Bundle& operand = at(bundle.operands[side]);
      if (!operand.vector && operand.kind == Bundle::Kind::Loads) operand.vector = write_load(operand);
      if (!operand.vector && operand.kind == Bundle::Kind::Operations) operand.vector = write_operation(operand);
      code_.move_before(bundle.last);
      operands[side] = operand.vector ? operand.vector : collect(operand);
    }
    return operands;
  }

  ValueId write_load(const Bundle& bundle) {
    code_.move_before(bundle.last);
    const ValueId loaded = code_.load(bundle.type(), body_.operand(bundle.lowest, 0), body_[bundle.lowest].imm);
    if (is_in_order(bundle)) return loaded;
    return LaneBuilder{code_, bundle.lanes}.shuffled(bundle.type(), loaded,
                                                     [&](u32 i) { return lane_loaded_by(bundle, i); });
  }

  ValueId write_operation(const Bundle& bundle) {
    const std::array<ValueId, 2> operands = write_operands(bundle);
    const auto apply = [&](Op op) {
      return code_.emit({vector_op_for(op), bundle.type(), std::span(operands).first(operands[1] ? 2 : 1)});
    };
    const Op op = body_[bundle.instrs[0]].op;
    const ValueId first = apply(op);
    if (second_op(bundle) == op) return first;
    return LaneBuilder{code_, bundle.lanes}.shuffled(bundle.type(), first, apply(second_op(bundle)), [&](u32 i) {
      return body_[bundle.instrs[i]].op == op ? i : bundle.lanes + i;
    });
  }

  void write_store(const Bundle& bundle) {
    const ValueId stored = write_operands(bundle)[0];
    code_.store(body_.operand(bundle.lowest, 0), stored, body_[bundle.lowest].imm);
    if (context_.wants_remarks())
      context_.remark(body_[bundle.last].location, fmt::format("{} stores packed into one", bundle.lanes));
  }

  PassContext& context_;
  Body& body_;
  Target target_;
  Builder code_;
  std::optional<Aliases> aliases_;
  SideTable<InstrId, u32> positions_;
  BlockId block_;
  ArenaVector<Seed> seeds_;
  ArenaVector<Bundle> bundles_;
};

}  // namespace
}  // namespace nx::vectorize

namespace nx {

Changed pack_scalars(PassContext& context) {
  const Body& body = context.body;
  if (vector_register_bytes(context.module.target_of(body.function())) == 0) return Changed::Nothing;
  vectorize::Packer packer(context);
  Changed changed = Changed::Nothing;
  for (const BlockId block : body.block_ids()) {
    if (!body[block].is_cold && packer.pack_block(block)) changed = Changed::Instrs;
  }
  return changed;
}

}  // namespace nx
