// Splits a loop's body in two: a map, whose iterations are independent, and a fold, which holds all
// that one iteration hands to the next. The fold keeps its order, and so its bits.
#pragma once

#include <optional>
#include <vector>

#include "analysis/dependence.hpp"

namespace clkc::schedule {

struct Fission {
  /// A number that the map hands to the fold. Neither declares its variable.
  struct Term {
    ir::Variable* variable;
    const ir::Expr* value;
    bool is_conditional;
  };

  ir::Block map;
  ir::Block fold;
  std::vector<Term> terms;
  /// The numbers that the map takes from the item's variables outside the loop.
  std::vector<const ir::Expr*> inputs;
  /// The map's iterations are independent only if these are positive.
  std::vector<const ir::Expr*> distances;
};

/// `flat` holds the loop, has its indexes written out, and has no effects but stores.
std::optional<Fission> split_loop(ir::Builder& build, const analysis::ClosedForms& forms,
                                  const ir::Function& flat, const ir::Stmt& loop,
                                  ir::Variable* counter);

}  // namespace clkc::schedule
