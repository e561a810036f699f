// Hands linear formulas to Z3. Its budget counts steps, so answers do not depend on the machine.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "races/term.hpp"

namespace clkc::races {

class Solver {
 public:
  Solver();
  ~Solver();

  /// Values of the natural numbers `shown` under which `formula` holds, the earlier ones as small
  /// as can be. None if there are none, or if the budget runs out first.
  std::optional<std::vector<std::int64_t>> solve(Term formula, const std::vector<Term>& shown);

 private:
  struct Context;

  std::unique_ptr<Context> context_;  // made on first use, since that takes a while
  TermSet unsolved_;
};

}  // namespace clkc::races
