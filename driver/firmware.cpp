#include "driver/firmware.h"

#include <elf.h>

#include <charconv>
#include <cstring>

#include "backends/common/image.h"
#include "driver/messages.h"

namespace nx {
namespace {

constexpr u64 kLeastStack = 2 * kPageSize;
constexpr u64 kAddressLimit = u64{1} << 56;
// Code reaches 2 GiB, and the image holds every byte up to a section.
constexpr u64 kFarthestSection = u64{1} << 30;

// Decimal or 0x, with K, M or G for powers of 1024.
std::optional<u64> parse_amount(std::string_view text) {
  const size_t unit = text.empty() ? std::string_view::npos : std::string_view("KMG").find(text.back());
  const size_t shift = unit == std::string_view::npos ? 0 : 10 * (unit + 1);
  const bool is_hex = text.starts_with("0x");
  const char* end = text.data() + text.size() - (shift != 0 ? 1 : 0);
  u64 value = 0;
  const auto [stop, error] = std::from_chars(text.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
  if (error != std::errc() || stop != end || value >= kAddressLimit >> shift) return std::nullopt;
  return value << shift;
}

std::string apply_pages(u64& amount, std::string_view option, const std::string& text) {
  if (text.empty()) return "";
  amount = parse_amount(text).value_or(1);
  if (amount % kPageSize == 0) return "";
  return fmt::format("{} takes a multiple of {}, such as 0x80200000 or 64K, not `{}`", option, kPageSize, text);
}

std::string add_section_start(Board& board, const std::string& text) {
  const size_t equals = text.find('=');
  const u64 address =
      equals == std::string::npos ? 1 : parse_amount(std::string_view(text).substr(equals + 1)).value_or(1);
  if (address % 4 != 0) return fmt::format("--section-start takes a name, `=` and a multiple of 4, not `{}`", text);
  if (address - board.load_address >= std::min(board.memory_size, kFarthestSection)) {
    return fmt::format("`{}` lies outside the board's memory, or beyond its first GiB", text);
  }
  board.section_starts.push_back({text.substr(0, equals), address});
  return "";
}

bool check_section_start(const Object& object, const Board& board, const SectionStart& start,
                         Diagnostics& diagnostics) {
  const auto section = std::ranges::find(object.code_sections, start.name, &CodeSection::name);
  if (section == object.code_sections.end()) {
    diagnostics.error({}, messages::kNoSuchSection, start.name)
        .with_fix("`export` keeps a function that nothing calls");
    return false;
  }
  const u64 address = board.load_address + section->offset;
  if (address == start.address) return true;
  diagnostics.error({}, messages::kSectionOverlaps, start.name, start.address, address)
      .with_fix("give it a higher address");
  return false;
}

}  // namespace

std::string apply_board(Board& board, const Target& target, const BoardSpellings& spellings) {
  if (spellings.load_address.empty() && spellings.memory_size.empty() && spellings.section_starts.empty()) return "";
  if (!is_board(target)) return "--load-address, --memory-size and --section-start are for riscv64-none";
  std::string problem = apply_pages(board.load_address, "--load-address", spellings.load_address);
  if (problem.empty()) problem = apply_pages(board.memory_size, "--memory-size", spellings.memory_size);
  for (const std::string& text : spellings.section_starts) {
    if (problem.empty()) problem = add_section_start(board, text);
  }
  return problem;
}

bool check_fits_board(const Object& object, const Board& board, Diagnostics& diagnostics) {
  const auto starts_right = [&](const SectionStart& start) {
    return check_section_start(object, board, start, diagnostics);
  };
  if (!std::ranges::all_of(board.section_starts, starts_right)) return false;
  const u64 needed = lay_out_image(object, board.load_address).end - board.load_address + kLeastStack;
  if (needed <= board.memory_size) return true;
  diagnostics.error({}, messages::kBoardTooSmall, needed, board.memory_size).with_fix("raise --memory-size");
  return false;
}

std::string loaded_bytes(std::string_view executable) {
  Elf64_Ehdr header;
  std::memcpy(&header, executable.data(), sizeof header);
  std::string image;
  for (u32 i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment;
    std::memcpy(&segment, &executable[header.e_phoff + i * sizeof segment], sizeof segment);
    if (segment.p_type != PT_LOAD || segment.p_filesz == 0) continue;
    image.resize(segment.p_paddr - header.e_entry);
    image += executable.substr(segment.p_offset, segment.p_filesz);
  }
  return image;
}

}  // namespace nx
