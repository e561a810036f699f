// What lets pointers be printed as a person would write them.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "ir/module.hpp"

namespace clkc::opencl {

/// Whether it is a pointer whose null is not zero bits on some devices.
bool has_own_null(const ir::Type* type);

class PointerFacts {
 public:
  explicit PointerFacts(ir::Module& module);

  /// The type to declare a member with. A pointer stays a slot only if its uses disagree.
  [[nodiscard]] const ir::Type* declared_type(const ir::Field* field) const;

  /// Whether nothing is written through this pointer variable.
  [[nodiscard]] bool points_to_const(const ir::Variable* variable) const;

 private:
  void note_view(const ir::Field* field, const ir::Expr* use);
  void note_bytes(const ir::Type* type);
  void note_views(const ir::Expr* expression);
  void find_writes(const ir::Function& function);
  void mark_written(const ir::Expr* pointer);

  const ir::Type* unused_pointer_;
  std::unordered_map<const ir::Field*, const ir::Type*> views_;
  std::unordered_set<const ir::Field*> seen_as_bytes_;
  std::unordered_set<const ir::Variable*> seen_tables_;
  std::unordered_set<const ir::Variable*> written_through_;
};

}  // namespace clkc::opencl
