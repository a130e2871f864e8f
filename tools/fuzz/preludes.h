// tools/fuzz/preludes.h: the written parts of generated programs.
#pragma once

#include <string_view>

namespace nx::fuzz {

// What generated programs call, apart from `show` and `report_kernel_trap`.
inline constexpr std::string_view kPrelude = R"(struct Pair<A, B> { f0: A, f1: B }
func same<T>(x: T) -> T { return x }
func swap<T>(a: *T, b: *T) { let old = *a; *a = *b; *b = old }
func spare<T>() -> *T { return new<T>() }
func show_float(x: f64) { show(if x != x { 1 } else { bitcast<u64>(x) }) }
@noinline func show_all<S>(items: S) { for i in 0..items.len { show(items[i] as u64) } }
@noinline func show_floats<S>(items: S) { for i in 0..items.len { show_float(items[i] as f64) } }
@noinline func extremes<T>() -> [9]T {
  let top = 1 as T << sizeof<T>() * 8 - 1
  return [0, 1, 2, 5, ~0, ~1, top, top + 1, top - 1]
}
@noinline func noise<S, T>(seed: u64) -> S {
  var items: S
  for i in 0..items.len { items[i] = (((seed + i as u64) * 0x9E37_79B9_7F4A_7C15) as i64 >> seed % 8 * 8) as T }
  return items
}
)";

// `after_trap` takes the place of the runtime's `trap`. It goes on with the next program, and so never returns.
inline constexpr std::string_view kBatchDriver = R"(import "std/os.nx"
var checksum: u64
var next: i64
var handler: func(u64)
@noinline func show(x: u64) { __volatile_store(&checksum, rotl(__volatile_load(&checksum), 7) * 31 + x + 1) }
@noinline func report(site: u64) {
  println("{:x} {:x}", __volatile_load(&checksum), site)
  __volatile_store(&checksum, 0)
}
@noinline func after_trap(site: u64) {
  report(site)
  main()
}
func report_kernel_trap(site: u64) { after_trap(site) }
@noinline func main() {
  handler = after_trap
  while __volatile_load(&next) < PROGRAMS.len {
    let program = PROGRAMS[__volatile_load(&next)]
    __volatile_store(&next, __volatile_load(&next) + 1)
    program()
    report(0)
  }
  exit(0)
}
)";

// The same for one program, which prints each thing that it shows.
inline constexpr std::string_view kStandaloneDriver = R"(@noinline func show(x: u64) { println("{:x}", x) }
func report_kernel_trap(site: u64) { println("trap {:x}", site) }
)";

// `keep` is a thread's `show`. A quad is four neighbouring lanes, which are in one subgroup on every device.
inline constexpr std::string_view kKernelPrelude = R"(@shared var sums: [64]u32
@shared var tallies: [8]u32
@shared var notice: i64
func thread() -> i64 {
  let row = __gpu_thread_id_z() * __gpu_num_threads_y() + __gpu_thread_id_y()
  return (row * __gpu_num_threads_x() + __gpu_thread_id_x()) as i64
}
func block() -> i64 { return (__gpu_block_id_y() * __gpu_num_blocks_x() + __gpu_block_id_x()) as i64 }
func keep(x: u64) { sums[thread()] = rotl(sums[thread()], 7) * 31 + x as u32 + (x >> 32) as u32 * 5 + 1 }
func keep_all<S>(items: S) { for i in 0..items.len { keep(items[i] as u64) } }
func keep_tallies() { __workgroup_barrier(); keep(tallies[thread() & 7] as u64); __workgroup_barrier() }
func agreed(x: i64) -> i64 {
  if thread() == 0 { notice = x }
  __workgroup_barrier()
  defer __workgroup_barrier()
  return notice
}
func quad_start() -> u32 { return __gpu_lane_id() & ~3 }
func quad_bits(mask: u64) -> u64 { return mask >> quad_start() & 15 }
func quad_up<T>(x: T, n: u32) -> T {
  let below = __subgroup_shuffle_up(x, n)
  return if __gpu_lane_id() & 3 >= n { below } else { x }
}
func quad_down<T>(x: T, n: u32) -> T {
  let above = __subgroup_shuffle_down(x, n)
  return if (__gpu_lane_id() & 3) + n < 4 { above } else { x }
}
func shuffle_in_quad<T>(x: T, lane: u32) -> T { return __gpu_shuffle_idx(__gpu_lane_mask(), lane, x, 4) }
func active_ballot(c: bool) -> u64 { return quad_bits(__gpu_ballot(__gpu_lane_mask(), c)) }
func active_match<T>(x: T) -> u64 { return quad_bits(__gpu_match_any(__gpu_lane_mask(), x)) }
func whole_ballot(c: bool) -> u64 {
  let votes = __subgroup_ballot(c)
  let agree = (__subgroup_any(c) == (votes != 0)) & (__subgroup_all(c) == (votes == __gpu_lane_mask()))
  return quad_bits(votes) * 2 + agree as u64
}
func add_by_subgroup<T>(total: *u32, x: T) {
  let sum = __subgroup_add(x as u32)
  if __gpu_lane_id() == 0 { _ = __atomic_add(total, sum) }
}
func assorted(seed: u64) -> [64]u64 {
  var bits = noise<[64]u64, u64>(seed * 8)
  for i, x in bits { bits[i] = (x as i64 >> (x >> 20) % 9 * 7) as u64 }
  return bits
}
)";

}  // namespace nx::fuzz
