// tests/fuzzers/lsp.cpp: whatever a client sends, the server writes only well-formed messages, and no internal error.
// An input is a document, the line `// messages`, and then what follows its opening, one message to a line.
// A line that starts with no `{` is sent as it is, so that the framing is tried too.
#include <filesystem>
#include <sstream>

#include "support/check.h"
#include "tests/fuzzers/fuzzers.h"
#include "tests/fuzzers/mutator.h"
#include "tests/fuzzers/repository.h"
#include "tools/lsp/protocol.h"
#include "tools/lsp/server.h"

namespace nx::fuzzers {
namespace {

using lsp::Json;

constexpr std::string_view kMessagesMark = "\n// messages\n";
constexpr std::string_view kUris[] = {"file:///project/input.nx", "file:///project/other.nx", "untitled:1"};

struct Session {
  explicit Session(std::string_view input)
      : document(input.substr(0, input.rfind(kMessagesMark))),
        messages(input.substr(std::min(document.size() + kMessagesMark.size(), input.size()))) {}

  std::string text() const { return fmt::format("{}{}{}", document, kMessagesMark, messages); }

  std::string document;
  std::string messages;
};

std::string as_line(const Json& message) { return message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json random_range(const std::string& document, SeededRandom& random) {
  const u32 begin = random.below(document.size() + 1);
  return lsp::range_of(SourceFile({}, "", document), begin, std::min<u32>(begin + random.below(8), document.size()));
}

Json random_request(const std::string& document, SeededRandom& random) {
  constexpr std::string_view kMethods[] = {"hover",      "definition",    "references",     "prepareRename", "rename",
                                           "completion", "signatureHelp", "documentSymbol", "formatting"};
  return {{"id", 1},
          {"method", fmt::format("textDocument/{}", random.pick(kMethods))},
          {"params",
           {{"textDocument", {{"uri", kUris[0]}}},
            {"position", random_range(document, random)["start"]},
            {"context", {{"includeDeclaration", true}}},
            {"newName", "x"}}}};
}

Json random_notification(const std::string& document, SeededRandom& random) {
  constexpr std::string_view kMethods[] = {"didChange", "didChange", "didChange", "didOpen", "didSave", "didClose"};
  constexpr std::string_view kTyped[] = {"", ".", "(", ",", "<", "{", "\"", "\n", "😀", "import \"input.nx\"\n"};
  const Json change{{"range", random_range(document, random)}, {"text", random.pick(kTyped)}};
  const std::string_view uri = random.one_in(2) ? kUris[0] : random.pick(kUris);
  return {{"method", fmt::format("textDocument/{}", random.pick(kMethods))},
          {"params", {{"textDocument", {{"uri", uri}, {"text", change["text"]}}}, {"contentChanges", {change}}}}};
}

// Requests cost little beside the analysis that they share.
std::string random_messages(const std::string& document, SeededRandom& random) {
  std::string lines = random.one_in(3) ? as_line(random_notification(document, random)) : "";
  for (u32 count = 0; count < 12; ++count) lines += as_line(random_request(document, random));
  return lines;
}

std::vector<std::string> lsp_seeds() {
  SeededRandom random(0);
  std::vector<std::string> seeds = sample_programs();
  for (std::string& seed : seeds) seed = fmt::format("{}{}{}", seed, kMessagesMark, random_messages(seed, random));
  return seeds;
}

const Dictionary& message_dictionary() {
  static const Dictionary dictionary{
      .families = {{"0", "1", "true", "null", "1e300", "0.5", "\"\"", "[]", "{}", "\"\\u0000\"", "\"\\ud800\""},
                   {"\"id\"", "\"method\"", "\"params\"", "\"uri\"", "\"text\"", "\"range\"", "\"result\""},
                   {"\"x\"", "\"main\"", "\"func\"", "\"i64\"", "\"a b\"", "\"_\""},
                   {"\"file:///project/input.nx\"", "\"file://\"", "\"file:///%\"", "\"file:///%00\"", "\"std/io.nx\""},
                   {"\"textDocument/hover\"", "\"initialize\"", "\"shutdown\"", "\"exit\"", "\"$/cancelRequest\""}},
      .around_operand = {"[#]", "{\"a\":#}", "-#"},
      .around_lines = {"##", "[#", "Content-Length: 0\r\n\r\n#", "Content-Length: 2\r\n\r\n[]\n#", "a: b\r\n#"}};
  return dictionary;
}

std::string mutate_session(std::string_view input, std::string_view donor, SeededRandom& random) {
  Session session(input);
  const u32 choice = random.below(4);
  if (choice <= 1)
    session.document = mutate_text(session.document, Session(donor).document, source_dictionary(), random);
  if (choice == 1 || choice == 2) session.messages = random_messages(session.document, random);
  if (choice == 3)
    session.messages = mutate_text(session.messages, Session(donor).messages, message_dictionary(), random);
  return session.text();
}

void send_session(const Session& session, std::ostream& out) {
  const std::string root = lsp::uri_of_path(std::filesystem::absolute("tests/diagnostics/lib").native());
  lsp::write_message(out, {{"id", 0}, {"method", "initialize"}, {"params", {{"rootUri", root}}}});
  lsp::write_message(out, {{"method", "textDocument/didOpen"},
                           {"params", {{"textDocument", {{"uri", kUris[0]}, {"text", session.document}}}}}});
  std::istringstream lines(session.messages);
  for (std::string line; std::getline(lines, line);) {
    out << (line.starts_with('{') ? fmt::format("Content-Length: {}\r\n\r\n{}", line.size(), line) : line + '\n');
  }
}

bool check_session(std::string_view input) {
  // The server is given no folder to search but the one above, and no cache to write to.
  if (input.find("rootUri") != input.npos || input.find("workspaceFolders") != input.npos) return false;
  unsetenv("XDG_CACHE_HOME");
  unsetenv("HOME");

  std::stringstream sent;
  std::stringstream received;
  send_session(Session(input), sent);
  lsp::serve(sent, received, {}, [](const std::string& path) { return InputSources("", "").read_file(path); });
  bool is_all_served = true;
  while (received.peek() != EOF) {
    const std::optional<Json> message = lsp::read_message(received);
    NX_CHECK(message && message->is_object());
    if (!message->contains("error")) continue;
    is_all_served = false;
    const Json& error = message->at("error");
    if (error.at("code") == lsp::RequestError::kInternal) internal_error("{}", error.at("message").get<std::string>());
  }
  return is_all_served;
}

}  // namespace

const Fuzzer kLspFuzzer{"lsp", lsp_seeds, mutate_session, check_session};

}  // namespace nx::fuzzers
