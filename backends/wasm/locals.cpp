// backends/wasm/locals.cpp: gives values locals by a linear scan over the structured form. The engine allocates the
// real registers, so this is only for size: a local is used again once its value is dead, and a block parameter shares
// one with its arguments where their lives do not overlap, which removes the copy.
// Cost: n log n.
#include "backends/wasm/trees.h"

namespace nx::wasm {
namespace {

// A tree reads at an even position and writes at the odd one after it.
struct Life {
  u32 start = 0;
  u32 end = 0;
};

// Values that would like to share a local, which is kept for them until the last one is dead.
struct Web {
  ValueId leader;
  LocalId local;
  u32 end = 0;
};

struct Expiry {
  u32 end;
  LocalId local;

  bool operator<(const Expiry& other) const { return std::pair(end, local) > std::pair(other.end, other.local); }
};

class LocalAssigner {
 public:
  LocalAssigner(const Body& body, Structure structure, const Roots& roots, Code& code, Arena& arena)
      : body_(body),
        structure_(structure),
        roots_(roots),
        code_(code),
        statement_positions_(arena.uninitialized<u32>(structure.size())),
        positions_(arena, body.instr_ids().size()),
        lives_(arena, body.value_ids().size()),
        webs_(arena, body.value_ids().size()),
        locals_(arena, body.value_ids().size()),
        busy_until_(arena, body.value_ids().size()),
        defined_(arena),
        loops_(arena),
        expiries_(arena),
        free_{ArenaVector<LocalId>(arena), ArenaVector<LocalId>(arena), ArenaVector<LocalId>(arena),
              ArenaVector<LocalId>(arena), ArenaVector<LocalId>(arena)} {}

  Locals run() {
    number_definitions();
    find_ends();
    for (const Statement& statement : structure_) {
      if (statement.kind == StatementKind::Pass) join_arguments(statement.block);
    }
    for (const ValueId id : defined_) {
      Web& web = webs_[leader_of(id)];
      web.end = std::max(web.end, lives_[id].end);
    }
    for (const ValueId id : defined_) assign(id);
    return locals_;
  }

 private:
  void define(ValueId id, u32 position) {
    if (body_[id].use_count == 0 && body_[id].block != kEntryBlock) return;
    lives_[id] = {position, position};
    webs_[id].leader = id;
    defined_.push_back(id);
  }

  void number_definitions() {
    u32 position = 0;
    for (u32 at = 0; at < structure_.size(); ++at) {
      statement_positions_[at] = position += 2;
      if (structure_[at].kind != StatementKind::Code) continue;
      for (const ValueId param : body_.params(structure_[at].block)) define(param, position + 1);
      for (const InstrId id : body_.instrs_in(structure_[at].block)) {
        if (roots_[id] != id || body_[id].op == Op::Alloca) continue;
        positions_[id] = position += 2;
        for (const ValueId result : body_.results(id)) define(result, position + 1);
      }
    }
  }

  void find_ends() {
    for (u32 at = 0; at < structure_.size(); ++at) {
      const Statement& statement = structure_[at];
      if (!loops_.empty() && loops_.back().end == statement_positions_[at]) loops_.pop_back();
      if (statement.kind == StatementKind::Loop) {
        loops_.push_back({statement_positions_[at], statement_positions_[statement.link]});
      }
      if (statement.kind != StatementKind::Code) continue;
      for (const InstrId id : body_.instrs_in(statement.block)) {
        for (const ValueId operand : body_.operands(id)) use(operand, positions_[roots_[id]]);
      }
    }
  }

  // A value from before a loop is needed in every turn of it.
  void use(ValueId id, u32 position) {
    if (!webs_[id].leader) return;
    Life& life = lives_[id];
    const Life* entered =
        std::partition_point(loops_.begin(), loops_.end(), [&](Life loop) { return loop.start < life.start; });
    life.end = std::max(life.end, entered == loops_.end() ? position : entered->end);
  }

  ValueId leader_of(ValueId id) {
    while (webs_[id].leader != id) id = webs_[id].leader = webs_[webs_[id].leader].leader;
    return id;
  }

  void join_arguments(BlockId from) {
    const std::span<const ValueId> params = body_.params(body_.successors(from)[0]);
    for (u32 i = 0; i < params.size(); ++i) {
      const ValueId argument = body_.operand(body_.terminator(from), i);
      if (!webs_[argument].leader || !webs_[params[i]].leader) continue;
      const Life a = lives_[argument];
      const Life b = lives_[params[i]];
      if (a.end < b.start || b.end < a.start) webs_[leader_of(argument)].leader = leader_of(params[i]);
    }
  }

  void assign(ValueId id) {
    const Life life = lives_[id];
    Web& web = webs_[leader_of(id)];
    if (!web.local) web.local = take(id, web.end);
    locals_[id] = busy_until_[web.local] < life.start ? web.local : take(id, life.end);
    busy_until_[locals_[id]] = life.end;
  }

  LocalId take(ValueId id, u32 end) {
    while (!expiries_.empty() && expiries_[0].end < lives_[id].start) {
      std::pop_heap(expiries_.begin(), expiries_.end());
      const LocalId local = expiries_.pop_back().local;
      free_[index_of(code_.type_of(local))].push_back(local);
    }
    const ValueType type = value_type(body_.type_of(id));
    ArenaVector<LocalId>& free = free_[index_of(type)];
    const LocalId local = body_[id].block == kEntryBlock ? LocalId(body_[id].position)
                          : free.empty()                 ? code_.add_local(type)
                                                         : free.pop_back();
    expiries_.push_back({end, local});
    std::push_heap(expiries_.begin(), expiries_.end());
    return local;
  }

  const Body& body_;
  Structure structure_;
  const Roots& roots_;
  Code& code_;
  std::span<u32> statement_positions_;
  SideTable<InstrId, u32> positions_;  // of roots
  SideTable<ValueId, Life> lives_;
  SideTable<ValueId, Web> webs_;  // without a leader for a value that needs no local
  Locals locals_;
  SideTable<LocalId, u32> busy_until_;
  ArenaVector<ValueId> defined_;  // in order
  ArenaVector<Life> loops_;       // those around the current statement
  ArenaVector<Expiry> expiries_;  // a heap, the earliest on top
  std::array<ArenaVector<LocalId>, kValueTypes> free_;
};

}  // namespace

Locals assign_locals(const Body& body, Structure structure, const Roots& roots, Code& code, Arena& arena) {
  return LocalAssigner(body, structure, roots, code, arena).run();
}

}  // namespace nx::wasm
