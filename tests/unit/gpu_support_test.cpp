// The tables of every GPU language, and what the support matrix says of each operator.
// tests/tools/test_gpu_languages.py does the same for the intrinsics, from source.
#include <gmock/gmock.h>

#include "backends/gpu/provision.h"
#include "driver/shaders.h"
#include "tools/conform/device_kernels.h"
#include "tools/conform/gpu_support.h"

namespace nx::conform {
namespace {

TEST(GpuSupport, SpellingsFitTheirRows) {
  for (const GpuLanguage& language : gpu_languages())
    EXPECT_THAT(gpu::find_table_flaws(language.tables), testing::IsEmpty()) << language.target;
}

void expect_as_in_the_matrix(const GpuLanguage& language, const Instance& instance) {
  SCOPED_TRACE(std::string(language.target) + ": " + instance.text());
  Compilation compilation{Options{}};
  const std::optional<Shader> shader = build_shader(compilation, RecordKernels({&instance, 1}), language.target);
  const gpu::Provision provision = gpu::provision_of(language.tables, {instance.row->op, instance.t, instance.result});
  EXPECT_EQ(shader.has_value(), provision != gpu::Provision::Refused);
  if (!shader) {
    EXPECT_THAT(take_report(compilation), testing::HasSubstr("Fix: "));
  }
}

TEST(GpuSupport, EachOperatorCompilesOrIsRefused) {
  std::vector<OpInfo> rows;
  for (const Op op : all_ops()) {
    if (!gpu_support_of(op_info(op)).empty()) rows.push_back(op_info(op));
  }
  for (const std::vector<Instance>& batch : device_batches(rows)) {
    ASSERT_GT(batch.size(), 30U);
    for (const Instance& instance : batch) {
      for (const GpuLanguage& language : gpu_languages()) expect_as_in_the_matrix(language, instance);
    }
  }
}

}  // namespace
}  // namespace nx::conform
