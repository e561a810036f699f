// Looks up builtins.def.
#pragma once

#include <string_view>

#include "ir/nodes.hpp"

namespace clkc::ir {

enum class BuiltinKind : std::uint8_t {
  instruction,
  query,
  constant,  // a macro without arguments
  function,  // pure, as are all that are not listed
  barrier,
  effect,
  writer,
};

/// It must be listed.
const Builtin* builtin_named(std::string_view name);

BuiltinKind kind_of(const Builtin& builtin);

}  // namespace clkc::ir
