// The IR: structured statements over expressions.
//
// Expressions are immutable and may be shared. Anything with a side effect (a store, or a call of
// a function that is not pure) is a whole statement, which is what fixes C++'s order of evaluation.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/error.hpp"
#include "ir/types.hpp"

namespace clkc::ir {

struct Expr;
struct Function;

struct Variable {
  enum class Storage : std::uint8_t {
    automatic,  // a parameter or a local
    table,      // constant data of the program
    group,      // one per work-group
    captured,   // given to the kernel by its launch
  };

  std::string name;
  const Type* type = nullptr;
  Storage storage = Storage::automatic;
  Space space = Space::private_;      // where it lives
  std::uint64_t align = 0;            // if it was given more than its type's
  const Expr* initializer = nullptr;  // of a table
  const Expr* last_name = nullptr;    // a node that its uses share
  bool temporary = false;             // not the user's own, so it may be folded away
  bool is_anonymous = false;          // its name says little, so a better one may replace it
  bool loop_scoped = false;           // declared by the `for` that follows it
  bool is_reference = false;          // a pointer that is never null
  bool may_change = false;            // captured, from storage that a kernel could write

  [[nodiscard]] bool is_automatic() const { return storage == Storage::automatic; }
};

/// A function of OpenCL C or of the prelude.
struct Builtin {
  std::string name;
  bool pure = true;
  bool atomic = false;
  bool synchronises = false;            // all items of a group must reach it
  bool suffixed = false;                // its name ends with the space of its first pointer
  std::uint32_t written_arguments = 0;  // a bit for each pointer it writes through
};

enum class Op : std::uint8_t {
  // Places. Used as a value, a place is read.
  variable,
  deref,
  member,
  index,
  // Leaves.
  literal,
  zero,  // an aggregate of zero bytes
  text,  // a string for printf
  function_address,
  host_pointer,  // something captured that means nothing on a device; `text` says what a use does
  // Numbers. Operands already have the type in which the operation is done.
  negate,
  bit_not,
  logical_not,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  logical_and,
  logical_or,
  select,
  cast,
  bit_cast,
  /// (index, size): the index, after a check. A third operand says how many elements in the index
  /// counts from. Only as the last operand of an access, or as a statement.
  bounded,
  // Pointers.
  address,
  pointer_add,
  pointer_difference,
  byte_offset,  // (pointer, bytes), as a pointer of another type
  // The rest.
  aggregate,  // an operand per field, or for a union's `field`, or per leading element
  builtin,
  call,
  indirect_call,  // the function pointer comes first
};

struct Expr {
  Op op = Op::literal;
  bool proved_at_launch : 1 = false;  // of a check
  bool is_of_view : 1 = false;        // of a check: a span claims that size, and may be wrong
  std::uint16_t depth = 1;            // which stops at its largest value
  std::uint32_t weight = 1;           // how many nodes it prints as
  const Type* type = nullptr;
  std::vector<const Expr*> operands = {};
  std::uint64_t bits = 0;  // of a literal: an integer extended by its sign, or a float's encoding
  Variable* variable = nullptr;
  const Field* field = nullptr;
  Function* callee = nullptr;
  const Builtin* builtin = nullptr;
  std::string_view text = {};  // also the name that the user gave a literal
  Location location = {};  // of calls, dereferences and checks; other nodes use their statement's

  [[nodiscard]] const Expr* operand(std::size_t position = 0) const { return operands[position]; }
  [[nodiscard]] bool is_literal() const { return op == Op::literal; }
  [[nodiscard]] bool is_literal(std::uint64_t value) const { return is_literal() && bits == value; }
  [[nodiscard]] bool is_part() const { return op == Op::member || op == Op::index; }
  [[nodiscard]] bool is_comparison() const { return op >= Op::equal && op <= Op::greater_equal; }
  [[nodiscard]] bool is_binary() const { return op >= Op::add && op <= Op::logical_or; }
  [[nodiscard]] bool is_division() const { return op == Op::divide || op == Op::remainder; }
  /// Whether the first operand decides which others are evaluated.
  [[nodiscard]] bool is_conditional() const {
    return op == Op::select || op == Op::logical_and || op == Op::logical_or;
  }
  [[nodiscard]] std::int64_t signed_value() const { return static_cast<std::int64_t>(bits); }
  [[nodiscard]] double floating_value() const;
};

/// C's spelling of a unary or binary operator.
const char* operator_spelling(Op op);

/// How a loop's iterations run.
enum class LoopKind : std::uint8_t {
  serial,
  parallel,  // its body once for each of the items that a schedule runs together; it has no head
  vector,
  unrolled,
  unrolled_if_fixed,  // in a variant that has the launch's sizes as constants
  window,             // unrolled far, so that items find the loads that they share
  long_sum,           // of floats, which may not be vectorised, so CPUs unroll it a little
  checked_chunk,      // likewise, where its checks rule out vectors
};

struct Stmt;
using Block = std::vector<Stmt>;

struct Stmt {
  enum class Kind : std::uint8_t {
    declare,         // `variable`, with `value` if it has one
    assign,          // `value` to `target`
    evaluate,        // `value`
    if_,             // `value`, `body`, `other`
    loop,            // `head`, `body`, `other`, forever; `continue` goes to `other`
    loop_condition,  // leaves the loop unless `value`; last in `head`, or in `other` for do-while
    switch_,         // `value`, `body`
    case_,           // `value`; none for the default
    break_,
    continue_,
    return_,  // `value`, if any
    label,    // `text`
    goto_,    // `text`
    fail,     // ends the work-item with the message `text`
  };

  Kind kind = Kind::evaluate;
  Location location = {};
  Variable* variable = nullptr;
  const Expr* target = nullptr;
  const Expr* value = nullptr;
  Block head = {};
  Block body = {};
  Block other = {};
  std::string_view text = {};           // of a loop, the user's pragma before it
  const Diagnostic* refusal = nullptr;  // makes a `fail` an error, unless it proves unreachable
  LoopKind loop_kind = LoopKind::serial;
  bool is_tried_first = false;  // of a loop: it finishes after a bad index, and is then run again
  bool may_reorder = false;     // of a loop: its float sums, as those of `std::reduce`
  bool carries_floats = false;  // of a loop: each iteration may store to the same float

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  [[nodiscard]] bool is_jump() const {
    return is(Kind::break_) || is(Kind::continue_) || is(Kind::return_) || is(Kind::goto_);
  }
};

/// What running some code can do, apart from changing its own variables.
struct Effects {
  bool reads_memory = false;
  bool writes_memory = false;
  bool may_fail = false;
  bool synchronises = false;

  [[nodiscard]] bool pure() const { return !writes_memory && !may_fail && !synchronises; }
};

struct Function {
  enum class Role : std::uint8_t {
    ordinary,
    plumbing,     // a constructor or the like, which the user does not think of as a call
    forwarder,    // only calls the function that took over its body
    vouches,      // clk::race_free, which stays a call so that the race checker sees it
    mixed_store,  // stores through a pointer that may lead to several spaces
    copy_bytes,   // (to, from, size): moves any pointers among the bytes too
  };

  /// A parameter of the source, which the parts of a captured object may have replaced.
  struct WrittenParameter {
    std::string name;
    std::optional<std::string> captured = {};  // the start of those parts' names
  };

  std::string name = {};
  const Type* owner = nullptr;  // the class it belongs to, for its name in OpenCL C
  std::string display_name = {};
  Location location = {};
  Role role = Role::ordinary;
  const Type* result = nullptr;
  std::vector<Variable*> parameters = {};
  std::vector<WrittenParameter> written_parameters = {};  // empty while none was replaced
  Block body = {};
  Effects effects = {true, true, true, false};
  bool simplified = false;
  bool is_recursive = false;  // one of a copy for each depth; inlining those would multiply them
  Function* for_locals = nullptr;  // what to inline instead, when `self` is a local variable
};

}  // namespace clkc::ir
