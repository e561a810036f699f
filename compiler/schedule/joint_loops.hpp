// Loops that a whole group goes through together, with barriers in them. The branches around such a
// loop become predicates, since every work-item must reach it. All other code stays each item's
// own.
#pragma once

#include <functional>
#include <optional>

#include "analysis/closed_forms.hpp"
#include "schedule/nest.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

class JointLoops {
 public:
  /// The items of a group differ in the `tiled` indexes.
  JointLoops(Writer& out, const analysis::ClosedForms& forms, std::vector<ir::Variable*> tiled)
      : out_(out), forms_(forms), tiled_(std::move(tiled)) {}

  /// Its ends are closed forms that the group shares.
  struct Loop {
    const ir::Stmt& statement;
    NormalLoop ends;
    bool is_guarded;  // by more than the launch's edge
  };

  /// Visits the innermost long loops. False if one of them, or one around them, has other ends.
  bool for_each(const ir::Block& body, const std::function<bool(const Loop&)>& visit,
                bool is_guarded = false) const;

  struct Mapping {
    std::function<void(ir::Block)> own_code;
    /// An item takes part if `is_active`. One that does not may still change `expendable`.
    std::function<void(const Loop&, Value is_active, const analysis::VariableSet& expendable)> loop;
    bool has_barriers = true;
  };
  void write(const ir::Block& body, Value is_active, const Mapping& mapping);

  /// How often the loop goes round, without a sign.
  Value trip_count(const NormalLoop& ends);

 private:
  [[nodiscard]] const ir::Expr* shared_form(const ir::Expr* value, bool is_guarded) const;
  [[nodiscard]] std::optional<NormalLoop> shared_ends(const ir::Block& block, const ir::Stmt& loop,
                                                      bool is_guarded) const;
  void write(const ir::Block& block, Value is_active, bool is_guarded,
             analysis::VariableSet expendable, const Mapping& mapping);
  ir::Block predicated(const ir::Block& run, Value is_active);

  Writer& out_;
  const analysis::ClosedForms& forms_;
  std::vector<ir::Variable*> tiled_;
};

}  // namespace clkc::schedule
