// What the preprocessor did, which the host source has to repeat around clkc's edits.
#pragma once

#include <vector>

#include <clang/Lex/Token.h>

#include "frontend/clang.hpp"

namespace clkc::stubs {

struct Inclusion {
  clang::SourceLocation hash;
  clang::SourceLocation end;  // just after the file's name
  clang::OptionalFileEntryRef file;
  std::string name;
  bool is_quoted = false;
  clang::FileID entered = {};  // invalid if a guard or `#pragma once` skipped it
};

struct Preprocessing {
  std::vector<Inclusion> inclusions;
  std::vector<clang::Token> expanded_tokens;    // all that came out of macros, in order
  std::vector<clang::SourceLocation> counters;  // the uses of `__COUNTER__`
};

}  // namespace clkc::stubs
