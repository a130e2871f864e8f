#include "tools/lsp/server.h"

#include <istream>

#include "support/check.h"
#include "tools/lsp/requests.h"

namespace nx::lsp {
namespace {

struct DocumentMethod {
  std::string_view name;
  Json (*answer)(const Request&);
};

constexpr DocumentMethod kDocumentMethods[] = {
    {"textDocument/hover", hover},
    {"textDocument/definition", definition},
    {"textDocument/references", references},
    {"textDocument/prepareRename", prepare_rename},
    {"textDocument/rename", rename},
    {"textDocument/completion", complete},
    {"textDocument/signatureHelp", signature_help},
    {"textDocument/documentSymbol", document_symbols},
    {"textDocument/formatting", format_document},
};

constexpr std::string_view kCapabilities = R"({
  "positionEncoding": "utf-16",
  "textDocumentSync": {"openClose": true, "change": 2, "save": true},
  "hoverProvider": true,
  "definitionProvider": true,
  "referencesProvider": true,
  "renameProvider": {"prepareProvider": true},
  "completionProvider": {"triggerCharacters": ["."]},
  "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
  "documentSymbolProvider": true,
  "documentFormattingProvider": true
})";

std::string document_path(const Json& parameters) {
  return normal_path(path_of_uri(parameters.at("textDocument").at("uri").get<std::string>()));
}

void apply_change(std::string& text, const Json& change) {
  const std::string added = change.at("text");
  if (!change.contains("range")) {
    text = added;
    return;
  }
  const SourceFile file({}, "", text);
  const u32 begin = offset_of(file, change["range"].at("start"));
  text.replace(begin, std::max(begin, offset_of(file, change["range"].at("end"))) - begin, added);
}

class Server {
 public:
  Server(std::ostream& out, const Options& options, const FileReader& read_saved)
      : out_(out), workspace_(options, read_saved) {}

  int run(std::istream& in) {
    while (const std::optional<Json> message = read_message(in)) {
      if (message->is_object() && message->value("method", Json()) == "exit") break;
      handle(*message);
    }
    return is_shut_down_ ? 0 : 1;
  }

 private:
  // Whatever goes wrong with one message, the next is served.
  void handle(const Json& message) {
    const Json id = message.is_object() ? message.value("id", Json()) : Json();
    const auto fail = [&](int code, const std::string& text) {
      if (id.is_null() && message.is_object()) return;
      write_message(out_, {{"id", id}, {"error", {{"code", code}, {"message", text}}}});
    };
    if (!message.is_object()) {
      return fail(message.is_discarded() ? RequestError::kNotJson : RequestError::kWrongRequest,
                  "this is no JSON object");
    }
    if (!message.contains("method")) return;
    try {
      const Json parameters = message.value("params", Json::object());
      if (id.is_null()) return notice(message["method"], parameters);
      write_message(out_, {{"id", id}, {"result", answer(message["method"], parameters)}});
    } catch (const RequestError& error) {
      fail(error.code, error.message);
    } catch (const Json::exception& error) {
      fail(RequestError::kWrongParameters, error.what());
    } catch (const InternalError& error) {
      fail(RequestError::kInternal, error.message);
    }
  }

  Json answer(const std::string& method, const Json& parameters) {
    if (method == "initialize") return initialize(parameters);
    if (!is_initialized_) throw RequestError{RequestError::kNotInitialized, "`initialize` comes first"};
    if (is_shut_down_) throw RequestError{RequestError::kWrongRequest, "the server has shut down"};
    if (method == "shutdown") {
      is_shut_down_ = true;
      return nullptr;
    }
    const auto* found = std::ranges::find(kDocumentMethods, method, &DocumentMethod::name);
    if (found == std::end(kDocumentMethods))
      throw RequestError{RequestError::kUnknownMethod, "unknown method " + method};
    return found->answer({workspace_, workspace_.analysis_of(document_path(parameters)), parameters});
  }

  Json initialize(const Json& parameters) {
    const auto add_folder = [&](const Json& uri) {
      if (uri.is_string()) workspace_.folders.push_back(path_of_uri(uri.get<std::string>()));
    };
    for (const Json& folder : parameters.value("workspaceFolders", Json::array())) add_folder(folder.at("uri"));
    if (workspace_.folders.empty()) add_folder(parameters.value("rootUri", Json()));
    is_initialized_ = true;
    return {{"capabilities", Json::parse(kCapabilities)}, {"serverInfo", {{"name", "nxc"}}}};
  }

  void notice(const std::string& method, const Json& parameters) {
    if (!is_initialized_ || !method.starts_with("textDocument/did")) return;
    const std::string path = document_path(parameters);
    const Json& document = parameters["textDocument"];
    if (method == "textDocument/didOpen") workspace_.documents[path] = {document["uri"], document.at("text")};
    const auto open = workspace_.documents.find(path);
    if (open == workspace_.documents.end()) return;
    open->second.analysis.reset();
    if (method == "textDocument/didChange") {
      for (const Json& change : parameters.at("contentChanges")) apply_change(open->second.text, change);
    }
    if (method == "textDocument/didClose") {
      publish(open->second, Json::array());
      workspace_.documents.erase(open);
    }
    workspace_.note_change(path);
    // The edited document comes first, since its author is waiting.
    if (workspace_.documents.contains(path)) check(path);
    for (const auto& [other, unused] : workspace_.documents) check(other);
  }

  void check(const std::string& path) {
    const Document& document = workspace_.documents[path];
    if (document.analysis) return;
    const Analysis& analysis = workspace_.analysis_of(path);
    if (!workspace_.is_copy_of_std(path)) publish(document, document_diagnostics(workspace_, analysis));
  }

  void publish(const Document& document, const Json& diagnostics) {
    write_message(out_, {{"method", "textDocument/publishDiagnostics"},
                         {"params", {{"uri", document.uri}, {"diagnostics", diagnostics}}}});
  }

  std::ostream& out_;
  Workspace workspace_;
  bool is_initialized_ = false;
  bool is_shut_down_ = false;
};

}  // namespace

int serve(std::istream& in, std::ostream& out, const Options& options, const FileReader& read_saved) {
  return Server(out, options, read_saved).run(in);
}

}  // namespace nx::lsp
