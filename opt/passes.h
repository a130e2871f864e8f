// opt/passes.h: every pass. The file that defines one says what it does.
#pragma once

#include "opt/pass.h"

namespace nx {

Changed join_edges(PassContext& context);
Changed clean_blocks(PassContext& context);
Changed erase_unreachable_blocks(PassContext& context);
Changed erase_dead_code(PassContext& context);
Changed simplify(PassContext& context);
Changed propagate_constants(PassContext& context);
Changed thread_jumps(PassContext& context);
Changed inline_calls(PassContext& context);
Changed inline_recursion(PassContext& context);
Changed loop_tail_recursion(PassContext& context);
Changed use_ranges(PassContext& context);
Changed convert_ifs(PassContext& context);
Changed pair_divisions(PassContext& context);
Changed sink_instrs(PassContext& context);
Changed remark_on_checks(PassContext& context);
Changed summarize(PassContext& context);
Changed move_simd_to_registers(PassContext& context);

// In memory/.
Changed promote_slots(PassContext& context);
Changed forward_loads(PassContext& context);
Changed combine_loads(PassContext& context);
Changed erase_dead_stores(PassContext& context);

// In vectorize/.
Changed vectorize_loops(PassContext& context);
Changed pack_scalars(PassContext& context);

// In loops/.
Changed rotate_loops(PassContext& context);
Changed hoist_invariants(PassContext& context);
Changed unroll_loops(PassContext& context);
Changed unroll_nests(PassContext& context);
Changed repeat_loops(PassContext& context);
Changed carry_loads(PassContext& context);
Changed step_counters(PassContext& context);
Changed replace_idioms(PassContext& context);
Changed version_loops(PassContext& context);
Changed widen_counters(PassContext& context);
Changed reassociate(PassContext& context);
Changed reduce_strength(PassContext& context);

// In saturate/.
Changed saturate(PassContext& context);

}  // namespace nx
