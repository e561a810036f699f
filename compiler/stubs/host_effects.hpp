// What a piece of host code may read and write, by names and types, through all that it calls.
#pragma once

#include <optional>
#include <set>

#include "frontend/clang.hpp"

namespace clkc::stubs {

class HostEffects {
 public:
  /// `function` is the one that holds `code`.
  HostEffects(const clang::FunctionDecl* function, const clang::Stmt* code);

  /// False if it may do more than compute: call what has no body here, change a buffer's handle,
  /// or synchronise with another thread.
  [[nodiscard]] bool is_known() const { return is_known_; }

  /// Whether it is sure to end well in any state: it follows no pointer, and has no loop, division
  /// or throw.
  [[nodiscard]] bool is_total() const { return is_total_; }

  /// Whether `other` only reads, and reads nothing that this may change.
  [[nodiscard]] bool leaves_alone(const HostEffects& other) const;
  [[nodiscard]] bool may_change(const clang::VarDecl* variable) const;
  [[nodiscard]] bool declares(const clang::ValueDecl* variable) const {
    return declared_.contains(variable);
  }

 private:
  struct Place {
    enum class Kind : std::uint8_t {
      variable,
      field,
      element,   // of a buffer
      indirect,  // anything of the type that a pointer can lead to
    };

    Kind kind;
    const clang::ValueDecl* name;
    const clang::Type* type;  // the same for types that may alias

    auto operator<=>(const Place&) const = default;
  };

  void visit(const clang::Stmt* node);
  void visit_call(const clang::CallExpr* call);
  void enter(const clang::FunctionDecl* callee);
  void note(std::set<Place>& places, const clang::Expr* lvalue);
  void note(std::set<Place>& places, Place::Kind kind, const clang::ValueDecl* name,
            clang::QualType type);
  [[nodiscard]] const clang::Type* aliasing_class(clang::QualType type) const;
  [[nodiscard]] bool can_be_pointed_to(const clang::ValueDecl* variable) const;
  [[nodiscard]] bool may_overlap(const Place& a, const Place& b) const;

  const clang::FunctionDecl* function_;
  std::set<Place> reads_;
  std::set<Place> writes_;
  std::set<const clang::ValueDecl*> declared_;  // in the code, or in what it calls
  std::set<const clang::FunctionDecl*> entered_;
  mutable std::optional<std::set<const clang::ValueDecl*>> escaping_;  // from `function_`
  int budget_ = 20'000;                                                // of nodes
  bool is_known_ = true;
  bool is_total_ = true;
};

/// The call, if `node` is a subscript of a `clk::buffer`.
const clang::CXXOperatorCallExpr* as_buffer_subscript(const clang::Stmt* node);

}  // namespace clkc::stubs
