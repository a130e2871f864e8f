// driver/header/c_types.h: Nx types in C, and the definitions that they need.
#pragma once

#include <map>

#include "driver/header/c_names.h"
#include "driver/header/type_walk.h"
#include "frontend/check/program.h"

namespace nx {

class CTypes {
 public:
  // The names of types and of enum constants go into `globals`.
  CTypes(const front::Program& program, CScope& globals) : program_(program), globals_(globals) {}

  // Where an error about the types that follow is shown.
  void blame(Location declaration) { walk_.location = declaration; }

  // `declarator` with its type around it, as in "float (*rows)[4]". `locals` may hide the names of types.
  std::string declare(front::SourceTypeId type, const std::string& declarator, const CScope& locals = {});
  // The same for a parameter or result, where C needs a struct around an array.
  std::string declare_passed(front::SourceTypeId type, const std::string& declarator, const CScope& locals = {});

  // Of all types that have been named so far.
  std::string definitions() &&;

 private:
  struct Member {
    std::string name;
    front::SourceTypeId type;
    u32 offset = 0;
    std::string doc;
  };

  std::string declare_qualified(front::SourceTypeId id, std::string declarator, bool is_const, const CScope& locals);
  std::string declare_function_pointer(front::SourceTypeId id, const std::string& declarator);
  std::string spell(front::SourceTypeId id, const CScope& locals);
  const std::string& name_of(front::SourceTypeId id);

  void define(front::SourceTypeId id);
  void define_parts(front::SourceTypeId id);
  std::string type_definition(front::SourceTypeId id);
  std::string enum_constants(front::SourceTypeId id);
  std::string struct_body(front::SourceTypeId id);
  std::string payload_union(front::SourceTypeId id);
  std::string list_members(std::vector<Member> members, u32 start, std::string_view indent);
  std::string doc_of(front::SourceTypeId id) const;
  std::map<front::NameId, std::string> docs_of_members(front::SourceTypeId id) const;

  const front::Program& program_;
  CScope& globals_;
  std::map<front::SourceTypeId, std::string> names_;
  std::vector<front::SourceTypeId> named_;
  std::set<front::SourceTypeId> defined_;
  std::string definitions_;
  TypeWalk walk_;
  bool is_defining_ = false;
};

}  // namespace nx
