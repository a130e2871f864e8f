#include "ir/module.h"

namespace nx {

Module::Module(const Target& target) : target(target) {
  types.resize(kValueTypeCount);
  for (const TypeId id : types.ids()) {
    if (type_name(id).empty() || id == kVoid) continue;
    Type& type = types[id];
    type.kind = is_vector(id) ? TypeKind::Vector : static_cast<TypeKind>(id.index);
    type.size = size_of(id);
    type.alignment = std::min(type.size, 16U);
    if (is_vector(id)) {
      type.element = lane_type(id);
      type.count = lane_count(id);
    }
  }
}

}  // namespace nx
