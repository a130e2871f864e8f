// ir/interp/machine.cpp: sets a module up, starts a run, and says how it ended.
#include "ir/interp/machine.h"

#include <fmt/core.h>

#include <cstring>

#include "ir/builder.h"

namespace nx::interp {
namespace {

constexpr size_t kMostFramesShown = 12;

std::string place_text(const Module& module, Location location) {
  if (!location.file) return "";
  return fmt::format("{}:{}:{}", module.files[location.file], location.line, location.column);
}

}  // namespace

int exit_status(const Outcome& outcome) {
  constexpr int kFailureStatus = 1, kTrapStatus = 101;
  if (outcome.kind == Outcome::Kind::Failed) return kFailureStatus;
  return outcome.kind == Outcome::Kind::Trapped ? kTrapStatus : outcome.status;
}

Machine::Machine(const BodyProvider& bodies, Host& host, Device* device)
    : module_(bodies.module()), host_(host), device_(device), loader_(bodies.make_loader()), memory_(module_) {
  code_.resize(module_.functions.size());
  place_symbols();
}

void Machine::place_symbols() {
  addresses_.first_function =
      memory_.add(RegionKind::Code, 0, nullptr, Addresses::kFunctionSpacing * module_.functions.size(), Access::None);
  for (const GlobalId id : module_.globals.ids()) {
    const Global& global = module_.globals[id];
    const Access access = global.linkage == Linkage::Extern ? Access::None
                          : global.is_constant              ? Access::Read
                                                            : Access::Write;
    addresses_.globals.add(memory_.add_zeroed(RegionKind::Global, id.index, global.size, access, global.alignment));
    has_room_ &= addresses_.of(id) != 0;
  }
  for (const GlobalId id : module_.globals.ids()) {
    u8* bytes = memory_.place(addresses_.of(id), 1, Access::Read);
    if (bytes == nullptr) continue;
    std::copy(module_.bytes_of(id).begin(), module_.bytes_of(id).end(), bytes);
    for (const DataAddress& item : module_.addresses_in(id)) {
      const u64 address = (item.function ? addresses_.of(item.function) : addresses_.of(item.global)) + item.addend;
      std::memcpy(bytes + item.offset, &address, sizeof address);
    }
  }
}

const Code& Machine::code_of(FuncId function) {
  std::unique_ptr<Code>& code = code_[function];
  if (!code) [[unlikely]] {
    code = std::make_unique<Code>();
    Builder builder(module_, code->body);
    loader_->load(function, builder);
    decode(module_, addresses_, *code);
  }
  return *code;
}

Outcome Machine::call(FuncId function, std::span<const Datum> arguments) {
  std::vector<u64> words;
  for (const Datum& argument : arguments) {
    words.insert(words.end(), argument.words.begin(), argument.words.begin() + words_in(argument.type));
  }
  outcome_.reset();
  thread_count_ = 0;
  add_thread(function, words);
  if (!has_room_) fail("there is not enough memory for the program's globals");
  schedule();

  for (const std::unique_ptr<Thread>& thread : threads_) {
    for (const u64 slot : thread->stack_slots) memory_.remove(slot);
  }
  threads_.clear();
  current_ = nullptr;
  Outcome outcome = std::move(*outcome_);
  if (outcome.kind != Outcome::Kind::Returned) return outcome;
  const u64* word = words_.data();
  for (const TypeId type : module_.signature_of(function).results) {
    std::copy_n(word, words_in(type), outcome.results.emplace_back(Datum{type}).words.begin());
    word += words_in(type);
  }
  return outcome;
}

Outcome Machine::run_program() {
  const Datum arguments[] = {scalar_datum(kPtr, host_.initial_stack(*this)), scalar_datum(kPtr, 0)};
  return call(module_.routine(Routine::Start), arguments);
}

void Machine::exit(int status) { outcome_ = {.kind = Outcome::Kind::Exited, .status = status & 0xFF}; }

void Machine::fail(std::string_view cause) { stop(Outcome::Kind::Failed, "error", cause); }

void Machine::stop(Outcome::Kind kind, std::string_view label, std::string_view cause) {
  if (outcome_) return;
  std::string place;
  if (current_ != nullptr && !current_->frames.empty()) {
    const Frame& frame = current_->frames.back();
    place = place_text(module_, frame.code->body[frame.step->origin].location);
  }
  outcome_ = {.kind = kind,
              .report = fmt::format("{}: {}: {}\n{}", place.empty() ? "nxc" : place, label, cause, backtrace())};
}

std::string Machine::backtrace() const {
  if (current_ == nullptr) return "";
  std::string text;
  const auto add_line = [&](FuncId function, Location location) {
    text += fmt::format("  in `{}`{}{}\n", module_.name_of(function), location.file ? " at " : "",
                        place_text(module_, location));
  };
  const std::vector<Frame>& frames = current_->frames;
  const size_t shown = std::min(frames.size(), kMostFramesShown);
  for (size_t i = 1; i <= shown; ++i) {
    const Frame& frame = frames[frames.size() - i];
    const Body& body = frame.code->body;
    Location location = body[frame.step->origin].location;
    for (InlineSiteId site = body[frame.step->origin].inline_site; site; site = body[site].parent) {
      add_line(body[site].callee, std::exchange(location, body[site].location));
    }
    add_line(body.function(), location);
  }
  return shown == frames.size() ? text : text + fmt::format("  and {} more calls\n", frames.size() - shown);
}

u8* Machine::place(u64 address, u64 size, Access access) {
  u8* bytes = memory_.place(address, size, access);
  if (bytes == nullptr) fail(memory_.explain(address, size, access));
  return bytes;
}

}  // namespace nx::interp
