// Runs several items together: what they share runs once, and each stretch of their own code in a
// `parallel` loop over them. `expand_scalars` then keeps their variables apart.
#pragma once

#include <functional>
#include <vector>

#include "analysis/uniformity.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

ir::Stmt for_each_item(ir::Block stretch);
bool is_stretch(const ir::Stmt& statement);

/// Wraps each run of the items' own statements. A long loop gets a stretch to itself, since it
/// would keep the rest from vectors.
void gather_stretches(ir::Block& block, const analysis::Uniformity& uniformity);

/// What tells the items apart inside a stretch.
struct Copies {
  const ir::Expr* slot;    // the item's element of an expanded variable
  std::uint64_t capacity;  // of those arrays
  std::vector<std::pair<ir::Variable*, const ir::Expr*>> indexes;
  bool starts_zeroed = false;  // for items that skip a variable's initialiser, and use it anyway
  bool aligns_long_arrays = true;  // which costs a function with many pointers a register
};

/// Gives each variable that lives from one stretch to the next an array for each of its numbers,
/// unless it can be computed anew. The result is their bytes for one item; nothing if an item keeps
/// large arrays, or pointers to its own variables.
std::optional<std::uint64_t> expand_scalars(ir::Builder& build, ir::Block& body,
                                            const Copies& copies);

/// For code in stretches that is run `count` times, with `counter` from 0 up. Its variables must be
/// numbers.
ir::Block unrolled_copies(Writer& out, ir::Block code, ir::Variable* counter, std::uint64_t count);

/// Replaces each stretch by real loops around its body.
void map_stretches(ir::Block& block, const std::function<ir::Block(ir::Block stretch)>& map);

}  // namespace clkc::schedule
