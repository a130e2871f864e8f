// tools/fuzz/writer.h: the state of the generator. Each program draws a few types and leaves some features out, so that
// the rest meet each other often (Groce et al., "Swarm Testing").
//
// Every compound expression is in parentheses, and every statement on a line of its own, which the reducer relies on.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/random.h"
#include "tools/fuzz/generator.h"

namespace nx::fuzz {

enum class Kind : u8 { Bool, Integer, Float, Vector, Array, Struct, Enum, Choice, Slice, Pointer };

using TypeIndex = u32;

struct SourceType {
  Kind kind = Kind::Bool;
  std::string name;
  u32 bits = 0;  // of a number; of a type parameter, the fewest that it may have
  bool is_signed = false;
  TypeIndex element = 0;         // or lane, or pointee
  u32 count = 0;                 // of elements, lanes or variants; the fewest elements of a slice
  std::vector<TypeIndex> parts;  // a struct's fields, or the payload of each variant after the first
  bool is_parameter = false;
  // Of a choice: it also has a variant `Address`, which is never made, but whose bytes the others share.
  bool has_address = false;
};

// A variable, or a part of one.
struct Place {
  std::string text;
  TypeIndex type = 0;
  bool is_writable = false;
  std::vector<std::string> indexes;  // of a loop's counter: the arrays and slices that it stays within
};

struct Callee {
  std::string name;
  std::vector<TypeIndex> params;
  TypeIndex result = 0;
  u32 cost = 0;
  bool is_recursive = false;  // then it takes a depth first
};

// An array in shared or global memory, with an element for each thread.
struct Cells {
  std::string name;
  TypeIndex type = 0;
  bool is_shared = false;

  // The element of that thread of this block.
  std::string of(const std::string& thread) const { return name + (is_shared ? "[" : "[first + ") + thread + "]"; }
};

// Each `{}` takes the next piece. A braced list is evaluated in order, which arguments are not, and a seed must give
// the same program under every C++ compiler.
std::string fill(std::string_view pattern, std::initializer_list<std::string> pieces);

class Writer {
 public:
  Writer(Subject subject, u64 seed, std::string prefix)
      : subject_(subject), random_(seed), prefix_(std::move(prefix)) {}
  std::string run();
  bool uses_subgroups() const { return uses_subgroups_; }

 private:
  static constexpr TypeIndex kBool = 0;
  static constexpr u32 kMostTrips = 300;

  // types.cpp
  void choose_types();
  TypeIndex add_type(const SourceType& type);
  TypeIndex integer_type(u32 bits, bool is_signed);
  TypeIndex vector_type(TypeIndex lane, u32 count);
  TypeIndex array_type(TypeIndex element, u32 count);
  TypeIndex derived_type(Kind kind, TypeIndex element);
  void add_struct();
  void add_enum();
  void add_choice();
  std::optional<TypeIndex> type_of_kind(Kind kind);
  TypeIndex any_integer() { return *type_of_kind(Kind::Integer); }
  TypeIndex any_number() { return random_.pick(numbers_); }
  TypeIndex any_value() { return random_.one_in(2) ? any_number() : random_.pick(values_); }
  TypeIndex any_type();
  TypeIndex small_value();
  u32 count_scalars(TypeIndex type) const;
  std::string name_of(TypeIndex type) const { return types_[type].name; }
  std::string variant(TypeIndex type, u32 number) const;

  // places.cpp
  bool leads_to(TypeIndex from, TypeIndex wanted) const;
  std::optional<Place> find_place(TypeIndex wanted, bool must_be_writable, u32 depth);
  std::optional<Place> find_sequence(std::optional<TypeIndex> element, bool must_be_writable);
  Place step_toward(const Place& place, TypeIndex wanted, u32 depth);
  std::string index_into(const Place& place, u32 depth);
  std::string below(u32 limit, u32 depth);
  std::optional<std::string> punned_pointer(TypeIndex pointee);
  bool can_make(TypeIndex type);
  std::string reference(TypeIndex type, u32 depth);
  bool risks_trap() { return may_trap_ && random_.one_in(8); }

  // expressions.cpp
  std::string expression(TypeIndex type, u32 depth);
  std::string leaf(TypeIndex type, u32 depth);
  std::string number(TypeIndex type);
  std::string literal(TypeIndex type, u32 depth);
  std::string unknown(TypeIndex type);
  std::string hidden(const std::string& constant);
  std::string condition(u32 depth);
  std::string integer(TypeIndex type, u32 depth);
  std::string integer_from_other(TypeIndex type, u32 depth);
  std::optional<std::string> from_bytes(TypeIndex type);
  std::string division(TypeIndex type, u32 depth);
  std::string shift_count(u32 bits, u32 depth);
  std::string real(TypeIndex type, u32 depth);
  std::string vector(TypeIndex type, u32 depth);
  std::string shuffle(TypeIndex type, u32 depth);
  std::string from_vector(TypeIndex lane, u32 depth);
  std::optional<std::string> call(TypeIndex result, u32 depth);
  std::string binary(std::string_view pattern, TypeIndex type, u32 depth);

  // statements.cpp
  void line(const std::string& text) { out_ += std::string(2 * size_t{indent_}, ' ') + text + '\n'; }
  void block(const std::string& head, std::vector<Place> bound, u32 statements, const std::string& first_line = "");
  void statement();
  void declaration(TypeIndex type, bool is_unknown);
  void assignment();
  void branch();
  void match();
  void match_variants(TypeIndex type);
  void take_payload();
  void run_of_elements();
  void pointer_by_path();
  void jump();
  void show(const Place& place);
  std::string fresh_name(char letter) { return letter + std::to_string(name_count_++); }

  // loops.cpp
  bool has_room_for(u32 trips) const { return trips_ * trips <= kMostTrips; }
  void loop_body(const std::string& head, std::vector<Place> bound, u32 trips, const std::string& first_line = "");
  void loop();
  void array_loop();
  void pointer_loop();
  void edge_loop();
  void rotating_loop();
  Place buffer_of(TypeIndex element, u32 count);

  // windows.cpp
  void window_loop();
  Place window_into(const Place& buffer, u32 offset, u32 count);
  void lane_statement(const std::vector<Place>& elements, const Place& total, const std::string& counter);

  // comparisons.cpp
  void comparison_web();
  std::string related_term(TypeIndex type, const std::vector<std::string>& terms);
  std::string related_test(const std::vector<std::string>& terms);
  void web_level(TypeIndex type, std::vector<std::string> terms, const std::string& items, u32 depth);

  // generator.cpp
  void add_constant();
  void add_global();
  void add_function();
  void add_generic_function();
  void function_body(const std::string& head, const Callee& callee, u32 statements);
  void write_statements(u32 count);
  void show_scope();
  void add_main();

  // kernels.cpp
  void add_kernel_program();
  void add_shared_cells();
  void add_kernel(std::string_view shape, const std::vector<Place>& params);
  void add_launcher(const std::vector<Place>& params);
  void kernel_statement();
  void atomic();
  void exchange();
  void block_together();
  void subgroup_operation();
  std::string agreed_number();
  std::string vote(u32 depth);
  bool is_together() const { return indent_ == together_indent_; }

  Subject subject_;
  SeededRandom random_;
  std::string prefix_;
  std::string out_;
  u32 indent_ = 0;
  u32 name_count_ = 0;

  std::vector<SourceType> types_;
  std::vector<TypeIndex> numbers_;  // the program's own
  std::vector<TypeIndex> values_;   // all that a variable may hold
  std::vector<Callee> callees_;
  std::vector<std::string> generics_;  // each takes two integers of one type
  bool may_trap_ = false;
  u32 left_out_ = 0;  // a bit for each kind of statement

  std::vector<Place> scope_;
  std::vector<std::string> loop_labels_;
  std::optional<TypeIndex> result_;  // none where `return` is not allowed
  u32 trips_ = 1;                    // how often the current statement may run in one call
  u32 cost_ = 0;                     // how many statements one call may run
  u32 statements_left_ = 0;
  bool is_plain_ = false;  // only assignments, without calls or division: for the vectorizer, and for `defer`

  std::vector<Cells> cells_;
  u32 threads_ = 0;          // of a block
  u32 together_indent_ = 0;  // a statement at this depth is reached by all of them
  bool uses_subgroups_ = false;
  bool is_on_device_ = false;  // in the kernel, or in a function that it calls
  bool is_in_kernel_ = false;
  bool may_leave_kernel_ = false;  // no barrier follows
};

}  // namespace nx::fuzz
