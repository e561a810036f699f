// Gives every pointer its address space, and turns calls through pointers into direct ones.
#pragma once

#include <map>
#include <set>

#include "ir/builder.hpp"
#include "passes/bind/mixed_pointers.hpp"

namespace clkc::passes {

/// A function is copied for each distinct solution, and kernels share the copies. Captures must be
/// bound, tables placed, and array copies expanded.
class SpaceInference {
 public:
  explicit SpaceInference(ir::Builder& build) : build_(build), mixed_(build) {}

  void run(ir::Kernel& kernel);

  /// Call once all kernels have run: tables are shared, so they are rewritten last.
  void finish();

 private:
  class Copier;

  const ir::Expr* function_number(const ir::Function* function);
  const ir::Expr* table_entry(const ir::Expr* entry);

  ir::Builder& build_;
  MixedPointers mixed_;
  std::map<std::vector<std::uintptr_t>, ir::Function*> copies_;
  std::map<const ir::Function*, std::uint64_t> function_numbers_;
  std::vector<ir::Variable*> tables_;  // those that hold pointers
  std::set<const ir::Variable*> known_tables_;
};

}  // namespace clkc::passes
