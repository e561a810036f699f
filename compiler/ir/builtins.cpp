#include "ir/builtins.hpp"

#include <map>

namespace clkc::ir {
namespace {

struct Listed {
  Listed(const char* name, BuiltinKind kind)
      : builtin{.name = name,
                .pure = kind < BuiltinKind::barrier,
                .synchronises = kind == BuiltinKind::barrier,
                .written_arguments = kind == BuiltinKind::writer ? 1U : 0U},
        kind(kind) {}

  Builtin builtin;
  BuiltinKind kind;
};

const Listed* find_listed(std::string_view name) {
  static const std::map<std::string_view, Listed> all = {
#define BUILTIN(name, kind) {#name, {#name, BuiltinKind::kind}},
#include "ir/builtins.def"
#undef BUILTIN
  };
  const auto found = all.find(name);
  return found != all.end() ? &found->second : nullptr;
}

}  // namespace

const Builtin* builtin_named(std::string_view name) {
  const Listed* listed = find_listed(name);
  if (listed == nullptr) throw InternalError("builtins.def lacks " + std::string(name));
  return &listed->builtin;
}

BuiltinKind kind_of(const Builtin& builtin) {
  const Listed* listed = find_listed(builtin.name);
  return listed != nullptr ? listed->kind : BuiltinKind::function;
}

}  // namespace clkc::ir
