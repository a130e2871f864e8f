#include "frontend/check/constants.h"

#include <algorithm>

#include "ir/types.h"

namespace nx::front {
namespace {

struct ImageWriter {
  const SourceTypes& types;
  const Constants& constants;
  ConstantImage image;

  void write_bits(u32 offset, u64 bits, u32 size) {
    for (u32 byte = 0; byte < size; ++byte) image.bytes[offset + byte] = static_cast<u8>(bits >> (8 * byte));
  }

  void write_fields(u32 offset, std::span<const Field> fields, std::span<const ConstantId> parts) {
    for (size_t at = 0; at < parts.size(); ++at) write(offset + fields[at].offset, parts[at]);
  }

  void write(u32 offset, ConstantId id) {
    const Constant& constant = constants[id];
    const SourceType& type = types[constant.type];
    if (constant.is_zero || type.size == 0) return;
    switch (constant.kind) {
      case ConstantKind::Zero: return;
      case ConstantKind::Bits: return write_bits(offset, constant.bits, type.size);
      case ConstantKind::Function: return image.pointers.push_back({.offset = offset, .function = constant.function()});
      case ConstantKind::Slice: write_bits(offset + kSliceLenOffset, constant.count, 8); [[fallthrough]];
      case ConstantKind::Address:
        return image.pointers.push_back({offset, {}, constant.target(), static_cast<u32>(constant.bits)});
      case ConstantKind::Text: std::ranges::copy(constants.text(id), image.bytes.begin() + offset); return;
      case ConstantKind::Variant: {
        const Variant& variant = types.variants(constant.type)[constant.bits];
        write_bits(offset, variant.number, types[type.element].size);
        return write_fields(offset, types.payload(variant), constants.parts(id));
      }
      case ConstantKind::Parts:
      case ConstantKind::Repeat: break;
    }
    if (type.kind == SourceTypeKind::Struct)
      return write_fields(offset, types.fields(constant.type), constants.parts(id));
    const u32 stride = types[type.element].size;
    if (constant.kind == ConstantKind::Repeat) return write_repeated(offset, constant.target(), stride, type.size);
    for (u32 at = 0; at < type.count; ++at) write(offset + at * stride, constants.parts(id)[at]);
  }

  void write_repeated(u32 offset, ConstantId element, u32 stride, u32 size) {
    const size_t pointer_count = image.pointers.size();
    write(offset, element);
    if (image.pointers.size() > pointer_count) {
      for (u32 done = stride; done < size; done += stride) write(offset + done, element);
      return;
    }
    u8* const start = &image.bytes[offset];
    for (u32 done = stride; done < size; done *= 2) std::copy_n(start, std::min(done, size - done), start + done);
  }
};

}  // namespace

ConstantImage constant_image(const SourceTypes& types, const Constants& constants, ConstantId constant) {
  ImageWriter writer{types, constants, {std::vector<u8>(types[constants[constant].type].size), {}}};
  writer.write(0, constant);
  return std::move(writer.image);
}

}  // namespace nx::front
