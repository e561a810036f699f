// How a function uses each of its variables.
#pragma once

#include <unordered_map>

#include "ir/nodes.hpp"

namespace clkc::analysis {

struct Uses {
  int reads = 0;
  int whole_reads = 0;  // not of a member or a constant element
  int writes = 0;       // apart from its declaration
  int addresses = 0;
};

class Usage {
 public:
  explicit Usage(const ir::Block& body);

  [[nodiscard]] Uses of(const ir::Variable* variable) const;

  /// Whether it has one value for as long as it lives.
  [[nodiscard]] bool is_fixed(const ir::Variable* variable) const;

  /// Whether a store through a pointer, or a call, could change it.
  [[nodiscard]] bool is_memory(const ir::Variable* variable) const;

 private:
  std::unordered_map<const ir::Variable*, Uses> uses_;
};

/// Whether a place takes only members and constant elements of its root, and where that leads.
bool has_constant_parts(const ir::Expr* place);
std::uint64_t offset_in_root(const ir::Expr* place);

/// Whether a place is a variable, or members and constant elements of one.
bool is_constant_path(const ir::Expr* place);

bool contains_array(const ir::Type* type);

}  // namespace clkc::analysis
