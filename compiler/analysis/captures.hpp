// The objects that one kernel captures, named by their paths from the launched object.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "ir/builder.hpp"

namespace clkc::analysis {

/// Whether the type's bytes mean nothing to the device, so that it crosses part by part.
bool needs_assembly(const ir::Type* type);

/// Whether some code goes from the class, or from a base of it, to the class around that.
bool may_be_downcast(const ir::Type* type);

/// Whether the host's bytes of the type are all that a device needs, given that it can follow
/// pointers. Compilers lay out lambdas differently, and a buffer is only a handle.
bool is_usable_in_place(const ir::Type* type);

/// Whether some code makes virtual calls through the class or a base of it.
bool is_called_virtually(const ir::Type* type);

/// Whether the path stays inside a global variable.
bool is_in_global(const ir::Path& path);

class Captures {
 public:
  Captures(ir::Builder& build, ir::Kernel& kernel);

  /// Whether a place is a captured object, or members and constant elements of one.
  [[nodiscard]] bool is_captured(const ir::Expr* place) const;

  [[nodiscard]] ir::Path path_of(const ir::Expr* place) const;

  /// A new variable for a captured place, or for something that stands for it.
  ir::Variable* variable_for(const ir::Expr* place, const ir::Type* type);

  /// What the device uses for a captured pointer or a range's size; null for any other place.
  const ir::Expr* stand_in(const ir::Expr* place);

  /// The class of which a captured base, `shift` bytes away, is a part.
  const ir::Expr* surrounding(const ir::Expr* base, std::int64_t shift, const ir::Type* type);

  /// The object `count` places from the one that a captured pointer leads to, which must exist.
  const ir::Expr* object_behind(const ir::Expr* pointer, std::int64_t count);

  // A pointer to an object that crosses part by part is a mere name, until `bind_pointers` has seen
  // how it is used.

  [[nodiscard]] bool has_unbound() const { return !unbound_.empty(); }
  [[nodiscard]] bool is_unbound(const ir::Expr* value) const {
    return unbound_.contains(value->variable);
  }
  /// The address of its object, and its own value as a number.
  const ir::Expr* target_of(const ir::Expr* unbound);
  const ir::Expr* number_of(const ir::Expr* unbound);

  /// A captured pointer that may be moved or stored. Only MANAGED allows that.
  const ir::Expr* kept(const ir::Expr* pointer);

  /// The host's own pointer to a captured object.
  const ir::Expr* host_address(const ir::Expr* object);

  /// What makes any use of a captured pointer an error.
  const ir::Expr* refused(const ir::Expr* pointer);

 private:
  const ir::Expr* followed(const ir::Expr* place, bool may_be_null);
  const ir::Expr* held_pointer(const ir::Expr* place);
  const ir::Expr* range_and_offset(const ir::Expr* place, const ir::Expr* record,
                                   ir::Holder holder);
  const ir::Expr* plain_pointer(const ir::Expr* place);
  ir::Argument range_argument(const ir::Expr* named, ir::Path path, const ir::Type* type);
  const ir::Type* range_type(const ir::Range& range);
  const ir::Expr* object_at(ir::Path path, const ir::Expr* from, const ir::Type* type,
                            bool may_change);
  const ir::Expr* range_part(const ir::Expr* range, const ir::FieldPath& part);
  const ir::Expr* host_pointer(const ir::Type* type, std::string misuse);

  ir::Builder& build_;
  ir::Kernel& kernel_;
  std::unordered_map<const ir::Variable*, ir::Path> paths_;
  std::map<std::pair<ir::Path, const ir::Type*>, ir::Variable*> objects_;
  std::map<ir::Path, std::size_t> ranges_;        // positions among the kernel's arguments
  std::map<ir::Path, const ir::Expr*> pointers_;  // what stands in for each
  std::map<ir::Path, const ir::Expr*> allocations_;
  std::map<std::pair<ir::Path, const ir::Type*>, const ir::Expr*> addresses_;
  std::unordered_map<const ir::Variable*, const ir::Expr*> unbound_;  // and their places
};

}  // namespace clkc::analysis
