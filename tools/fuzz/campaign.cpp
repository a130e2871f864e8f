#include "tools/fuzz/campaign.h"

#include <algorithm>
#include <map>

#include "tools/fuzz/reduce.h"

namespace nx::fuzz {
namespace {

constexpr u64 kProgramsPerBatch = 200;
constexpr u64 kKernelsPerBatch = 20;
// Far more than the generator's bounds allow. An edit by the reducer can make a loop endless.
constexpr u64 kBranchesPerProgram = 3'000'000;
constexpr int kInterpreterFailed = 1;

bool operator==(const ChildResult& a, const ChildResult& b) { return a.status == b.status && a.output == b.output; }

// The position of the first line in which they differ.
size_t first_different_line(const std::string& a, const std::string& b) {
  return std::count(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first, '\n');
}

// One way to compile.
struct Setting {
  Subject subject;
  const Options& options;
  u32 level;
};

// What goes wrong with a source file, or an empty string. One that the reference cannot run shows nothing.
std::string fault_in(std::string source, Setting setting) {
  CheckedSource checked(setting.subject, setting.options, std::move(source));
  if (!checked.errors().empty()) return "";
  const ChildResult reference = checked.reference(4 * kBranchesPerProgram);
  if (reference.status == kInterpreterFailed) return "";
  const ChildResult compiled = checked.compiled(setting.level);
  if (compiled == reference) return "";
  if (compiled.status != reference.status) return describe_end(compiled);
  return fmt::format("line {} of the output differs", first_different_line(reference.output, compiled.output) + 1);
}

// How it ended, or else that its output differs; without the details, which change as a program is reduced.
std::string kind_of(const std::string& fault) {
  return fault.starts_with("line") ? "line" : fault.substr(0, fault.find(':'));
}

class Hunter {
 public:
  explicit Hunter(const Campaign& campaign) : campaign_(campaign) {}

  Tally run() && {
    const u64 batch_size = campaign_.subject == Subject::Kernel ? kKernelsPerBatch : kProgramsPerBatch;
    for (u64 done = 0; done < campaign_.count && !has_enough(); done += batch_size) {
      std::vector<Program> programs;
      for (u64 i = done; i < std::min(done + batch_size, campaign_.count); ++i) {
        programs.push_back(generate_program(campaign_.subject, campaign_.first_seed + i));
        tally_.lines += std::ranges::count(programs.back().text, '\n');
      }
      tally_.programs += programs.size();
      references_.clear();
      for (const Options& options : campaign_.targets) {
        programs_ = programs;
        // Few OpenCL drivers have subgroups.
        if (options.device == "opencl") std::erase_if(programs_, std::mem_fn(&Program::uses_subgroups));
        if (!programs_.empty() && !has_enough()) run_batch(options);
      }
    }
    return std::move(tally_);
  }

 private:
  bool has_enough() const { return tally_.findings.size() >= campaign_.most_findings; }

  void run_batch(const Options& options) {
    const std::string source = batch_source(programs_);
    const u64 seed = programs_[0].seed;
    CheckedSource checked(campaign_.subject, options, source);
    if (!checked.errors().empty()) return add({seed, "the batch is refused:\n" + checked.errors(), source});
    const auto [known, is_new] = references_.try_emplace(source);
    ChildResult& reference = known->second;
    if (is_new) reference = checked.reference(kBranchesPerProgram * programs_.size());
    if (reference.status != 0) return add({seed, "in the interpreter, " + describe_end(reference), source});
    if (is_new && references_.size() == 1) count_traps(reference.output);
    for (const u32 level : campaign_.levels) {
      const ChildResult compiled = checked.compiled(level);
      if (compiled == reference) continue;
      return investigate({campaign_.subject, options, level}, first_different_line(reference.output, compiled.output));
    }
  }

  void count_traps(const std::string& output) {
    for (size_t end = output.find('\n'); end != std::string::npos; end = output.find('\n', end + 1)) {
      if (output.compare(end - 2, 2, " 0") != 0) ++tally_.traps;
    }
  }

  // Output that is lost in a crash blames an earlier program, so the suspect may be innocent.
  std::span<const Program> narrow_down(Setting setting, size_t suspect) const {
    const auto fails = [&](std::span<const Program> programs) {
      return !fault_in(batch_source(programs), setting).empty();
    };
    std::span<const Program> programs = programs_;
    if (suspect < programs.size() && fails(programs.subspan(suspect, 1))) return programs.subspan(suspect, 1);
    while (programs.size() > 1) {
      const std::span<const Program> first = programs.first(programs.size() / 2);
      const std::span<const Program> second = programs.subspan(first.size());
      const bool is_in_first = fails(first);
      if (!is_in_first && !fails(second)) break;
      programs = is_in_first ? first : second;
    }
    return programs;
  }

  void investigate(Setting setting, size_t suspect) {
    const std::span<const Program> programs = narrow_down(setting, suspect);
    Program program = programs[0];
    const bool stands_alone = programs.size() == 1 && !fault_in(standalone_source(program), setting).empty();
    const auto source_with = [&](const std::string& text) {
      Program changed = program;
      changed.text = text;
      return stands_alone ? standalone_source(changed)
                          : batch_source(programs.size() == 1 ? std::span(&changed, 1) : programs);
    };
    if (campaign_.reduces && programs.size() == 1) {
      // One fault must not turn into another on the way.
      const std::string kind = kind_of(fault_in(source_with(program.text), setting));
      program.text = reduce(
          program.text, [&](const std::string& text) { return kind_of(fault_in(source_with(text), setting)) == kind; });
    }
    const std::string source = source_with(program.text);
    const std::string where(program.subject == Subject::Kernel ? setting.options.device
                                                               : target_name(setting.options.target));
    add({program.seed, fmt::format("{} -O{}: {}", where, setting.level, fault_in(source, setting)), source});
  }

  void add(Finding finding) { campaign_.on_finding(tally_.findings.emplace_back(std::move(finding))); }

  const Campaign& campaign_;
  std::vector<Program> programs_;
  std::map<std::string, ChildResult> references_;  // by the batch's source
  Tally tally_;
};

}  // namespace

Tally run_campaign(const Campaign& campaign) { return Hunter(campaign).run(); }

}  // namespace nx::fuzz
