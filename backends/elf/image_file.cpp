#include "backends/elf/image_file.h"

#include <cstring>

#include "backends/elf/riscv_attributes.h"

namespace nx::elf {
namespace {

u64 file_offset(const ImageLayout& layout, u64 address) {
  return kPageSize + layout.start() % kPageSize + address - layout.start();
}

void add_image_segment(ImageFile& image, u32 type, u32 flags, u64 start, u64 end) {
  if (start == end) return;
  image.file.add_segment({.p_type = type,
                          .p_flags = flags,
                          .p_offset = file_offset(image.layout, start),
                          .p_vaddr = start,
                          .p_paddr = start,
                          .p_filesz = std::min(end, image.layout.file_end) - start,
                          .p_memsz = end - start,
                          .p_align = type == PT_LOAD ? kPageSize : 1});
}

void add_image_segments(ImageFile& image, const Object& object, Addresses addresses) {
  const PerSection<u64>& starts = image.layout.addresses;
  const auto end_of = [&](SectionKind kind) { return starts[kind] + object.sections[kind].size; };
  const u64 constants = starts[SectionKind::ReadOnly];
  const u64 data = starts[SectionKind::Data];
  add_image_segment(image, PT_LOAD, PF_R | PF_X, image.layout.start(), end_of(SectionKind::Text));
  // The dynamic linker writes the addresses in, and then protects these pages.
  const bool is_patched = addresses == Addresses::SetAtLoad;
  add_image_segment(image, PT_LOAD, is_patched ? PF_R | PF_W : PF_R, constants, data);
  add_image_segment(image, PT_LOAD, PF_R | PF_W, data, image.layout.end);
  if (is_patched) add_image_segment(image, PT_GNU_RELRO, PF_R, constants, data);
  add_image_segment(image, PT_GNU_EH_FRAME, PF_R, starts[SectionKind::UnwindIndex], end_of(SectionKind::UnwindIndex));
  image.file.add_segment({.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W, .p_align = 16});
}

void describe_image_sections(ImageFile& image, const Object& object, Addresses addresses) {
  for (const SectionKind kind : kSectionKinds) {
    if (!is_section_used(object, kind)) continue;
    Elf64_Shdr header = section_header(object, kind);
    header.sh_addr = image.layout.addresses[kind];
    header.sh_offset = file_offset(image.layout, std::min(header.sh_addr, image.layout.file_end));
    if (kind == SectionKind::Relocated) {
      header.sh_size = image.layout.slots_end - header.sh_addr;
      if (addresses == Addresses::Fixed) header.sh_flags = SHF_ALLOC;
    }
    image.numbers[kind] = image.file.describe_section(section_name(kind), header);
  }
}

void describe_code_sections(ImageFile& image, const Object& object) {
  for (const CodeSection& section : object.code_sections) {
    Elf64_Shdr header = section_header(object, SectionKind::Text);
    header.sh_addr = image.layout.start() + section.offset;
    header.sh_offset = file_offset(image.layout, header.sh_addr);
    header.sh_size = section.size;
    image.code_places.add(CodePlace{image.file.describe_section(section.name, header), image.layout.start()});
  }
}

void add_debug_sections(ImageFile& image, const Object& object) {
  for (const DebugSectionKind kind : kDebugSectionKinds) {
    const Section& section = object.debug(kind).contents;
    if (section.bytes.empty()) continue;
    std::vector<u8> bytes = section.bytes;
    for (const SectionRelocation& relocation : section.relocations) {
      const u64 address = symbol_address(object, image.layout, relocation.symbol) + static_cast<u64>(relocation.addend);
      std::memcpy(&bytes[relocation.offset], &address, sizeof address);
    }
    image.file.add_section(section_name(kind), {.sh_type = SHT_PROGBITS, .sh_addralign = 1}, bytes);
  }
}

}  // namespace

std::optional<ImageFile> begin_image_file(const Object& object, u64 base, Addresses addresses,
                                          const LinkErrors& errors) {
  const ImageLayout layout = lay_out_image(object, base);
  ImageFile image{layout, File(object, file_offset(layout, layout.file_end))};
  Pool<SymbolId, u64> externs;
  externs.resize(object.symbols.size());
  if (const SymbolId distant =
          write_image(object, layout, externs, image.file.data() + file_offset(layout, layout.start()))) {
    errors.report_out_of_reach(object.symbols[distant]);
    return std::nullopt;
  }
  add_image_segments(image, object, addresses);
  describe_image_sections(image, object, addresses);
  describe_code_sections(image, object);
  return image;
}

std::vector<u8> finish_image_file(ImageFile image, const Object& object, u16 type) {
  add_debug_sections(image, object);
  add_riscv_attributes(image.file, object);
  SymbolTable symbols(image.code_places);
  symbols.add_all(object, image.numbers, image.layout.addresses);
  image.file.add_symbols(symbols);
  const u64 entry = object.entry_point ? symbol_address(object, image.layout, object.entry_point) : 0;
  return std::move(image.file).finish(type, entry);
}

}  // namespace nx::elf
