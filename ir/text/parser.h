// ir/text/parser.h: what the parsers of declarations and of bodies share.
#pragma once

#include <unordered_map>

#include "ir/body.h"
#include "ir/module.h"
#include "ir/text/reader.h"

namespace nx::text {

// A value's name where it is defined.
struct Definition {
  Token name;
  AddressSpace space = AddressSpace::Generic;
};

struct Parser {
  Parser(const SourceFile& file, Diagnostics& diagnostics, Module& module);

  FuncId function_name();
  GlobalId global_name();
  // Up to and with the colon.
  Definition definition();
  // `names` receives those of the parameters.
  SignatureId signature(std::vector<Definition>* names = nullptr);
  // Nothing without `at`.
  Location location();
  u32 alignment();

  Reader in;
  Module& module;
  // These are only searched, never walked.
  std::unordered_map<std::string, FuncId> functions;
  std::unordered_map<std::string, GlobalId> globals;
  std::unordered_map<std::string, SignatureId> signatures;
  std::unordered_map<std::string_view, Op> opcodes;
};

// Reads from the line after the opening brace, and verifies the result.
void parse_body(Parser& parser, FuncId function, std::span<const Definition> params, Body& body);

}  // namespace nx::text
