// Pointers that may lead to more than one address space. OpenCL C 1.2 has none, so such a pointer
// is an integer with its space in the top two bits, and each access through it is a branch.
// A pointer of the host's is such an integer too, with the tag of the constant space.
#pragma once

#include <map>
#include <tuple>

#include "analysis/memory_model.hpp"
#include "ir/builder.hpp"

namespace clkc::passes {

/// The one space of a plain pointer; `unknown` if it has to be an integer.
ir::Space plain_space(analysis::Spaces spaces);

class MixedPointers {
 public:
  explicit MixedPointers(ir::Builder& build) : build_(build) {}

  /// The type of a value that points to `pointee` in `spaces`.
  const ir::Type* type_for(const ir::Type* pointee, analysis::Spaces spaces);

  /// A pointer as `type`, which represents at least the spaces that it has.
  const ir::Expr* convert(const ir::Expr* pointer, analysis::Spaces spaces, const ir::Type* type);

  /// The address alone, for arithmetic that the user does on it.
  const ir::Expr* untagged(const ir::Expr* pointer);

  /// Where the device has the object that a pointer of the host's leads to.
  const ir::Expr* follow(const ir::Expr* pointer, const ir::Type* object, bool to_write);

  /// `storage` is the type in memory, and `view` that of the value. They differ for a pointer.
  const ir::Expr* load(const ir::Expr* pointer, analysis::Spaces spaces, const ir::Type* storage,
                       const ir::Type* view);
  const ir::Expr* store(const ir::Expr* pointer, analysis::Spaces spaces, const ir::Type* storage,
                        const ir::Expr* value);

 private:
  ir::Function* accessor(bool stores, analysis::Spaces spaces, const ir::Type* storage,
                         const ir::Type* view);
  const ir::Expr* prelude(const std::string& name, const ir::Type* result,
                          const ir::Expr* argument);

  ir::Builder& build_;
  std::map<std::tuple<bool, analysis::Spaces, const ir::Type*, const ir::Type*>, ir::Function*>
      accessors_;
};

}  // namespace clkc::passes
