// For `check_pointers`: pointers into an array that is a member of one of the user's structs.
//
// Such an array has no name of its own for the points-to analysis, and may be in any element of a
// range. So its pointers are followed through the code instead, in variables and parameters that
// only arithmetic changes, each with its position in the array. Any other pointer into it is
// checked against the whole variable or range.
#pragma once

#include <map>
#include <optional>

#include "analysis/points_to.hpp"
#include "ir/builder.hpp"

namespace clkc::passes {

/// Where a pointer is in its member array.
struct MemberPosition {
  const ir::Variable* member;  // see `member_extent`
  const ir::Expr* index;       // in steps of the pointer
};

using MemberNames = std::map<const ir::Field*, const ir::Variable*>;

/// The positions of one frame's pointers.
class MemberPositions {
 public:
  MemberPositions(ir::Builder& build, const analysis::PointsTo& analysis,
                  const analysis::Frame& frame, MemberNames& names)
      : build_(build), analysis_(analysis), frame_(frame), names_(names) {}

  const ir::Variable* extent_of(const ir::Expr* member);

  std::optional<MemberPosition> position_of(const ir::Expr* pointer);

  /// Notes that the variable starts as `pointer`, which is at that position. What must be kept for
  /// that is declared in `out`.
  void follow(const ir::Variable* variable, const ir::Expr* pointer, MemberPosition position,
              ir::Block& out);

  /// Drops those declarations where no check came to need them.
  void drop_unused(ir::Block& body) const;

  /// The same pointer, behind a check. `base` is the position of the pointer before its last step.
  const ir::Expr* checked(const ir::Expr* pointer, MemberPosition base, ir::Location location);

 private:
  struct Followed {
    MemberPosition first;
    ir::Variable* start;  // the pointer's first value, if it is stepped
  };

  std::optional<MemberPosition> position_of_element(const ir::Expr* element);
  [[nodiscard]] bool is_in_range(const ir::Expr* place) const;
  const ir::Expr* sum(const ir::Expr* index, const ir::Expr* steps, std::uint64_t scale = 1);

  ir::Builder& build_;
  const analysis::PointsTo& analysis_;
  const analysis::Frame& frame_;
  MemberNames& names_;
  std::map<const ir::Variable*, Followed> followed_;
  std::vector<const ir::Variable*> kept_;
};

}  // namespace clkc::passes
