// tools/conform/conform.cpp: runs batches of probes in the interpreter and as compiled code. A batch that does not run
// to its end is tried again by opcode and then by halves, down to the probe and the case that stop it.
#include "tools/conform/conform.h"

#include <unistd.h>

#include "driver/isolated_run.h"
#include "support/check.h"
#include "tools/conform/batch.h"
#include "tools/conform/compare.h"
#include "tools/conform/laws.h"

namespace nx::conform {
namespace {

constexpr size_t kProbesPerBatch = 2000;

class Checker {
 public:
  Checker(const Request& request, const BodyProvider& harness)
      : request_(request), harness_(harness), inputs_(request.options.target, request.seed) {}

  Report run() && {
    // Without this, a missing runner would be blamed on every opcode.
    const ChildResult trial = run_compiled({}, 0);
    if (trial.status != 0) return {.failures = {fmt::format("a program without probes: {}\n", describe_end(trial))}};
    for (const OpInfo& row : request_.rows) {
      add_row(row);
      if (probes_.size() >= kProbesPerBatch) run_probes();
    }
    run_probes();
    return std::move(report_);
  }

 private:
  void fail(Op op, std::string text) {
    if (has_failed(op)) return;
    failed_.push_back(op);
    report_.failures.push_back(std::move(text));
  }
  bool has_failed(Op op) const { return std::find(failed_.begin(), failed_.end(), op) != failed_.end(); }

  void add_row(const OpInfo& row) {
    if (row.test.empty() && !is_drivable(row)) {
      return fail(row.op, fmt::format("{}: made-up inputs cannot drive it, and its row names no test\n", row.mnemonic));
    }
    if (!is_available(row.op, request_.options.target)) {
      ++report_.not_offered;
      return;
    }
    if (!row.test.empty()) return report_.written.push_back(&row);
    ++report_.driven;
    report_.laws += law_count(row.laws);
    // So that a row has the same cases alone as among others.
    inputs_.random() = SeededRandom(hash_combine(request_.seed, static_cast<u64>(row.op)));
    for (const Instance& instance : instances_of(row)) {
      ++report_.instances;
      const std::string refutation = refute_laws(instance, inputs_);
      if (!refutation.empty()) fail(row.op, refutation);
      for (Probe& probe : plan_probes(instance, inputs_)) {
        ++report_.probes;
        report_.cases += probe.cases.size();
        probes_.push_back(std::move(probe));
      }
    }
  }

  std::unique_ptr<BodyProvider> batch_of(std::span<const Probe> probes) const {
    return make_batch(harness_, probes, inputs_.noise(),
                      probes.size() == 1 ? Flushing::AfterEachCase : Flushing::WhenFull);
  }

  std::string reference_for(std::span<const Probe> probes) const {
    ChildResult result = run_in_interpreter(*batch_of(probes));
    if (result.status != 0) internal_error("the interpreter cannot run the probes: {}", describe_end(result));
    return std::move(result.output);
  }

  ChildResult run_compiled(std::span<const Probe> probes, u32 level) const {
    Options options = request_.options;
    options.level = level;
    return run_isolated(options, request_.engine, [&](Compilation& compilation) {
      compilation.bodies = batch_of(probes);
      return true;
    });
  }

  void run_probes() {
    if (probes_.empty()) return;
    const std::string reference = reference_for(probes_);
    for (const u32 level : request_.levels) check(probes_, reference, level);
    probes_.clear();
  }

  void check(std::span<const Probe> probes, std::string_view reference, u32 level) {
    const ChildResult compiled = run_compiled(probes, level);
    if (compiled.status == 0 && compiled.output.size() == reference.size())
      return compare(probes, reference, compiled.output, level);
    if (probes.size() == 1) return report_stop(probes[0], reference, compiled, level);

    const bool is_one_row = probes.front().instance.row == probes.back().instance.row;
    size_t half = probes.size() / 2;
    // Rows stay whole for as long as there are several, so each costs one search at most.
    while (!is_one_row && half > 0 && probes[half - 1].instance.row == probes[half].instance.row) --half;
    while (!is_one_row && (half == 0 || probes[half - 1].instance.row == probes[half].instance.row)) ++half;
    const size_t earlier_failures = report_.failures.size();
    for (const std::span<const Probe> part : {probes.first(half), probes.subspan(half)}) {
      const bool is_known =
          part.front().instance.row == part.back().instance.row && has_failed(part[0].instance.row->op);
      if (!is_known) check(part, reference_for(part), level);
    }
    if (report_.failures.size() == earlier_failures && failed_.empty()) {
      fail(probes[0].instance.row->op,
           fmt::format("the batch from {} on, at -O{}, ends with status {}, though its halves run\n", probes[0].text(),
                       level, compiled.status));
    }
  }

  std::string heading(const Probe& probe, const Case& item, u32 level) const {
    return fmt::format("{}, at -O{}\n{}", probe.text(), level, case_text(probe, item, inputs_.noise()));
  }

  void compare(std::span<const Probe> probes, std::string_view reference, std::string_view compiled, u32 level) {
    size_t at = 0;
    for (const Probe& probe : probes) {
      const u64 results = result_bytes(probe, request_.options.target);
      for (const Case& item : probe.cases) {
        const u64 size = record_bytes(results, item);
        const std::string difference =
            describe_difference(probe, item, reference.substr(at, size), compiled.substr(at, size));
        if (!difference.empty()) fail(probe.instance.row->op, heading(probe, item, level) + difference);
        at += size;
      }
    }
    NX_CHECK(at == reference.size());
  }

  // Finds the first case whose record is missing. Whatever follows the records is a message.
  void report_stop(const Probe& probe, std::string_view reference, const ChildResult& compiled, u32 level) {
    const std::string_view output = compiled.output;
    const u64 results = result_bytes(probe, request_.options.target);
    size_t at = 0;
    const Case* item = probe.cases.data();
    for (; item != &probe.cases.back(); ++item) {
      const u64 size = record_bytes(results, *item);
      if (at + size > output.size() ||
          !describe_difference(probe, *item, reference.substr(at, size), output.substr(at, size)).empty())
        break;
      at += size;
    }
    fail(probe.instance.row->op, fmt::format("{}  compiled:    {}\n", heading(probe, *item, level),
                                             describe_end({compiled.status, std::string(output.substr(at))})));
  }

  const Request& request_;
  const BodyProvider& harness_;
  Inputs inputs_;
  std::vector<Probe> probes_;
  std::vector<Op> failed_;
  Report report_;
};

}  // namespace

Report check_conformance(const Request& request) {
  Compilation harness{request.options};
  if (!load_harness(harness)) return {.failures = {"the harness does not compile\n" + take_report(harness)}};
  return Checker(request, *harness.bodies).run();
}

std::string report_text(const Request& request, const Report& report) {
  std::string text;
  for (const OpInfo* row : report.written) text += fmt::format("written  {}: {}\n", row->mnemonic, row->test);
  if (report.not_offered > 0) {
    text += fmt::format("{} opcodes are not offered by {} with these features\n", report.not_offered,
                        target_name(request.options.target));
  }
  for (const std::string& failure : report.failures) text += "FAILED   " + failure;
  return text + fmt::format("{} opcodes in {} forms, {} laws, {} cases in {} functions at each level: {} failed\n",
                            report.driven, report.instances, report.laws, report.cases, report.probes,
                            report.failures.size());
}

}  // namespace nx::conform
