// Code that sees g++'s macros may use what only g++ has, such as its own built-ins. In a function
// that no kernel runs this does no harm, so the file is parsed again without that function's body.
#pragma once

#include <set>
#include <string>

#include "frontend/clang.hpp"

namespace clkc::driver {

class SkippedFunctions {
 public:
  /// Adds the functions whose bodies hold these errors, and tells whether any is new. One that
  /// holds a lambda may launch it, and is not added.
  bool add_around(const clang::ASTContext& ast, llvm::ArrayRef<clang::SourceLocation> errors);

  [[nodiscard]] bool contains(const clang::Decl* function) const;
  [[nodiscard]] bool empty() const { return places_.empty(); }

 private:
  std::set<std::string> places_;  // as text, which holds from one parse to the next
};

}  // namespace clkc::driver
