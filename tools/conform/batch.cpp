// tools/conform/batch.cpp: adds the probes and their data to a copy of the harness's module.
#include "tools/conform/batch.h"

#include <cstring>

#include "driver/files.h"
#include "support/check.h"

namespace nx::conform {
namespace {

constexpr std::string_view kHarness = R"(import "std/runtime/platform.nx"

const WINDOW_BYTES = 4096
const WINDOW_COUNT = 4
const LARGEST_RECORD = 16384

struct Patch { offset: i64, size: i64, source: i64 }

// Each case is its patches, then its operands.
struct Probe {
    run: func(*const u8, *u8, *u8, *const u8, func())
    cases: *const u8
    case_count: i64
    case_bytes: i64
    patch_count: i64
    result_bytes: i64
}

struct Job { probes: *const Probe, noise: *const u8, probe_count: i64, flushes_each_case: i64 }

var conform_job: Job
var output: [5 * LARGEST_RECORD]u8
var output_len: i64

func flush() {
    var done = 0
    while done < output_len {
        let count = system_write(1, output[done..output_len])
        assert(count > 0)
        done += count
    }
    output_len = 0
}

func idle() {}

func make_arena() -> *u8 {
    let arena = system_allocate((2 * WINDOW_COUNT + 1) * WINDOW_BYTES)
    when target("linux") {
        const PROTECT = if target("x86_64") { 10 } else { 226 }
        for i in 0..WINDOW_COUNT + 1 { assert(__syscall(PROTECT, arena + 2 * i * WINDOW_BYTES, WINDOW_BYTES, 0) == 0) }
    }
    return arena
}

func run_case(probe: *const Probe, item: *const u8, arena: *u8) {
    let patches = (item as *const Patch)[0..probe.patch_count]
    for patch in patches { __memory_copy(arena + patch.offset, conform_job.noise + patch.source, patch.size) }
    __memory_fill(&output[output_len], 0, probe.result_bytes)
    probe.run(item + patches.len * sizeof<Patch>(), arena, &output[output_len], conform_job.noise, idle)
    output_len += probe.result_bytes
    for patch in patches {
        __memory_copy(&output[output_len], arena + patch.offset, patch.size)
        output_len += patch.size
    }
    if conform_job.flushes_each_case != 0 || output_len > output.len - LARGEST_RECORD { flush() }
}

func main() {
    let arena = make_arena()
    for i in 0..conform_job.probe_count {
        let probe = conform_job.probes + i
        for k in 0..probe.case_count { run_case(probe, probe.cases + k * probe.case_bytes, arena) }
    }
    flush()
}
)";

struct HarnessSources : DiskSources {
  FileContents read_file(const std::string& path) override {
    return {.status = FileContents::Status::Read, .bytes = std::string(kHarness), .identity = path};
  }
};

// A global's contents, as they are put together.
struct Contents {
  std::vector<u8> bytes;
  std::vector<DataAddress> addresses;

  void add(const void* from, size_t size) {
    bytes.insert(bytes.end(), static_cast<const u8*>(from), static_cast<const u8*>(from) + size);
  }
  void add_words(std::initializer_list<u64> words) { add(words.begin(), words.size() * sizeof(u64)); }
  void add_address(FuncId function, GlobalId global, size_t addend = 0) {
    addresses.push_back({static_cast<u32>(bytes.size()), function, global, static_cast<i64>(addend)});
    add_words({0});
  }
};

class Batch : public BodyProvider {
 public:
  Batch(const BodyProvider& harness, std::span<const Probe> probes, std::span<const u8> noise, Flushing flushing)
      : harness_(harness),
        probes_(probes),
        module_(harness.module()),
        signature_(module_.signatures.add(probe_signature())),
        idle_signature_(module_.signatures.add()) {
    const GlobalId data_id = add_global("conform.data");
    const GlobalId table_id = add_global("conform.probes");
    Contents data;
    Contents table;
    data.add(noise.data(), noise.size());
    for (const Probe& probe : probes) {
      const size_t start = data.bytes.size();
      const u64 patch_count = probe.instance.accesses_memory() ? kWindowCount : 0;
      for (const Case& item : probe.cases) {
        data.add(item.patches.data(), patch_count * sizeof(Patch));
        for (const Datum& operand : item.operands) data.add(operand.words.data(), operand_bytes(operand.type));
      }
      table.add_address(add_function(probe), {});
      table.add_address({}, data_id, start);
      table.add_words({probe.cases.size(), (data.bytes.size() - start) / probe.cases.size(), patch_count,
                       result_bytes(probe, module_.target)});
    }
    Contents job;
    job.add_address({}, table_id);
    job.add_address({}, data_id);
    job.add_words({probes.size(), flushing == Flushing::AfterEachCase ? 1U : 0U});
    fill(data_id, data);
    fill(table_id, table);
    fill(find_job(), job);
  }

  const Module& module() const override { return module_; }
  std::unique_ptr<BodyLoader> make_loader() const override { return std::make_unique<Loader>(*this); }

 private:
  struct Loader : BodyLoader {
    explicit Loader(const Batch& batch) : batch(batch), harness(batch.harness_.make_loader()) {}

    void load(FuncId function, Builder& builder) override {
      const u32 first_probe = batch.harness_.module().functions.size();
      if (function.index < first_probe) return harness->load(function, builder);
      builder.start_function(function);
      write_probe(batch.probes_[function.index - first_probe], batch.idle_signature_, builder);
    }

    const Batch& batch;
    std::unique_ptr<BodyLoader> harness;
  };

  FuncId add_function(const Probe& probe) {
    const NameId name =
        module_.add_name(fmt::format("probe{}.{}", module_.functions.size(), probe.instance.row->mnemonic));
    return module_.functions.add(Function{.name = name,
                                          .signature = signature_,
                                          .features = module_.target.features,
                                          .inlining = Inlining::Never,
                                          .is_address_taken = true});
  }

  GlobalId add_global(std::string name) {
    return module_.globals.add(Global{.name = module_.add_name(std::move(name)), .alignment = 8, .is_constant = true});
  }

  GlobalId find_job() const {
    for (const GlobalId id : module_.globals.ids()) {
      if (module_.name_of(id).ends_with("conform_job")) return id;
    }
    internal_error("the harness has no job");
  }

  void fill(GlobalId id, const Contents& contents) {
    Global& global = module_.globals[id];
    global.size = static_cast<u32>(contents.bytes.size());
    global.bytes = append_range<u8>(module_.data, contents.bytes);
    global.addresses = append_range<DataAddress>(module_.data_addresses, contents.addresses);
  }

  const BodyProvider& harness_;
  std::span<const Probe> probes_;
  Module module_;
  SignatureId signature_;
  SignatureId idle_signature_;
};

}  // namespace

bool load_harness(Compilation& compilation) {
  HarnessSources sources;
  compilation.options.path = "conform.nx";
  return load_input(compilation, sources, Entry::Main);
}

std::unique_ptr<BodyProvider> make_batch(const BodyProvider& harness, std::span<const Probe> probes,
                                         std::span<const u8> noise, Flushing flushing) {
  return std::make_unique<Batch>(harness, probes, noise, flushing);
}

u64 record_bytes(u64 result_bytes, const Case& item) {
  for (const Patch& patch : item.patches) result_bytes += patch.size;
  return result_bytes;
}

}  // namespace nx::conform
