#include "ir/device/layouts.h"

namespace nx {

std::vector<KernelLayout> kernel_layouts(const Module& module) {
  std::vector<KernelLayout> layouts;
  for (const Kernel& kernel : module.kernels) {
    KernelLayout layout{module.name_of(kernel.function), kernel.threads, kernel.argument_bytes};
    for (const KernelParam& param : kernel.params) {
      if (param.is_slice)
        layout.slices.push_back({module.names[param.name], param.offset, param.element_size, param.is_written});
    }
    layouts.push_back(std::move(layout));
  }
  return layouts;
}

}  // namespace nx
