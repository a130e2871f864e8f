// ir/body.h: one function's values, instructions and blocks, with the edits that keep them consistent.
//
// SSA with block parameters and reducible control flow. Only `br` carries arguments, so a block with parameters is
// never the successor of `br_cond` or `switch`. The entry block is block 0 and has no predecessor.
// Use counts and predecessor lists are always exact. Adding anything may move the records of its kind and every list,
// so references and spans do not outlive a call that adds; ids do. A body is copied by assignment.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ir/records.h"

namespace nx {

inline constexpr BlockId kEntryBlock{0};

// An instruction that is yet to be made. Its operands must not point into the body.
struct InstrSpec {
  Op op = Op::None;
  TypeId type = kVoid;
  std::span<const ValueId> operands;
  i64 imm = 0;
  u32 aux = 0;
};

// A variable of the source that has a stack slot of its own, so that a debugger can show it.
struct SourceVariable {
  std::string_view name;
  TypeId type;
  ValueId slot;
  Location declared;
  Location scope_end;
  bool is_parameter = false;
};

class Body {
 public:
  // Empties it, keeping its memory, and adds the entry block.
  void reset(FuncId function);
  void reserve(u32 values, u32 instrs, u32 blocks) {
    values_.reserve(values);
    instrs_.reserve(instrs);
    blocks_.reserve(blocks);
  }
  FuncId function() const { return function_; }

  Value& operator[](ValueId id) { return values_[id]; }
  Instr& operator[](InstrId id) { return instrs_[id]; }
  BasicBlock& operator[](BlockId id) { return blocks_[id]; }
  const Value& operator[](ValueId id) const { return values_[id]; }
  const Instr& operator[](InstrId id) const { return instrs_[id]; }
  const BasicBlock& operator[](BlockId id) const { return blocks_[id]; }
  const InlineSite& operator[](InlineSiteId id) const { return inline_sites_[id]; }

  // These include what has been erased.
  IdRange<ValueId> value_ids() const { return values_.ids(); }
  IdRange<InstrId> instr_ids() const { return instrs_.ids(); }
  IdRange<BlockId> block_ids() const { return blocks_.ids(); }
  IdRange<InlineSiteId> inline_site_ids() const { return inline_sites_.ids(); }

  // Values.

  // An integer, bool, pointer or float with these bits, which need not be canonical.
  ValueId constant(TypeId type, u64 bits);
  // `bytes` must not point into the body.
  ValueId vector_constant(TypeId type, std::span<const u8> bytes);
  // A scalar constant, or a vector with it in every lane.
  ValueId repeated_constant(TypeId type, u64 lane_bits);
  ValueId address_of(GlobalId global) { return intern(ValueKind::Global, kPtr, global.index); }
  ValueId address_of(FuncId function) { return intern(ValueKind::FuncAddr, kPtr, function.index); }
  // The equal of another body's constant or address.
  ValueId import_constant(const Body& other, ValueId value);

  TypeId type_of(ValueId id) const { return values_[id].type; }
  // A constant or an address: available everywhere.
  bool is_constant(ValueId id) const {
    return values_[id].kind != ValueKind::Instr && values_[id].kind != ValueKind::Param;
  }
  std::optional<i64> integer_constant(ValueId id) const {
    if (values_[id].kind != ValueKind::ConstInt) return std::nullopt;
    return static_cast<i64>(values_[id].bits);
  }
  std::span<const u8> vector_bytes(ValueId id) const {
    return {&vector_bytes_[values_[id].bits], size_of(type_of(id))};
  }
  // Null for a constant or parameter.
  const Instr* definition(ValueId id) const { return values_[id].instr ? &instrs_[values_[id].instr] : nullptr; }
  // None for a constant.
  BlockId defining_block(ValueId id) const {
    return values_[id].instr ? instrs_[values_[id].instr].block : values_[id].block;
  }

  // Gives every use of `old` to `replacement`, in constant time: operands go on naming `old` until they are resolved.
  // A pass resolves those that it looks at, and `resolve_all` runs between passes.
  void replace(ValueId old, ValueId replacement);
  ValueId resolve(ValueId id) const {
    while (values_[id].replacement) id = values_[id].replacement;
    return id;
  }
  void resolve_operands(InstrId id) {
    for (ValueId& operand : mutable_operands(id)) {
      if (values_[operand].replacement) operand = resolve_and_shorten(operand);
    }
  }
  void resolve_all();

  // Instructions.

  // Adds it to `block`, before `before` or at the end. It has a result unless its type is void.
  InstrId insert(const InstrSpec& spec, BlockId block, InstrId before = {});
  // Gives these results to an instruction that has none.
  void add_results(InstrId id, std::span<const TypeId> types);
  // Its results must be unused, or about to be erased too. Erasing a terminator removes its block's edges.
  void erase(InstrId id);
  // Not for a terminator; see `split_block` and `merge_blocks`.
  void move(InstrId id, BlockId block, InstrId before = {});

  std::span<const ValueId> operands(const Instr& instr) const {
    if (instr.operand_count <= kInlineOperands) return {instr.inline_operands.data(), instr.operand_count};
    return value_lists_[overflow_list(instr)];
  }
  std::span<const ValueId> operands(InstrId id) const { return operands(instrs_[id]); }
  ValueId operand(InstrId id, u32 position) const { return operands(id)[position]; }
  IdRange<ValueId> results(InstrId id) const {
    return {instrs_[id].result.index, instrs_[id].result.index + instrs_[id].result_count};
  }

  void set_operand(InstrId id, u32 position, ValueId value);
  // `values` must not point into the body.
  void set_operands(InstrId id, std::span<const ValueId> values);
  void append_operand(InstrId id, ValueId value);

  InlineSiteId add_inline_site(const InlineSite& site) { return inline_sites_.add(site); }

  // Blocks.

  // Walks a block. The loop may erase or move the current instruction and insert before it, and nothing else.
  struct InstrWalk {
    struct Iterator {
      const Body* body;
      InstrId current;
      InstrId next;
      InstrId operator*() const { return current; }
      void operator++() { *this = {body, next, next ? (*body)[next].next : next}; }
      bool operator==(const Iterator& other) const { return current == other.current; }
    };
    const Body* body;
    InstrId first;
    Iterator begin() const { return {body, first, first ? (*body)[first].next : first}; }
    Iterator end() const { return {}; }
  };
  InstrWalk instrs_in(BlockId id) const { return {this, blocks_[id].first}; }

  BlockId add_block() { return blocks_.add(); }
  ValueId add_param(BlockId block, TypeId type);
  // Removes each parameter whose flag is set, and its argument in every predecessor.
  void remove_params(BlockId block, std::span<const bool> removed);
  // Erases its instructions and edges. Whatever uses its values or jumps to it must be erased too.
  void erase_block(BlockId id);
  // Moves `first` and all after it, with the edges, to a new block. The old block is left without a terminator.
  BlockId split_block(InstrId first);
  // Appends a block that has no parameters or predecessors to one that has no terminator, and erases it.
  void merge_blocks(BlockId first, BlockId second);

  InstrId terminator(BlockId id) const { return blocks_[id].last; }
  std::span<const ValueId> params(BlockId id) const { return value_lists_[blocks_[id].params]; }
  std::span<const BlockId> predecessors(BlockId id) const { return block_lists_[blocks_[id].predecessors]; }
  std::span<const BlockId> successors(BlockId id) const { return block_lists_[blocks_[id].successors]; }
  std::span<const SwitchCase> cases(BlockId id) const { return case_lists_[blocks_[id].cases]; }

  void add_edge(BlockId from, BlockId to);
  void add_case(BlockId block, SwitchCase added) { case_lists_.push(blocks_[block].cases, added); }
  // Leaves the arguments as they are.
  void redirect_edge(BlockId from, u32 position, BlockId to);

  // Only where no pass but legalisation runs, since none keeps them up to date.
  std::vector<SourceVariable> variables;

 private:
  static List overflow_list(const Instr& instr) {
    return {instr.inline_operands[0].index, instr.operand_count, instr.inline_operands[1].index};
  }
  std::span<ValueId> mutable_operands(InstrId id) {
    Instr& instr = instrs_[id];
    if (instr.operand_count <= kInlineOperands) return {instr.inline_operands.data(), instr.operand_count};
    return value_lists_[overflow_list(instr)];
  }

  ValueId intern(ValueKind kind, TypeId type, u64 bits);
  u64 constant_hash(ValueKind kind, TypeId type, u64 bits) const;
  void grow_constant_table();
  ValueId resolve_and_shorten(ValueId id);
  void store_operands(Instr& instr, std::span<const ValueId> values);
  void release_operands(InstrId id);
  void link(InstrId id, BlockId block, InstrId before);
  void unlink(InstrId id);
  void remove_edges_from(BlockId id);
  void remove_predecessor(BlockId block, BlockId predecessor);
  void move_tail(InstrId first, BlockId from, BlockId to);

  FuncId function_;
  Pool<ValueId, Value> values_;
  Pool<InstrId, Instr> instrs_;
  Pool<BlockId, BasicBlock> blocks_;
  Pool<InlineSiteId, InlineSite> inline_sites_;
  ListPool<ValueId> value_lists_;
  ListPool<BlockId> block_lists_;
  ListPool<SwitchCase> case_lists_;
  std::vector<u8> vector_bytes_;
  std::vector<ValueId> constant_table_;  // open addressing, at most half full
  u32 constant_count_ = 0;
  bool has_replacements_ = false;
};

}  // namespace nx
