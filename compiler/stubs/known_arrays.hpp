// Tells the host device where the arrays are that a kernel's pointers are checked against.
//
// A local array is known from its declaration on, and one with static storage from where it is
// first named. So is a member of a struct, in each object. The IR's variables are matched to those
// of the source by name.
#pragma once

#include <map>
#include <set>
#include <string>

#include "stubs/rewriter.hpp"

namespace clkc::stubs {

/// No reference binds to a bit-field or a packed member, and binding one to a constant would make
/// a lambda capture it.
bool can_bind(const clang::Expr* node);

class KnownArrays {
 public:
  explicit KnownArrays(Rewriter& rewriter) : rewriter_(rewriter) {}

  /// Comes before the user's functions are visited.
  void want(const ir::Variable& extent);

  void add_local(const clang::VarDecl* array, clang::SourceLocation after, bool can_insert);
  void add_table(const clang::Expr* array, const clang::Stmt* parent);
  void add_member(const clang::Expr* array);
  /// For each expression, before its parts.
  void note(const clang::Expr* node);

  [[nodiscard]] bool are_used() const { return !edited_.empty(); }

  /// Whether it is known for all of its life.
  [[nodiscard]] bool is_local(const ir::Variable& extent) const;

  /// What `checks::table` or `checks::member` calls it, or 0.
  [[nodiscard]] std::uint64_t key_of(const ir::Variable& extent) const;

  /// Whether the host may point into a copy where a device points into the array itself.
  [[nodiscard]] bool may_be_copied(const ir::Variable& extent) const;

 private:
  Rewriter& rewriter_;
  std::set<std::string> wanted_;
  std::set<std::uint64_t> text_sizes_;
  std::set<std::string> locals_;
  std::set<std::string> missed_locals_;
  std::set<std::string> tables_;
  std::set<std::string> wanted_members_;
  std::map<std::string, bool> members_;  // whether all mentions were edited
  std::set<std::string> copied_;
  std::set<const clang::Expr*> only_indexed_;
  std::set<const clang::Expr*> kept_literals_;
  std::set<std::pair<clang::SourceLocation, std::string>> edited_;
};

}  // namespace clkc::stubs
