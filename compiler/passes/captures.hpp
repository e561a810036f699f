// The objects that one kernel captures, named by their paths from the launched object.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "ir/builder.hpp"

namespace clkc::passes {

/// Whether the type's bytes mean nothing to the device, so that it crosses part by part.
bool needs_assembly(const ir::Type* type);

class Captures {
 public:
  Captures(ir::Builder& build, ir::Kernel& kernel);

  /// Whether a place is a captured object, or members and constant elements of one.
  [[nodiscard]] bool is_captured(const ir::Expr* place) const;

  [[nodiscard]] ir::Path path_of(const ir::Expr* place) const;
  [[nodiscard]] std::string name_of(const ir::Expr* place) const;

  /// What the device uses for a captured pointer or a range's size; null for any other place.
  const ir::Expr* stand_in(const ir::Expr* place);

  /// The class of which a captured base, `shift` bytes away, is a part.
  const ir::Expr* surrounding(const ir::Expr* base, std::int64_t shift, const ir::Type* type);

 private:
  const ir::Expr* object_at(ir::Path path, const ir::Expr* from, const ir::Type* type,
                            bool may_change);
  const ir::Expr* range_part(const ir::Expr* range, const ir::FieldPath& part);
  const ir::Expr* host_pointer(const ir::Type* type, std::string misuse);

  ir::Builder& build_;
  ir::Kernel& kernel_;
  std::unordered_map<const ir::Variable*, ir::Path> paths_;
  std::map<std::pair<ir::Path, const ir::Type*>, ir::Variable*> objects_;
  std::map<ir::Path, std::size_t> ranges_;  // positions among the kernel's arguments
};

}  // namespace clkc::passes
