// Makes the host device check what other devices check, by edits to the user's own functions.
// clk/detail/host_checks.hpp has what the edits call.
#pragma once

#include <set>

#include "frontend/lower/evaluation_order.hpp"
#include "stubs/check_writer.hpp"
#include "stubs/known_arrays.hpp"
#include "stubs/pointer_sites.hpp"
#include "stubs/rewriter.hpp"

namespace clkc::stubs {

inline constexpr const char* null_message = "the kernel followed a null pointer";

class BoundsChecks {
 public:
  BoundsChecks(const frontend::Context& context, const frontend::EvaluationOrder& order,
               Rewriter& rewriter);

  /// Whether anything was inserted.
  [[nodiscard]] bool are_used() const { return out_.has_written() || arrays_.are_used(); }

  [[nodiscard]] const PointerSites& sites() const { return sites_; }

 private:
  void visit(const clang::Stmt* node, const clang::Stmt* parent);
  void check_index(const clang::Expr* access, bool is_addressed);
  bool check_walk(const clang::Expr* use);
  void check_null(const clang::Expr* use);
  [[nodiscard]] const clang::Expr* start_of(const clang::Expr* pointer) const;
  void check_use(const clang::Expr* use, clang::SourceLocation site);
  void check_pointer(const clang::Expr* pointer, clang::SourceLocation site);
  void check_argument(const clang::Expr* argument, clang::SourceLocation site);
  void check_arguments(const clang::Expr* call);
  void check_loop(const clang::CXXForRangeStmt* loop);
  void check_declarations(const clang::DeclStmt* declarations, const clang::Stmt* parent);

  const frontend::Context& context_;
  const frontend::EvaluationOrder& order_;
  KnownArrays arrays_;
  PointerSites sites_;
  CheckWriter out_;
  std::set<std::uint32_t> failing_;       // the tokens at which some kernel may fail
  std::set<const void*> single_objects_;  // the classes behind captured pointers; null for numbers
  std::set<unsigned> failing_lines_;
  std::set<clang::SourceLocation> taken_;  // by expressions around the one at hand
  bool has_jumps_ = false;  // the function at hand, which then may not get new variables
};

}  // namespace clkc::stubs
