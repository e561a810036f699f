// The library functions that a device cannot run as they are written, and what it does instead.
#pragma once

#include "frontend/clang.hpp"

namespace clkc::frontend {

struct StandIn {
  const char* twin = nullptr;     // the function of support/twins.inc that replaces it; or else
  int levels = 1;                 // how many calls of it may be under way at once, and
  const char* failure = nullptr;  // what the work-item fails with at one more
  bool may_reorder = false;       // the twin's loop, which is a reduction
};

/// For most functions, nothing special.
StandIn stand_in_for(const clang::FunctionDecl* function);

inline bool is_of_boost_math(llvm::StringRef qualified_name) {
  return qualified_name.starts_with("boost::math::");
}

}  // namespace clkc::frontend
