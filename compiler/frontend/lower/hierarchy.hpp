// The classes of one file that a virtual call may reach, and how a kernel tells them apart.
//
// A device has no vtables. It compares the word in which an object would point to one with the
// value that each class gives it: the host's own, or a small number if the kernel made the object.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "frontend/lower/types.hpp"

namespace clkc::frontend {

/// A base with a vtable pointer, inside a complete object.
struct Subobject {
  const clang::CXXRecordDecl* complete;
  const clang::CXXRecordDecl* base;
  std::int64_t offset;
};

/// A function that a virtual call may run.
struct Overrider {
  const clang::CXXMethodDecl* method;
  std::int64_t shift;  // from the base that the call has, to the method's own class
  std::vector<Subobject> chosen_by = {};
};

/// Where in the host's program a vtable pointer leads.
struct VtableAddress {
  const clang::CXXRecordDecl* owner;
  std::string symbol;
  std::uint64_t offset;
};

class Hierarchy {
 public:
  Hierarchy(Context& context, TypeLowering& types) : context_(context), types_(types) {}

  /// For an object that is at least a `known`.
  std::vector<Overrider> overriders(const clang::CXXMethodDecl* method,
                                    const clang::CXXRecordDecl* known);

  /// Each vtable pointer in a class, and what a kernel's constructor sets it to.
  std::vector<std::pair<ir::FieldPath, const ir::Expr*>> own_marks(
      const clang::CXXRecordDecl* record);

  /// Whether `mark`, a vtable pointer, is that of the subobject.
  const ir::Expr* is_mark_of(const ir::Expr* mark, const Subobject& part);

  /// For a captured variable that `is_mark_of` made; else null.
  [[nodiscard]] const VtableAddress* address_in(const ir::Variable* variable) const;

 private:
  using Key = std::pair<const clang::CXXRecordDecl*, std::int64_t>;

  const std::vector<const clang::CXXRecordDecl*>& dynamic_classes();
  const ir::Expr* own_mark(const Key& key);
  ir::Variable* host_mark(const Subobject& part);

  Context& context_;
  TypeLowering& types_;
  std::vector<const clang::CXXRecordDecl*> dynamic_classes_;
  std::map<Key, std::uint64_t> own_marks_;
  std::map<Key, ir::Variable*> host_marks_;
  std::map<const ir::Variable*, VtableAddress> addresses_;
};

/// The way from a class with virtual functions to the vtable pointer at its start.
ir::FieldPath path_to_vtable(TypeLowering& types, const clang::CXXRecordDecl* record);

}  // namespace clkc::frontend
