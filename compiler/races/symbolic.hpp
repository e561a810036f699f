// What one work-item computes, as terms over its indexes, its loop counters and the launch's
// unknowns.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "ir/nodes.hpp"
#include "races/term.hpp"

namespace clkc::races {

/// A number, a pointer or an aggregate, as far as it is known.
struct Value {
  struct Part;

  Term term = {};                        // the whole number, or a pointer's offset in bytes
  const ir::Variable* object = nullptr;  // what a pointer leads into
  std::vector<Part> parts;               // the scalars in an aggregate

  // Of a value without a term.
  std::vector<Term> inputs = {};   // two items with equal inputs have equal values
  bool is_loaded = false;          // it comes from shared memory
  bool has_own_part = false;       // something that differs by item is added or multiplied in
  bool hides_test = false;         // a test on the item went into it, which few items may pass
  bool picks_input = false;        // it may be one of its inputs unchanged, as a minimum is
  std::vector<Term> choices = {};  // it is one of these few, if there are any

  /// The terms that it may be; none if it could be anything.
  [[nodiscard]] std::vector<Term> candidates() const { return term ? std::vector{term} : choices; }

  /// An unknown value computed from this and `other`.
  [[nodiscard]] Value mixed_with(const Value& other) const;
  [[nodiscard]] Value as_unknown() const;

  [[nodiscard]] Value part(std::uint64_t offset, const ir::Type* type) const;
  void set_part(std::uint64_t offset, const ir::Type* type, const Value& value);
};

struct Value::Part {
  std::uint64_t offset;
  const ir::Type* type;
  Value value;
};

/// `test ? first : second`.
Value chosen(const Value& test, const Value& first, const Value& second);

/// What a path depends on besides its terms. Later ones say less.
enum class Guard : std::uint8_t {
  none,
  ordered_data,  // a loaded value is above or below something, as any number of items' may be
  derived_data,  // the same of a value made from several, which an invariant may tie
  other_data,    // tests on data that perhaps only one item passes
  opaque,        // something that the analysis lost track of
};

struct Reach {
  Term condition;
  Term is_defined;  // on the way there is no division by zero, bad index or the like
  Guard guard = Guard::none;
  const ir::Expr* data_test = nullptr;  // the last one that raised `guard`
};

struct Access {
  enum class Kind : std::uint8_t { read, write, atomic };

  Kind kind;
  Value place;
  std::string name;  // of the object, as the source spells it
  const ir::Type* type;
  Reach reach;
  int phase;  // how many barriers came before
  ir::Location location;
  ir::CallChain calls;
  bool is_in_loop;
  int serial;                     // its place in the order of the code
  std::vector<Term> stored = {};  // the inputs of what it writes
  bool is_update = false;         // it stores what it computes from the same element
  bool may_keep_value = false;    // it may store what was there, as in `x = min(x, y)`
};

struct Barrier {
  Reach reach;
  ir::Location location;
  ir::CallChain calls;
};

/// Which round of a loop an item is in.
struct Round {
  Term number;
  Term is_late;  // it is one of the last two; no term if data ends the loop
};

/// One work-item's dealings with memory that it shares.
struct Trace {
  std::vector<Access> accesses;
  std::vector<Barrier> barriers;
  std::vector<Round> rounds;

  Term passes_asserts;
  unsigned uses = 0;  // what occurs in its arithmetic and its addresses
};

inline bool is_whole(const ir::Type* type) { return type->is_integer() || type->is_bool(); }

/// The values of an integer type or of bool.
Interval range_of(const ir::Type* type);

/// C++'s operation on unbounded integers, or no term. `is_defined` gains what C++ demands of it.
Term apply(ir::Op op, Term a, Term b, Term& is_defined);

}  // namespace clkc::races
