"""The shape of the PTX, on which its speed and the assembler's care for it depend. No GPU is needed."""
import re

from common import ROOT, ToolTest


class Shapes(ToolTest):
    def ptx(self, body, parameters="x: []const u32, y: []u32"):
        source = f"@kernel(64)\nfunc k({parameters}) {{\nlet t = __gpu_thread_id_x()\n{body}\n}}\n"
        self.nxc("build", "--target", "ptx", "--verify", self.write("k.nx", source), "-o", "k.ptx")
        return self.read("k.ptx").split(".entry")[1]

    def accesses(self, ptx):
        return re.findall(r"\b(?:ld|st)\.(?:global|shared|local)\S*", ptx)

    def test_neighbours_move_together_if_the_slices_are_aligned(self):
        ptx = self.ptx("for i in 0..4 { y[4 * t + i as u32] += x[4 * t + i as u32] }")
        aligned, unaligned = map(self.accesses, ptx.split("$unaligned0:"))
        self.assertCountEqual(aligned, ["ld.global.nc.v4.u32", "ld.global.v4.u32", "st.global.v4.u32"])
        self.assertCountEqual(unaligned, 2 * ["ld.global.nc.v2.u32", "ld.global.v2.u32", "st.global.v2.u32"])

    def test_neighbours_of_unknown_alignment_do_not(self):
        ptx = self.ptx("y[t] = x[t as i64] + x[t as i64 + 1]")
        self.assertCountEqual(self.accesses(ptx), ["ld.global.nc.u32", "ld.global.nc.u32", "st.global.u32"])
        self.assertNotIn("$unaligned", ptx)

    def test_a_load_stays_after_a_store_that_may_change_it(self):
        ptx = self.ptx("let a = y[2 * t]\ny[x[t]] = 1\ny[t + 200] = a + y[2 * t + 1]")
        of_y = [name for name in self.accesses(ptx) if ".nc" not in name]
        self.assertEqual(of_y, 2 * ["ld.global.u32", "st.global.u32"])

    def test_loads_start_before_the_stores_that_wait_for_them(self):
        ptx = self.ptx("y[t] = x[t]\ny[t + 64] = x[t + 99]")
        self.assertEqual(self.accesses(ptx), 2 * ["ld.global.nc.u32"] + 2 * ["st.global.u32"])

    def test_each_check_leaves_by_its_own_way(self):
        exits = re.findall(r"bra (\$trap\d*)", self.ptx("y[t] = x[x[t]]"))
        self.assertEqual((len(exits), len(set(exits))), (3, 3))

    def test_the_lanes_after_a_loop_are_found_by_a_vote(self):
        ptx = self.ptx("for i in 0..x[t] { if y[i] == t { break } }\ny[t] = __gpu_lane_mask() as u32")
        self.assertEqual(ptx.count("activemask"), 1)
        self.assertLess(ptx.index("activemask"), ptx.index("bra "))
        self.assertIn("vote.sync.ballot", ptx)
        self.assertNotIn(".local", ptx)
        self.assertNotIn("vote", self.ptx("for i in 0..x[t] { if y[i] == t { break } }"))

    def test_a_thread_id_needs_no_check_against_the_block(self):
        self.assertNotIn("$trap", self.ptx("y.ptr[0] = table[t]", "table: [64]u32, y: []u32"))
        self.assertIn("$trap", self.ptx("y.ptr[0] = table[t]", "table: [63]u32, y: []u32"))

    def test_a_loop_that_ends_at_equality_is_not_for_the_assembler_to_unroll(self):
        loop = "var p = x.ptr\nwhile p %s x.ptr + x.len { y[t] += *p; p += 1 }"
        self.assertIn("nounroll", self.ptx(loop % "!="))
        self.assertNotIn("nounroll", self.ptx(loop % "<"))

    def test_the_tuned_kernels_keep_their_arrays_in_registers(self):
        self.nxc("build", "--target", "ptx", ROOT / "bench/gpu/cuda/kernels.nx", "-o", "k.ptx")
        self.assertIn(".entry std_matmul", self.read("k.ptx"))
        self.assertNotIn(".local", self.read("k.ptx"))
