// The form of an item that schedules start from: flat, with its loops normalised, and without the
// checks that a launch proves.
#pragma once

#include <optional>
#include <vector>

#include "analysis/closed_forms.hpp"
#include "ir/builder.hpp"
#include "schedule/table.hpp"

namespace clkc::schedule {

/// What keeps items from running together, and where.
struct Obstacle {
  const char* what = nullptr;
  ir::Location location = {};
};

struct Nest {
  std::optional<ir::Function> flat;
  Obstacle obstacle;  // set if there is no `flat`, or if it may fail, print or use atomics
  bool may_fail = false;
  bool fails_otherwise = false;  // than the item, so only the item may report a failure
  bool has_effects = false;      // other than stores
};

Nest make_nest(Table& table);

/// A normalised loop, and the declaration before it.
struct NormalLoop {
  ir::Variable* counter;
  const ir::Expr* first;
  const ir::Expr* limit;
};

/// The statement must be in the block.
std::optional<NormalLoop> as_normal_loop(const ir::Block& block, const ir::Stmt& loop);

/// How often it goes round, if that has a formula; else null.
const ir::Expr* trips_of(ir::Builder& build, const analysis::ClosedForms& forms,
                         const NormalLoop& loop);

/// Makes a changed copy of the nest a function of its own, which takes the item's place.
ir::Function* as_item(ir::Builder& build, const ir::Kernel& kernel, ir::Function flat,
                      const char* suffix);

/// Puts the formulas of named indexes and pointers into the accesses that use them.
void write_out_indexes(ir::Builder& build, const analysis::ClosedForms& forms, ir::Function& flat);

/// A copy with that done, for launches whose ranges are distinct.
ir::Function with_plain_addresses(ir::Builder& build, const ir::Kernel& kernel,
                                  const ir::Function& flat);

/// Whether the node is a variable of the item, and not one that the launch gives.
inline bool is_own(const ir::Expr* node) {
  return node->variable != nullptr && node->variable->is_automatic();
}

/// Drops what changes have left unused.
void tidy_nest(ir::Builder& build, ir::Function& flat);

ir::Block tidied(ir::Builder& build, ir::Block code);

/// Keeps every store, also to a variable that only code after the block reads.
ir::Block without_unused_declarations(ir::Block block);

const ir::Expr* substituted(ir::Builder& build, const ir::Expr* value, const ir::Variable* variable,
                            const ir::Expr* replacement);

}  // namespace clkc::schedule
