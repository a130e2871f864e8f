// tools/nxc/command_line.h: what the user asked for, and the commands that do it.
#pragma once

#include <functional>
#include <variant>

#include "driver/build.h"
#include "driver/failures.h"
#include "driver/run.h"

namespace nx {

struct CommandLine {
  int (*command)(const CommandLine&) = nullptr;
  Options options;
  std::vector<std::string> files;              // of a command that takes several; the others have `options.path`
  std::vector<std::string> program_arguments;  // after `--`
  Engine engine = Engine::Compiled;
  Emit emit = Emit::Executable;
  std::string output;
  std::string depfile;
  std::string test_filter;
  std::string manual_form = "man";
  std::vector<std::string> passes;
  std::vector<std::string> opcodes;
  bool names_device = false;  // for `conform`
  u64 seed = 1;
  bool only_check = false;
  bool whole_std = false;
  bool json = false;
  bool markdown = false;
  bool only_gpu = false;
};

// Or the exit status, once help or a usage error has been printed.
std::variant<CommandLine, int> parse_command_line(std::vector<std::string> words);

struct OptionHelp {
  std::string name;
  std::string help;
  bool takes_value = false;
  std::string choices;  // with spaces between them; empty where any value will do
};

struct CommandHelp {
  std::string name;
  std::string help;
  std::vector<OptionHelp> options;
};

std::vector<CommandHelp> describe_commands();

// One file each.
int command_build(const CommandLine& line);
int command_check(const CommandLine& line);
int command_conform(const CommandLine& line);
int command_doc(const CommandLine& line);
int command_fmt(const CommandLine& line);
int command_lsp(const CommandLine& line);
int command_manual(const CommandLine& line);
int command_devices(const CommandLine& line);
int command_ops(const CommandLine& line);
int command_opt(const CommandLine& line);
int command_run(const CommandLine& line);
int command_test(const CommandLine& line);

// Calls `work`, which gives an exit status or, after an error, nothing. Then prints the compilation's report, and
// turns an internal error into its exit status.
int with_compilation(const Options& options, const std::function<std::optional<int>(Compilation&)>& work);
// The same for each of the files. `work` gives false after an error, and the worst status counts.
int for_each_file(const CommandLine& line, const std::function<bool(Compilation&)>& work);

}  // namespace nx
