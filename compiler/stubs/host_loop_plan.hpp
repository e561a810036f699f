// What must hold before one nest of host loops, for its subscripts to need no tests of their own.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/clang.hpp"

namespace clkc::stubs {

/// Its text is C++ for just before the nest, in terms of detail/host_loops.hpp.
struct HostLoopPlan {
  struct Subscript {
    clang::SourceLocation last;  // token of its buffer
    bool is_proved;

    bool operator==(const Subscript&) const = default;
  };

  std::string declarations;
  std::vector<std::string> conditions;                    // in order
  std::map<clang::SourceLocation, Subscript> subscripts;  // by their first token

  bool operator==(const HostLoopPlan&) const = default;
};

/// `sites` are the closing brackets of the subscripts that are of a buffer, in this or another
/// instance of a template. Nothing if the nest cannot be copied, or would gain nothing.
std::optional<HostLoopPlan> plan_host_loop(const clang::FunctionDecl* function,
                                           const clang::Stmt* loop,
                                           const std::set<clang::SourceLocation>& sites);

}  // namespace clkc::stubs
