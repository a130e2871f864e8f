// driver/header/js_types.h: Nx types as JavaScript sees them: a row each of the table that runtime/host/bindings.mjs
// reads, and their spelling in TypeScript.
#pragma once

#include <map>

#include "driver/header/c_names.h"
#include "driver/header/type_walk.h"
#include "frontend/check/program.h"

namespace nx {

// Which way a value goes. Nx takes more forms than it gives.
enum class Direction : bool { IntoNx, OutOfNx };

class JsTypes {
 public:
  explicit JsTypes(const front::Program& program);

  // Where an error about the types that follow is shown.
  void blame(Location declaration) { walk_.location = declaration; }

  // A `str` that is text comes out as a string, and any other as bytes.
  u32 row_of(front::SourceTypeId type, bool is_text = false);
  std::string spell(front::SourceTypeId type, Direction direction);

  // These two cover the types that have been asked about.
  std::string table();
  std::string declarations();

 private:
  std::string row(front::SourceTypeId id, bool is_text);
  std::string field_rows(std::span<const front::Field> fields);
  std::string direct_scalar(front::SourceTypeId id) const;
  std::string spell_items(front::SourceTypeId id, Direction direction);
  const std::string& name_of(front::SourceTypeId id, Direction direction);
  std::string declaration(front::SourceTypeId id, Direction direction);

  const front::Program& program_;
  const front::SourceTypes& types_;
  std::map<std::pair<front::SourceTypeId, bool>, u32> row_numbers_;
  std::vector<std::pair<front::SourceTypeId, bool>> rows_;
  std::map<std::pair<front::SourceTypeId, Direction>, std::string> names_;
  std::vector<std::pair<front::SourceTypeId, Direction>> named_;
  CScope scope_;
  TypeWalk walk_;
};

// Starts with the names that a declaration file cannot take.
CScope typescript_scope();

// As a JavaScript string literal.
std::string js_string(std::string_view text);

}  // namespace nx
