// What one work-item computes, as terms over its indexes, its loop counters and the launch's
// unknowns.
#pragma once

#include <z3++.h>

#include <map>
#include <optional>
#include <vector>

#include "ir/nodes.hpp"

namespace clkc::races {

/// A number, a pointer or an aggregate, as far as it is known.
struct Value {
  /// A bit-vector: the whole number, or a pointer's offset in bytes. None if it is not known.
  std::optional<z3::expr> term = {};
  const ir::Variable* object = nullptr;                     // what a pointer leads into
  std::vector<std::pair<std::uint64_t, Value>> parts = {};  // the known scalars in an aggregate

  // Of an unknown value.
  std::vector<z3::expr> inputs = {};  // two items with equal inputs have equal values
  bool is_loaded = false;             // it comes from shared memory
  bool has_own_part = false;          // it is a sum with something known that differs by item

  /// An unknown value computed from this and `other`.
  [[nodiscard]] Value mixed_with(const Value& other) const;
  [[nodiscard]] Value as_unknown() const { return mixed_with({}); }
};

/// What a path depends on besides its terms. Later ones say less.
enum class Guard : std::uint8_t {
  none,
  ordered_data,  // loaded values are above or below something, as any number of items' may be
  other_data,    // a test on loaded values that perhaps only one item passes
  opaque,        // something that the analysis lost track of
};

struct Reach {
  z3::expr condition;
  Guard guard = Guard::none;
};

struct Access {
  enum class Kind : std::uint8_t { read, write, atomic };

  Kind kind;
  Value place;
  const ir::Type* type;
  Reach reach;
  int phase;  // how many barriers came before
  ir::Location location;
  ir::CallChain calls;
  const ir::Expr* stored = nullptr;
  std::vector<z3::expr> stored_inputs = {};
  bool is_update = false;  // it stores what it computes from the same element
};

struct Barrier {
  Reach reach;
  ir::Location location;
  ir::CallChain calls;
};

/// One work-item's dealings with memory that it shares.
struct Trace {
  std::vector<Access> accesses;
  std::vector<Barrier> barriers;
  std::vector<z3::expr> iterations;  // which round of each loop
  std::vector<z3::expr> unknowns;    // captured numbers and sizes
};

/// The variables that describe a launch and one item of it, by dimension.
struct Geometry {
  Geometry(z3::context& context, int rank);

  std::vector<z3::expr> extent;
  std::vector<z3::expr> group_size;
  std::vector<z3::expr> id;  // within its group, if there are groups
  std::vector<z3::expr> group;
};

z3::expr resized(const z3::expr& term, bool is_signed, unsigned bits);

/// An operation on whole numbers, with bools as 8 bits. `defined` gains what C++ demands of it.
z3::expr apply(const ir::Expr* node, const std::vector<z3::expr>& operands, z3::expr& defined);

}  // namespace clkc::races
