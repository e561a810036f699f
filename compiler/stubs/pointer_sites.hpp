// The places at which devices check pointers, and for each kernel the table that tells the host
// device what memory the pointers at those places may lead to.
#pragma once

#include <set>
#include <string>

#include "stubs/known_arrays.hpp"

namespace clkc::stubs {

class PointerSites {
 public:
  /// Tells `arrays` which of them the tables need.
  PointerSites(const frontend::Context& context, KnownArrays& arrays);

  [[nodiscard]] bool contains(clang::SourceLocation site) const {
    return tokens_.contains(site.getRawEncoding());
  }

  /// The same in every file that includes the place, since the linker keeps any one's copy of it.
  [[nodiscard]] std::uint64_t number_of(clang::SourceLocation site) const;

  /// The elements of a kernel's `pointer_sites`; empty if it has none.
  [[nodiscard]] std::string table_of(const ir::Kernel& kernel) const;

 private:
  const frontend::Context& context_;
  const KnownArrays& arrays_;
  std::set<std::uint32_t> tokens_;
};

}  // namespace clkc::stubs
