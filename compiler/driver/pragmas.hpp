// Finds the pragmas and attributes that bear on what code means, and that Clang would skip.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include "driver/flags.hpp"
#include "frontend/context.hpp"

namespace clkc::driver {

class Pragmas {
 public:
  Pragmas(const clang::Preprocessor& preprocessor, Flags given, bool has_openmp)
      : flags(std::move(given)), preprocessor_(preprocessor), has_openmp_(has_openmp) {}

  /// For when the preprocessor has just read `#pragma` or `_Pragma`.
  void read_pragma(clang::SourceLocation where);

  /// Gets each token that the parser does.
  void read_token(const clang::Token& token);

  /// The command line's, made as strict as any part of the file asks, as `optimize("wrapv")` does.
  Flags flags;
  frontend::OpenMpDirectives openmp;
  bool forbids_fast_math = false;

 private:
  void read_attribute(const clang::Token& token);
  void optimize(llvm::StringRef options);

  const clang::Preprocessor& preprocessor_;
  bool has_openmp_;
  clang::tok::TokenKind previous_ = clang::tok::unknown;
  std::optional<Words> attribute_;                  // the tokens so far, inside `[[`
  std::vector<frontend::OpenMpDirective> waiting_;  // for the token that they precede
  bool is_in_optimize_ = false;                     // the attribute
};

}  // namespace clkc::driver
