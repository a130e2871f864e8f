// selftest/frontend/lower.cpp: what stays out of memory, which joins get parameters, the two calling conventions, and
// a kernel's merges and address spaces.
#include "frontend/lower/lower.h"

#include "frontend/frontend.h"
#include "ir/analysis/pointer_origins.h"
#include "ir/builder.h"
#include "ir/op_info.h"
#include "ir/verify.h"
#include "selftest/selftest.h"

using namespace nx;

namespace {

struct OneFile final : SourceProvider {
  FileContents read_file(const std::string& path) override {
    return {FileContents::Status::Read, R"(
      struct Point { x: f32, y: f32, tag: u8 }
      enum Shape { Dot(Point), Count(i64) }
      func in_registers(items: []const i64, shape: Shape) -> Option<i64> {
          var point: Point
          var untouched = items.len
          if let Dot(found) = shape { point.x = found.y }
          return Some(point.x as i64 + untouched)
      }
      func in_memory() -> i64 {
          var count = 1
          let pointer = &count
          return *pointer
      }
      func private(point: Point) -> Point { return point }
      export func public(point: Point) -> Point { return point }

      @shared var cells: [4]u32
      @kernel(4)
      func pick(left: []u32, right: []u32, flag: bool) {
          let either = if flag { left.ptr } else { right.ptr }
          let anywhere = if flag { either } else { &cells[0] }
          *either = 1
          *anywhere = 2
          cells[1] = 3
      })",
            path};
  }
  FileContents read_std(const std::string&) override { return {}; }
};

FuncId find_function(const Module& module, std::string_view name) {
  for (const FuncId id : module.functions.ids()) {
    if (module.name_of(id) == name) return id;
  }
  return {};
}

Body load(const BodyProvider& bodies, std::string_view name) {
  Body body;
  Builder builder(bodies.module(), body);
  bodies.make_loader()->load(find_function(bodies.module(), name), builder);
  Arena scratch;
  verify_body(bodies.module(), body, scratch);
  return body;
}

u32 count_memory_instrs(const Body& body) {
  u32 count = 0;
  for (const InstrId id : body.instr_ids()) count += op_info(body[id].op).family == Family::Memory ? 1 : 0;
  return count;
}

void check_host(const BodyProvider& bodies) {
  const Body in_registers = load(bodies, "in_registers");
  NX_EXPECT(count_memory_instrs(in_registers) == 0);
  size_t parameters = 0;
  for (const BlockId block : in_registers.block_ids()) {
    if (block != kEntryBlock) parameters += in_registers.params(block).size();
    NX_EXPECT(!in_registers[block].merge);
  }
  NX_EXPECT(parameters == 1);
  NX_EXPECT(count_memory_instrs(load(bodies, "in_memory")) == 3);

  const Module& module = bodies.module();
  NX_EXPECT(module.signature_of(find_function(module, "private")).results == (std::vector{kF32, kF32, kI8}));
  NX_EXPECT(module.signature_of(find_function(module, "public")).results == (std::vector{kF64, kI32}));
  NX_EXPECT(!find_function(module, "pick"));
}

void check_kernel(const BodyProvider& kernels) {
  const Kernel& kernel = kernels.module().kernels[KernelId(0)];
  NX_EXPECT(kernel.argument_bytes == 40 && kernel.params[2].offset == 32 && kernel.params[1].is_written);

  const Body body = load(kernels, "pick");
  Arena arena;
  const BlockOrder order(body, arena);
  const SideTable<ValueId, PointerOrigin> origins = find_pointer_origins(kernels.module(), body, order, arena);
  std::vector<PointerOrigin> stored;
  for (const InstrId id : body.instr_ids()) {
    if (body[id].op == Op::BrCond) NX_EXPECT(body[body[id].block].merge);
    if (body[id].op == Op::Store) stored.push_back(origins[body.operand(id, 0)]);
  }
  NX_EXPECT(stored.size() == 3);
  NX_EXPECT(!stored[0].base && stored[0].space == AddressSpace::Global);
  NX_EXPECT(stored[1].space == AddressSpace::Generic);
  NX_EXPECT(stored[2].base && stored[2].space == AddressSpace::Shared);
}

}  // namespace

int main() {
  OneFile provider;
  SourceMap sources;
  Diagnostics diagnostics;
  const std::unique_ptr<front::Program> program =
      check_program({.path = "test.nx", .with_runtime = false}, provider, sources, diagnostics);
  if (!program) fmt::print(stderr, "{}", render_diagnostics(diagnostics, sources));
  NX_EXPECT(program != nullptr);
  check_host(*lower_program(*program, sources));
  check_kernel(*lower_kernels(*program, sources));
}
