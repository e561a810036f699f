// Puts calls of clk/detail/host_checks.hpp around the user's expressions.
#pragma once

#include <set>
#include <string>
#include <tuple>

#include "stubs/pointer_sites.hpp"
#include "stubs/rewriter.hpp"

namespace clkc::stubs {

inline constexpr const char* checks = "::clk::detail::checks::";

/// Each edit is made once, however many instances of a template ask for it.
class CheckWriter {
 public:
  CheckWriter(const frontend::Context& context, Rewriter& rewriter, const PointerSites& sites)
      : context(context), rewriter(rewriter), sites_(sites) {}

  [[nodiscard]] bool has_written() const { return !edited_.empty(); }
  [[nodiscard]] bool can_edit(const clang::Expr* node) const;

  /// The text of a `checks::place`.
  [[nodiscard]] std::string place(clang::SourceLocation site, bool is_pointer) const;

  // These give whether the expression could be edited. `arguments` starts with its comma.
  bool wrap(const clang::Expr* node, const std::string& function, const std::string& arguments);
  /// Makes it the first member of an aggregate, so that a temporary is built in place.
  bool enclose(const clang::Expr* node, const std::string& type, const std::string& arguments);
  bool surround(const clang::Expr* node, const std::string& before, const std::string& after);

  /// For a pointer that must stay one, since what follows it is no operator of a class.
  void check_pointee(const clang::Expr* pointer, clang::SourceLocation site);

  const frontend::Context& context;
  Rewriter& rewriter;

 private:
  const PointerSites& sites_;
  std::set<std::tuple<clang::SourceLocation, clang::SourceLocation, std::string>> edited_;
};

}  // namespace clkc::stubs
