// frontend/lower/variables.h: builds SSA while the syntax is walked, with no search and no placeholder to patch.
//
// A variable has one current value. Paths that part must meet again at a Join, which gives its block a parameter for
// each variable whose value depends on the path. Assignments go into an undo log, once for each variable and Join, so
// the cost of a branch follows what it assigns and not how many variables are alive.
// Source: Brandis and Mössenböck, "Single-pass generation of static single-assignment form for structured languages".
#pragma once

#include <vector>

#include "frontend/lower/shapes.h"
#include "ir/builder.h"

namespace nx::front::lowering {

using VarId = Id<struct LoweringVarTag>;
using JoinId = Id<struct LoweringJoinTag>;

class Variables {
 public:
  void start_function(Builder& builder);
  // Only a GPU needs to know where paths meet, and the optimizer leaves alone the blocks of a body that says so.
  bool keeps_merges() const { return keeps_merges_; }

  // Adds one for each value, and gives the first.
  VarId declare(const Operand& values);
  ValueId operator[](VarId variable) const { return variables_[variable].value; }
  void assign(VarId variable, ValueId value);

  // Joins nest: the last that was opened is the first to be closed.
  JoinId open();
  // Ends the builder's block with a jump to an open join.
  void arrive(JoinId join);
  // The block ends in a branch whose paths meet at the join, or is the header of the loop that the join ends.
  void name_as_merge_of(JoinId join, BlockId block);
  // Gives the variables the values that they had when the innermost join was opened, for its next path.
  void rewind();
  // Goes on where the paths meet. False if none arrived.
  bool close();

 private:
  using EdgeId = Id<struct LoweringEdgeTag>;

  struct Var {
    ValueId value;
    JoinId logged_in;  // its value from before that join is in the log, or it did not exist then
    // These two are used only while a join is closed.
    EdgeId seen_on;
    u32 position = 0;
  };
  struct Logged {
    VarId variable;
    ValueId value;
    JoinId logged_in;
  };
  struct Change {
    VarId variable;
    ValueId value;
  };
  struct Edge {
    BlockId from;
    Location location;
    Range changes;
    EdgeId next;
  };
  struct Join {
    JoinId parent;
    u32 log_size = 0;
    u32 variable_count = 0;
    EdgeId first_edge;
    EdgeId last_edge;
    u32 edge_count = 0;
    u32 header_count = 0;  // in `headers_`, of the joins around it
  };
  // A variable that some path to the join has changed.
  struct Merged {
    VarId variable;
    ValueId value;  // on the first of those paths
    u32 path_count = 0;
    bool differs = false;
    u32 parameter = 0;
  };

  void find_merged(const Join& join);
  BlockId meeting_block(const Join& join, bool has_parameters);
  void connect(const Join& join, BlockId block);

  Builder* builder_ = nullptr;
  bool keeps_merges_ = false;
  JoinId current_;
  Pool<VarId, Var> variables_;
  Pool<JoinId, Join> joins_;
  Pool<EdgeId, Edge> edges_;
  std::vector<Logged> log_;
  std::vector<Change> changes_;
  std::vector<BlockId> headers_;
  std::vector<Merged> merged_;
  std::vector<ValueId> unchanged_;
  std::vector<ValueId> arguments_;
};

}  // namespace nx::front::lowering
