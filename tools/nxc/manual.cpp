// tools/nxc/manual.cpp: `nxc manual`: the man page and shell completions, made from the commands as they are declared.
#include "driver/outputs.h"
#include "tools/nxc/command_line.h"

namespace nx {
namespace {

constexpr std::string_view kManHead = R"(.TH NXC 1 "" "nxc )" NX_VERSION R"("
.SH NAME
nxc \- compile Nx, a small systems language
.SH SYNOPSIS
.B nxc
.I COMMAND
[\fIOPTION\fR]... [\fIFILE\fR]... [\-\- \fIARGUMENT\fR...]
.SH COMMANDS
)";

constexpr std::string_view kManTail = R"(.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.TP
.B NXC_CC
The C compiler that links programs which use \fBextern\fR.
.SH EXIT STATUS
0 on success, 1 for errors in the input, 2 for wrong usage, 70 for an internal error.
\fBnxc run\fR ends as the program does: 101 after a trap.
)";

// `special` lists the characters that get a backslash.
std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string man_page(std::span<const CommandHelp> commands) {
  std::string text(kManHead);
  for (const CommandHelp& command : commands) {
    text += fmt::format(".SS nxc {}\n{}.\n", command.name, with_backslashes(command.help, "-"));
    for (const OptionHelp& option : command.options) {
      text += fmt::format(".TP\n\\fB{}\\fR{}\n\\&{}{}{}.\n", with_backslashes(option.name, "-"),
                          option.takes_value ? " \\fIVALUE\\fR" : "", with_backslashes(option.help, "-"),
                          option.choices.empty() ? "" : ": ", with_backslashes(option.choices, "-"));
    }
  }
  return text + std::string(kManTail);
}

std::string bash_completion(std::span<const CommandHelp> commands) {
  std::string names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names += command.name + " ";
    std::string options;
    for (const OptionHelp& option : command.options) {
      options += option.name + " ";
      if (!option.choices.empty())
        cases += fmt::format("    {}:{}:*) words='{}' ;;\n", command.name, option.name, option.choices);
    }
    cases += fmt::format("    {}:*:-*) words='{}' ;;\n", command.name, options);
  }
  return fmt::format(R"(_nxc() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$word in
    *:nxc:* | *:*/nxc:*) words='{}--help --version' ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _nxc nxc
)",
                     names, cases);
}

std::string zsh_completion(std::span<const CommandHelp> commands) {
  std::string text = "#compdef nxc\ncase $words[2] in\n";
  std::string names;
  for (const CommandHelp& command : commands) {
    names += " " + command.name;
    text += fmt::format("  {}) _arguments '*:file:_files'", command.name);
    for (const OptionHelp& option : command.options) {
      const std::string value = option.choices.empty() ? ":value:_files" : ":value:(" + option.choices + ")";
      text += fmt::format(" \\\n    \"*{}[{}]{}\"", option.name, with_backslashes(option.help, "`\"$[]"),
                          option.takes_value ? value : "");
    }
    text += " ;;\n";
  }
  return text + "  *) compadd" + names + " ;;\nesac\n";
}

std::string fish_completion(std::span<const CommandHelp> commands) {
  std::string text;
  for (const CommandHelp& command : commands) {
    text += fmt::format("complete -c nxc -f -n __fish_use_subcommand -a {} -d '{}'\n", command.name,
                        with_backslashes(command.help, "'"));
    for (const OptionHelp& option : command.options) {
      const bool is_long = option.name.starts_with("--");
      const std::string value = option.choices.empty() ? " -r" : " -x -a '" + option.choices + "'";
      text += fmt::format("complete -c nxc -n '__fish_seen_subcommand_from {}' -{} {}{} -d '{}'\n", command.name,
                          is_long ? 'l' : 's', option.name.substr(is_long ? 2 : 1), option.takes_value ? value : "",
                          with_backslashes(option.help, "'"));
    }
  }
  return text;
}

}  // namespace

int command_manual(const CommandLine& line) {
  const std::vector<CommandHelp> commands = describe_commands();
  const std::string text = line.manual_form == "bash"   ? bash_completion(commands)
                           : line.manual_form == "zsh"  ? zsh_completion(commands)
                           : line.manual_form == "fish" ? fish_completion(commands)
                                                        : man_page(commands);
  return with_compilation(line.options, [&](Compilation& compilation) {
    const std::string path = line.output.empty() ? "-" : line.output;
    return write_output(path, text, FileMode::Plain, compilation.diagnostics) ? kSuccess : kInputError;
  });
}

}  // namespace nx
