// For CPUs: away from a row's ends, an index that wraps round or is clamped simply counts up, and a
// test for those ends has a known outcome. A chunk checks that at both ends of its interior,
// and then loads by whole vectors instead of gathering or masking.
#pragma once

#include <functional>
#include <vector>

#include "analysis/terms.hpp"
#include "schedule/index_space.hpp"
#include "schedule/nest.hpp"

namespace clkc::schedule {

class Interior {
 public:
  /// `nest` cannot fail.
  Interior(Table& table, const ir::Function& nest);

  /// The item for the interior. Before its indexes it takes the first of that.
  ir::Function flat;

  [[nodiscard]] bool gains() const { return !conditions_.empty() || has_fewer_branches_; }

  /// Writes the code for the items `[from, to)` of the row at hand.
  using Run = std::function<void(Value from, Value to)>;
  void write_row(Writer& out, const Point& at, Value end, const Run& inside,
                 const Run& outside) const;

  static constexpr std::int32_t shortest_row = 48;

 private:
  void find_counters();
  std::optional<std::int64_t> slope_of(const ir::Expr* value, ir::Variable* index = nullptr);
  [[nodiscard]] Value at(ir::Variable* end, const ir::Expr* value) const;
  [[nodiscard]] Value rises_evenly(const ir::Expr* value) const;
  [[nodiscard]] Value keeps_order(const ir::Expr* comparison) const;
  const ir::Expr* condition_for(const ir::Expr* node);
  [[nodiscard]] bool can_try(const ir::Expr* formula) const;
  [[nodiscard]] bool has_condition(const ir::Expr* condition) const;
  bool add_condition(const ir::Expr* condition);
  const ir::Expr* straightened(const ir::Expr* formula);
  const ir::Expr* levelled(const ir::Expr* formula);
  bool straighten_loop_ends();
  const ir::Expr* settled(const ir::Expr* test, bool wanted, ir::Variable* index);
  void settle_guards(ir::Variable* index);
  const ir::Expr* condition_to_load(const ir::Expr* load);
  bool remove_own_branches();
  void require(Writer& out, Value holds, const ir::Expr* condition) const;

  ir::Builder& build_;
  const ir::Kernel& kernel_;
  std::vector<ir::Variable*> indexes_ = flat.parameters;
  ir::Variable* index_ = indexes_.back();
  ir::Variable* first_;
  ir::Variable* last_;
  analysis::ClosedForms forms_{build_, kernel_, flat, false};
  analysis::Terms terms_{build_, analysis::Terms::Width::of_indexes};
  std::vector<NormalLoop> loops_;            // whose ends are the same for a whole launch
  std::vector<const ir::Expr*> conditions_;  // an inner one comes before those that rest on it
  bool has_fewer_branches_ = false;
};

}  // namespace clkc::schedule
