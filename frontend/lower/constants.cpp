// frontend/lower/constants.cpp: the values of constant expressions, as IR constants or as read-only data.
#include "frontend/lower/body_lowerer.h"
#include "support/check.h"

namespace nx::front::lowering {

Operand BodyLowerer::constant_operand(ConstantId id) {
  const Constant& constant = program_.constants[id];
  const TypeId type = shapes_.value_type(constant.type);
  if (constant.kind == ConstantKind::Bits) return Operand(body().constant(type, constant.bits));
  if (!shapes_.is_split(constant.type)) return read(constant_place(id));
  if (constant.is_zero) return zero_operand(constant.type);
  if (is_vector(type)) return Operand(vector_constant(id));
  if (constant.kind == ConstantKind::Function) {
    // A kernel may hold a constant with a function pointer in it, but not use that pointer.
    return Operand(instance_->is_for_gpu ? body().constant(kPtr, 0)
                                         : body().address_of(lowered_.functions[constant.function()]));
  }
  if (constant.kind == ConstantKind::Address || constant.kind == ConstantKind::Slice) {
    Operand value(
        pointer_to({body().address_of(lowered_.constant_data[constant.target()]), static_cast<i64>(constant.bits)}));
    if (constant.kind == ConstantKind::Slice) value.push(word(constant.count));
    return value;
  }

  Operand value;
  const size_t first = arguments_.size();
  for (const ConstantId part : program_.constants.parts(id)) {
    const Operand field = constant_operand(part);
    if (constant.kind == ConstantKind::Variant) {
      arguments_.push_back({program_.constants[part].type, field});
    } else {
      for (const ValueId item : field.values()) value.push(item);
    }
  }
  if (constant.kind != ConstantKind::Variant) return value;
  return split_variant(constant.type, types_.variants(constant.type)[constant.bits], first);
}

ValueId BodyLowerer::vector_constant(ConstantId id) {
  const Constant& constant = program_.constants[id];
  const TypeId type = shapes_.value_type(constant.type);
  if (constant.kind == ConstantKind::Repeat) {
    return body().repeated_constant(type, program_.constants[constant.target()].bits);
  }
  return body().vector_constant(type, constant_image(types_, program_.constants, id).bytes);
}

Place BodyLowerer::constant_place(ConstantId id) {
  const SourceTypeId type = program_.constants[id].type;
  if (const GlobalId data = named_data(id)) return {type, {}, {body().address_of(data)}, true};
  if (shapes_.is_split(type)) return hold(type, constant_operand(id));
  const Place made = temporary(type);
  write_constant(made, id);
  return made;
}

// Another function may have given the constant data that this one does not need, and has not declared.
GlobalId BodyLowerer::named_data(ConstantId id) const {
  const GlobalId data = lowered_.constant_data[id];
  return data && global_named_by_[data] == body().function() ? data : GlobalId();
}

void BodyLowerer::write_constant(const Place& to, ConstantId id) {
  const Constant& constant = program_.constants[id];
  if (shapes_.is_split(to.type)) return write(to, constant_operand(id));
  if (constant.is_zero) return write_zero(to);
  if (const GlobalId data = named_data(id)) return write(to, Operand(body().address_of(data)));
  NX_CHECK(constant.kind == ConstantKind::Repeat);
  write_repeated(to, constant_operand(constant.target()));
}

}  // namespace nx::front::lowering
