#include "tools/conform/compare.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/conform/batch.h"

namespace nx::conform {
namespace {

constexpr size_t kMostBytesShown = 64;

std::string hexadecimal(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes.substr(0, kMostBytesShown)) text += fmt::format("{:02x}", static_cast<u8>(byte));
  return bytes.size() > kMostBytesShown ? text + "..." : text;
}

Datum datum_at(TypeId type, std::string_view record, size_t at) {
  return type == kVoid ? Datum{kVoid} : load_datum(type, reinterpret_cast<const u8*>(record.data() + at));
}

// Where the byte at this offset of the arena stands in a case's record.
size_t record_position(const Case& item, size_t record_size, u64 offset) {
  size_t position = record_size - record_bytes(0, item);
  for (const Patch& patch : item.patches) {
    if (offset - patch.offset < patch.size) return position + (offset - patch.offset);
    position += patch.size;
  }
  return position;
}

// Gives `compiled` the reference's bits wherever both have a NaN.
void align_nans(const Probe& probe, const Case& item, std::string_view reference, std::string& compiled) {
  const Instance& instance = probe.instance;
  const auto align = [&](TypeId lane, size_t first, size_t size) {
    for (size_t at = first; at < first + size; at += size_of(lane)) {
      if (lane != kBool && agree(instance.row->op, datum_at(lane, reference, at), datum_at(lane, compiled, at))) {
        compiled.replace(at, size_of(lane), reference.substr(at, size_of(lane)));
      }
    }
  };
  align(lane_type(instance.result), 0, size_of(instance.result));
  for (u32 i = 0; i < item.operands.size(); ++i) {
    if (!instance.row->operands[i].is_written || !instance.row->operands[i].holds_f32) continue;
    align(kF32, record_position(item, reference.size(), item.operands[i].words[0]),
          accessed_bytes(instance.row->op, i, instance.result, item.operands));
  }
}

std::string part_at(const Case& item, size_t record_size, size_t position) {
  size_t start = record_size - record_bytes(0, item);
  if (position < start)
    return fmt::format("byte {} of the results, which go on with widened copies and with what must survive", position);
  for (const Patch& patch : item.patches) {
    if (position < start + patch.size) return fmt::format("memory, from {:#x} on", patch.offset + position - start);
    start += patch.size;
  }
  return "";
}

}  // namespace

std::string case_text(const Probe& probe, const Case& item, std::span<const u8> noise) {
  std::string text = operands_text(item.operands);
  for (u32 i = 0; i < item.operands.size(); ++i) {
    const u64 pointer = item.operands[i].words[0];
    for (const Patch& patch : item.patches) {
      if (!probe.instance.row->operands[i].is_read || pointer - patch.offset >= patch.size) continue;
      const std::string_view bytes(reinterpret_cast<const char*>(&noise[patch.source + pointer - patch.offset]),
                                   accessed_bytes(probe.instance.row->op, i, probe.instance.result, item.operands));
      text += fmt::format("  memory {}:    {}\n", i + 1, hexadecimal(bytes));
    }
  }
  return text;
}

std::string describe_difference(const Probe& probe, const Case& item, std::string_view reference,
                                std::string_view compiled) {
  if (reference == compiled) return "";
  std::string aligned(compiled);
  align_nans(probe, item, reference, aligned);
  const size_t first = std::mismatch(reference.begin(), reference.end(), aligned.begin()).first - reference.begin();
  if (first == reference.size()) return "";
  const TypeId type = probe.instance.result == kBool ? kI8 : probe.instance.result;
  if (first < size_of(type)) {
    return fmt::format("  interpreter: {}\n  compiled:    {}\n", datum_text(datum_at(type, reference, 0)),
                       datum_text(datum_at(type, compiled, 0)));
  }
  return fmt::format("  they differ in {}\n  interpreter: {}\n  compiled:    {}\n",
                     part_at(item, reference.size(), first), hexadecimal(reference.substr(first)),
                     hexadecimal(compiled.substr(first)));
}

}  // namespace nx::conform
