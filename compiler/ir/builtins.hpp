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

/// Whether the statement is a barrier itself, rather than code with one.
inline bool is_barrier(const Stmt& statement) {
  return statement.is(Stmt::Kind::evaluate) && statement.value->op == Op::builtin &&
         kind_of(*statement.value->builtin) == BuiltinKind::barrier;
}

}  // namespace clkc::ir
