// Guesses how far values move when one of the launch's indexes counts up.
#pragma once

#include <unordered_map>
#include <vector>

#include "ir/nodes.hpp"

namespace clkc::analysis {

class Strides {
 public:
  Strides(const std::vector<ir::Function*>& callees_first, const ir::Variable* index);

  /// 0 if it stands still, 1 if it moves by a few, and one more for each large factor.
  [[nodiscard]] int of(const ir::Expr* value) const;

 private:
  [[nodiscard]] int lookup(const void* holder) const;
  void note(const void* holder, const ir::Expr* value);
  void follow(const ir::Function& function);

  std::unordered_map<const void*, int> known_;  // of variables, and of functions' results
};

}  // namespace clkc::analysis
