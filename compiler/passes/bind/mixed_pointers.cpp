#include "passes/bind/mixed_pointers.hpp"

#include <array>

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::array all_spaces = {Space::private_, Space::global, Space::local, Space::constant};

}  // namespace

Space plain_space(Spaces spaces) {
  if (spaces == 0) return Space::private_;  // it is only ever null
  for (const Space space : all_spaces) {
    if (spaces == bit_of(space)) return space;
  }
  return Space::unknown;
}

const Type* MixedPointers::type_for(const Type* pointee, Spaces spaces) {
  const Space space = plain_space(spaces);
  return space == Space::unknown ? build_.types.u64() : build_.types.pointer(pointee, space);
}

const Expr* MixedPointers::prelude(const std::string& name, const Type* result,
                                   const Expr* argument) {
  return build_.builtin(build_.module.add(Builtin{name}), result, {argument});
}

const Expr* MixedPointers::convert(const Expr* pointer, Spaces spaces, const Type* type) {
  if (pointer->type == type) return pointer;
  if (spaces == 0) return build_.zero(type);
  if (type->is_pointer()) return build_.cast(type, pointer);
  return prelude(std::string("clk_from_") + space_name(pointer->type->space), type, pointer);
}

const Expr* MixedPointers::untagged(const Expr* pointer) {
  return prelude("clk_address", pointer->type, pointer);
}

const Expr* MixedPointers::follow(const Expr* pointer, const Type* object, bool to_write) {
  std::vector<const Expr*> arguments = {pointer};
  if (to_write) arguments.push_back(build_.literal(build_.types.u64(), object->size));
  const Builtin* callee = build_.module.add(Builtin{to_write ? "clk_heap_write" : "clk_heap_read"});
  const Type* bytes = build_.types.pointer(build_.types.void_type(), Space::global);
  return build_.cast(build_.types.pointer(object, Space::global),
                     build_.builtin(callee, bytes, std::move(arguments)));
}

Function* MixedPointers::accessor(bool stores, Spaces spaces, const Type* storage,
                                  const Type* view) {
  Function*& function = accessors_[{stores, spaces, storage, view}];
  if (function != nullptr) return function;
  Module& module = build_.module;
  function =
      module.add(Function{.name = stores ? "store" : "load",
                          .owner = storage,
                          .role = stores ? Function::Role::mixed_store : Function::Role::ordinary,
                          .result = stores ? build_.types.void_type() : view,
                          .effects = {.reads_memory = !stores, .writes_memory = stores}});
  const auto parameter = [&](const char* name, const Type* type) {
    return build_.variable(
        function->parameters.emplace_back(module.add(Variable{.name = name, .type = type})));
  };
  const Expr* pointer = parameter("pointer", build_.types.u64());
  const Expr* value = stores ? parameter("value", view) : nullptr;
  const auto access_through = [&](const Expr* typed) {
    const Expr* place = module.add(Expr{.op = Op::deref, .type = view, .operands = {typed}});
    return stores ? assign(place, value, {}) : Stmt{.kind = Stmt::Kind::return_, .value = place};
  };
  if (module.is_managed && (spaces & host_space) != 0)
    function->body = {access_through(follow(pointer, storage, stores))};
  for (const Space space : all_spaces) {
    if ((spaces & bit_of(space)) == 0 || (stores && space == Space::constant)) continue;
    const std::string name = space_name(space);
    const Expr* raw =
        prelude("clk_to_" + name, build_.types.pointer(build_.types.void_type(), space), pointer);
    Block access = {access_through(build_.cast(build_.types.pointer(storage, space), raw))};
    if (!function->body.empty()) {
      access = {if_then(prelude("clk_is_" + name, build_.types.boolean(), pointer),
                        std::move(access), std::move(function->body), {})};
    }
    function->body = std::move(access);
  }
  return function;
}

const Expr* MixedPointers::load(const Expr* pointer, Spaces spaces, const Type* storage,
                                const Type* view) {
  return build_.call(accessor(false, spaces, storage, view), {pointer}, {});
}

const Expr* MixedPointers::store(const Expr* pointer, Spaces spaces, const Type* storage,
                                 const Expr* value) {
  return build_.call(accessor(true, spaces, storage, value->type), {pointer, value}, {});
}

}  // namespace clkc::passes
