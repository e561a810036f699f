// Whether an item's accesses to global memory meet, within an iteration or across them. It takes
// the launch's ranges to be distinct, shorter than 2^31, and its indexes to be in them.
#pragma once

#include <optional>
#include <vector>

#include "analysis/closed_forms.hpp"
#include "analysis/loops.hpp"
#include "analysis/terms.hpp"

namespace clkc::analysis {

/// Some bytes from an address on.
struct Stretch {
  Term start = {};
  std::int64_t bytes = 0;
};

class Dependence {
 public:
  Dependence(ir::Builder& build, const ClosedForms& forms)
      : terms(build, Terms::Width::of_indexes), build_(build), forms_(forms) {}

  Terms terms;

  /// The same place in global memory, at an address that is a closed form. Null if it has none.
  const ir::Expr* closed_place(const ir::Expr* place);
  std::optional<Term> address_of(const ir::Expr* place);
  bool is_same_place(const ir::Expr* first, const ir::Expr* second);

  /// The places in a block that may lie in the range, also those whose address is only taken.
  [[nodiscard]] std::vector<const ir::Expr*> places_in(const ir::Block& block,
                                                       const ir::Argument* range) const;

  /// Whether all that the loop does with the range of `place` is done to that one place.
  bool stays_at(const ir::Stmt& loop, ir::Variable* counter, const ir::Expr* place);

  /// What holds all that a block touches of the range, whichever values the `counters` take.
  std::optional<Stretch> stretch_in(const ir::Block& block, const ir::Argument* range,
                                    const std::vector<ShortCounter>& counters = {});

  /// If no two iterations touch the same byte of the range, gives a number of elements: that holds
  /// whenever it is positive. Else null.
  const ir::Expr* distance_between_iterations(const ir::Stmt& loop, ir::Variable* counter,
                                              const ir::Argument* range);

 private:
  [[nodiscard]] bool uses_inner_counter(const ir::Stmt& loop, const ir::Expr* value) const;

  ir::Builder& build_;
  const ClosedForms& forms_;
};

}  // namespace clkc::analysis
