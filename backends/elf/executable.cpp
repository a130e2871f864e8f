#include "backends/elf/executable.h"

#include "backends/common/image.h"
#include "backends/elf/elf_file.h"
#include "backends/messages.h"

namespace nx::elf {
namespace {

constexpr u64 kLoadAddress = 0x401000;

// The file is one page of headers, and then the image as it stands in memory.
u64 file_offset(const ImageLayout& layout, u64 address) { return kPageSize + address - layout.start(); }

void add_load_segment(File& file, const ImageLayout& layout, u32 flags, u64 start, u64 end) {
  if (start == end) return;
  file.add_segment({.p_type = PT_LOAD,
                    .p_flags = flags,
                    .p_offset = file_offset(layout, start),
                    .p_vaddr = start,
                    .p_paddr = start,
                    .p_filesz = std::min(end, layout.file_end) - start,
                    .p_memsz = end - start,
                    .p_align = kPageSize});
}

void add_segments(File& file, const Object& object, const ImageLayout& layout) {
  const auto end_of = [&](SectionKind kind) { return layout.addresses[kind] + object.sections[kind].size; };
  add_load_segment(file, layout, PF_R | PF_X, layout.start(), end_of(SectionKind::Text));
  add_load_segment(file, layout, PF_R, layout.addresses[SectionKind::ReadOnly], end_of(SectionKind::Relocated));
  add_load_segment(file, layout, PF_R | PF_W, layout.addresses[SectionKind::Data], layout.end);
  file.add_segment({.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W, .p_align = 16});
}

void describe_sections(File& file, const Object& object, const ImageLayout& layout) {
  PerSection<u16> numbers;
  for (const SectionKind kind : kSectionKinds) {
    Elf64_Shdr header = section_header(object, kind);
    header.sh_addr = layout.addresses[kind];
    header.sh_offset = file_offset(layout, std::min(header.sh_addr, layout.file_end));
    if (kind == SectionKind::Relocated) header.sh_flags = SHF_ALLOC;  // nothing is left to patch at load time
    numbers[kind] = file.describe_section(section_name(kind), header);
  }
  file.add_symbols(object, numbers, layout.addresses);
}

}  // namespace

std::vector<u8> write_executable(const Object& object, const LinkErrors& errors) {
  for (const Symbol& symbol : object.symbols) {
    if (symbol.linkage != Linkage::Extern) continue;
    errors.report(symbol, messages::kExternInExecutable).with_fix("use `nxc run`, where `extern` reaches C libraries");
  }
  if (errors.diagnostics.has_errors()) return {};

  const ImageLayout layout = lay_out_image(object, kLoadAddress);
  File file(object.target, file_offset(layout, layout.file_end));
  if (const SymbolId distant = write_image(object, layout, {}, file.data() + kPageSize)) {
    errors.report_out_of_reach(object.symbols[distant]);
    return {};
  }
  add_segments(file, object, layout);
  describe_sections(file, object, layout);
  return std::move(file).finish(ET_EXEC, symbol_address(object, layout, object.entry_point));
}

}  // namespace nx::elf
