// tools/nxc/command_line.cpp: the spelling of every command and option. CLI11 is included here only.
#include "tools/nxc/command_line.h"

#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "driver/devices.h"
#include "driver/firmware.h"
#include "opt/optimizer.h"
#include "support/utf8.h"

namespace nx {
namespace {

constexpr const char* kExamples = R"(Examples:
  nxc run hello.nx                          compile and run
  nxc run tool.nx -- input.txt              pass arguments to the program
  nxc build tool.nx -o tool --cpu x86-64    a static executable for any x86-64 Linux
  nxc build kernel.nx --emit asm            read the code
  nxc run --interp tool.nx                  check every memory access)";

// Options that need another look once all are known.
struct Spellings {
  std::string target = "x86_64-linux";
  std::string cpu;
  std::string emit = "exe";
  std::string colour = "auto";
  std::string diagnostics = "text";
  BoardSpellings board;
  std::optional<u32> level;
  bool interpret = false;
};

const std::map<std::string, Emit> kEmitNames{
    {"exe", Emit::Executable}, {"bin", Emit::Binary},   {"obj", Emit::Object}, {"shared", Emit::Shared},
    {"header", Emit::Header},  {"asm", Emit::Assembly}, {"ir", Emit::Ir},      {"html", Emit::Html}};

// CLI11 describes them as "TEXT:{a,b}".
std::string choices_of(const CLI::Option& option) {
  std::string text = option.get_type_name();
  if (!text.ends_with('}')) return "";
  std::ranges::replace(text, ',', ' ');
  const size_t start = text.find('{') + 1;
  return text.substr(start, text.size() - 1 - start);
}

bool wants_colour(const std::string& choice) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  if (choice != "auto") return choice == "always";
  if ((refusal != nullptr && *refusal != '\0') || (terminal != nullptr && std::string_view(terminal) == "dumb"))
    return false;
  return isatty(STDERR_FILENO) != 0;
}

class CommandLineParser {
 public:
  CommandLineParser() {
    app_.set_version_flag("--version", "nxc " NX_VERSION);
    app_.footer(kExamples);
    add_run_options(add_command("run", "Compile a program and run it", command_run, 1));
    add_build_options(
        add_command("build", "Write an executable, a library, a header, assembly or IR", command_build, 1));
    CLI::App& test = add_command("test", "Run the `test` blocks", command_test, kAnyNumber);
    add_run_options(test);
    test.add_option("--filter", line_.test_filter, "Only those whose names hold this text");
    CLI::App& check = add_command("check", "Report errors", command_check, kAnyNumber);
    add_run_options(check);
    check.add_flag("--check-std", line_.options.check_all_std, "Also check the parts of std/ that nothing reaches");
    add_opt_options(add_command("opt", "Run passes on text IR and print it", command_opt, 1));
    add_command("fmt", "Put source files into the one style", command_fmt, kAnyNumber)
        .add_flag("--check", line_.only_check, "Change nothing, and fail if a file would change");
    CLI::App& lsp = add_command("lsp", "Serve an editor, on stdin and stdout", command_lsp, 0);
    add_target_options(lsp);
    add_list(lsp, "-I", line_.options.import_dirs, "A folder to import from")->take_all();
    lsp.add_flag("--stdio")->description("Some clients pass this; it is the only transport");
    CLI::App& doc = add_command("doc", "Print a reference page from doc comments", command_doc, 0);
    doc.add_option("FILE", line_.files, "Nx source")->take_all();
    doc.add_flag("--std", line_.whole_std, "Of the standard library");
    doc.require_option(1);
    add_conform_options(add_command("conform", "Compare each opcode with the interpreter", command_conform, 0));
    add_command("devices", "List the devices that can run kernels", command_devices, 0);
    CLI::App& ops = add_command("ops", "List the opcodes and what each target offers", command_ops, 0);
    ops.add_flag("--json", line_.json, "As JSON");
    ops.add_flag("--gpu", line_.only_gpu, "Only what each GPU language makes of them");
    ops.add_flag("--markdown", line_.markdown, "As the reference page");
    CLI::App& manual = add_command("manual", "Print the man page, or completions for a shell", command_manual, 0);
    manual.add_option("FORM", line_.manual_form)->check(CLI::IsMember({"man", "bash", "zsh", "fish"}));
    manual.add_option("-o", line_.output, "The file to write, in place of stdout");
  }

  std::variant<CommandLine, int> parse(std::vector<std::string> words) && {
    try {
      std::reverse(words.begin(), words.end());
      app_.parse(words);
    } catch (const CLI::ParseError& error) {
      return error.get_exit_code() == 0 ? app_.exit(error) : usage_error(error.what());
    }
    const std::string problem = resolve();
    if (!problem.empty()) return usage_error(problem);
    return std::move(line_);
  }

  std::vector<CommandHelp> describe() const {
    std::vector<CommandHelp> commands;
    for (const CLI::App* command : app_.get_subcommands({})) {
      commands.push_back({command->get_name(), command->get_description()});
      for (const CLI::Option* option : command->get_options([](auto* any) { return any->nonpositional(); })) {
        commands.back().options.push_back(
            {option->get_name(), option->get_description(), option->get_items_expected_min() > 0, choices_of(*option)});
      }
    }
    return commands;
  }

 private:
  static constexpr int kAnyNumber = -1;

  static int usage_error(std::string_view problem) {
    fmt::print(stderr, "nxc: error: {}\nFix: see `nxc --help` and `nxc COMMAND --help`\n", printable(problem));
    return kUsageError;
  }

  static CLI::Option* add_list(CLI::App& command, const char* name, std::vector<std::string>& list, const char* help) {
    return command.add_option(name, list, help)->allow_extra_args(false);
  }

  CLI::App& add_command(const char* name, const char* help, int (*function)(const CommandLine&), int file_count) {
    CLI::App& command = *app_.require_subcommand(0, 1)->add_subcommand(name, help);
    command.footer("")->callback([this, function] { line_.command = function; });
    command.option_defaults()->take_last();
    if (file_count == 1) command.add_option("FILE", line_.options.path, "Nx source or text IR")->required();
    if (file_count == kAnyNumber) command.add_option("FILE", line_.files, "Nx source")->required()->take_all();
    return command;
  }

  void add_target_options(CLI::App& command) {
    command.add_option("--target", spellings_.target, "The architecture and system")->capture_default_str();
    command.add_option("--cpu", spellings_.cpu, "A CPU level or ISA string, then features: x86-64-v3,+sha,-bmi2");
  }

  void add_vlen_option(CLI::App& command) {
    command.add_option("--vlen", line_.options.vlen, "The bits in a vector register under QEMU")
        ->check(CLI::IsMember({128, 256, 512, 1024}));
  }

  void add_board_options(CLI::App& command) {
    BoardSpellings& board = spellings_.board;
    command.add_option("--load-address", board.load_address,
                       "Where a bare-metal program starts; 0x80000000 by default");
    command.add_option("--memory-size", board.memory_size, "How much memory it has from there on; 128M by default");
    add_list(command, "--section-start", board.section_starts, "NAME=ADDRESS: where an `@section` starts")->take_all();
  }

  void add_inspection_options(CLI::App& command) {
    Options& options = line_.options;
    command.add_flag("--verify", options.verify, "Run the IR verifier and the allocation checker after every pass");
    command.add_flag("--time-passes", options.time_passes, "Show where the compiler's time goes");
    command.add_flag("--remarks", options.remarks, "Say which checks stay, and why");
    command.add_option("--dump-after", options.dump_after, "Print the IR after this pass, `load` or `all`");
  }

  void add_compile_options(CLI::App& command) {
    Options& options = line_.options;
    command.add_option("-O", spellings_.level, "How much to optimize; 2 by default")->check(CLI::Range(0, 2));
    command.add_option("-j", options.jobs, "The compiler's threads")->check(CLI::Range(1, 1024));
    add_target_options(command);
    add_board_options(command);
    command.add_flag("--unchecked", options.unchecked, "Drop index and slice checks");
    command.add_flag("-g", options.debug_info, "Keep debug information");
    add_list(command, "-I", options.import_dirs, "A folder to import from")->take_all();
    add_list(command, "-l", options.libraries, "A C library for `extern`")->take_all();
    add_list(command, "-L", options.library_dirs, "A folder with C libraries")->take_all();
    command.add_option("--device", line_.options.device, "Where `launch` runs")
        ->check(CLI::IsMember(std::vector<std::string>(std::begin(kDeviceNames), std::end(kDeviceNames))));
    command.add_option("--color", spellings_.colour, "When diagnostics are coloured")
        ->check(CLI::IsMember({"auto", "always", "never"}));
    command.add_option("--diagnostics", spellings_.diagnostics, "Their form")->check(CLI::IsMember({"text", "json"}));
    add_inspection_options(command);
    add_list(command, "--disable-pass", options.disabled_passes, "Leave these passes out")->take_all()->delimiter(',');
  }

  void add_run_options(CLI::App& command) {
    add_compile_options(command);
    command.add_flag("--interp", spellings_.interpret, "Use the IR interpreter, which checks every access");
    command.add_option("--lanes", line_.options.lanes, "The size of a subgroup on the device `interp`")
        ->check(CLI::IsMember({4, 8, 16, 32, 64}));
    command.add_flag("--time-kernels", line_.options.time_kernels, "Show how long each kernel ran, at the end");
    add_vlen_option(command);
  }

  void add_build_options(CLI::App& command) {
    command.add_option("-o", line_.output, "The file to write; `-` is stdout");
    command.add_option("--emit", spellings_.emit, "What to write")->check(CLI::IsMember(kEmitNames));
    command.add_option("--depfile", line_.depfile, "Also write a rule for Make or Ninja that lists the inputs");
    command.add_option("--function", line_.options.shown_function,
                       "The function that `--emit html` shows after each pass");
    add_compile_options(command);
  }

  void add_opt_options(CLI::App& command) {
    add_list(command, "--passes", line_.passes, "The passes, in order")->take_all()->delimiter(',');
    command.add_option("-o", line_.output, "The file to write, in place of stdout");
    add_inspection_options(command);
  }

  void add_conform_options(CLI::App& command) {
    command.add_option("OPCODE", line_.opcodes, "Only these, by mnemonic or Nx spelling")->take_all();
    add_target_options(command);
    add_vlen_option(command);
    command.add_option("--device", line_.options.device, "Check this device, in place of a target")
        ->check(CLI::IsMember(std::vector<std::string>(std::begin(kDeviceNames), std::end(kDeviceNames))))
        ->each([this](const std::string&) { line_.names_device = true; });
    command.add_option("--seed", line_.seed, "Of the random inputs")->capture_default_str();
    command.add_flag("--verify", line_.options.verify, "Also run the IR verifier and the allocation checker");
    command.add_flag("--interp", spellings_.interpret, "Check the optimizer alone, by interpreting what it makes");
  }

  // Gives what is wrong, or nothing.
  std::string resolve() {
    if (line_.command == nullptr) return "no command is given";
    Options& options = line_.options;
    line_.engine = spellings_.interpret ? Engine::Interpreter : Engine::Compiled;
    options.interprets = spellings_.interpret;
    line_.emit = kEmitNames.at(spellings_.emit);
    options.colour = wants_colour(spellings_.colour) ? Colour::Yes : Colour::No;
    const bool is_cpu = options.target.arch == Arch::X86 || options.target.arch == Arch::Riscv;
    const bool is_text = line_.emit == Emit::Assembly || line_.emit == Emit::Ir || line_.emit == Emit::Html;
    options.traces_traps = options.debug_info && is_cpu && !spellings_.interpret && !is_text;
    options.warnings = line_.command == command_check;
    options.json_diagnostics = spellings_.diagnostics == "json";
    options.shows_progress = !options.json_diagnostics;
    // The optimizer may remove a wrong access, and the interpreter is there to find those.
    options.level = spellings_.level.value_or(spellings_.interpret ? 0 : 2);

    std::string problem = apply_target_name(options.target, spellings_.target);
    if (options.target.arch == Arch::Gpu) options.gpu_language = spellings_.target;
    options.writes_es_module = line_.output.ends_with(".js") || line_.output.ends_with(".mjs");
    if (problem.empty()) problem = apply_cpu(options.target, spellings_.cpu);
    if (problem.empty()) problem = apply_board(options.board, options.target, spellings_.board);
    // The linker would take its next word for the name.
    if (std::ranges::count(options.libraries, "") > 0) return "-l needs the name of a library";
    return problem.empty() ? check_pass_names() : problem;
  }

  std::string check_pass_names() const {
    const Options& options = line_.options;
    std::vector<std::string> named = line_.passes;
    for (const std::string& name : options.disabled_passes) {
      if (is_required_pass(name)) return fmt::format("the pass `{}` cannot be disabled", name);
      named.push_back(name);
    }
    const std::string& dumped = options.dump_after;
    if (!dumped.empty() && dumped != "load" && dumped != "all") named.push_back(dumped);

    const std::vector<std::string_view> known = pass_names();
    for (const std::string& name : named) {
      if (std::find(known.begin(), known.end(), name) != known.end()) continue;
      return fmt::format("unknown pass `{}`; the passes are {}", name, CLI::detail::join(known, ", "));
    }
    return "";
  }

  CLI::App app_{"nxc compiles Nx, a small systems language.", "nxc"};
  CommandLine line_;
  Spellings spellings_;
};

// CLI11 takes `=` after long options only.
void drop_short_assignments(std::vector<std::string>& words) {
  for (std::string& word : words) {
    if (word.size() > 3 && word[0] == '-' && word[1] != '-' && word[2] == '=') word.erase(2, 1);
  }
}

}  // namespace

std::vector<CommandHelp> describe_commands() { return CommandLineParser().describe(); }

std::variant<CommandLine, int> parse_command_line(std::vector<std::string> words) {
  const auto dashes = std::find(words.begin(), words.end(), "--");
  std::vector<std::string> program_arguments(dashes == words.end() ? dashes : dashes + 1, words.end());
  words.erase(dashes, words.end());
  drop_short_assignments(words);

  std::variant<CommandLine, int> parsed = CommandLineParser().parse(std::move(words));
  if (auto* line = std::get_if<CommandLine>(&parsed)) line->program_arguments = std::move(program_arguments);
  return parsed;
}

}  // namespace nx
