// Virtual calls, as a test for each overrider that the file has. See hierarchy.hpp.
#include "frontend/lower/function_lowering.hpp"
#include "ir/walk.hpp"

namespace clkc::frontend {
namespace {

/// Whether a covariant result leads to the same address as its base would.
bool starts_with(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base) {
  if (derived->getDefinition() == base->getDefinition()) return true;
  const clang::ASTRecordLayout& layout = derived->getASTContext().getASTRecordLayout(derived);
  return llvm::any_of(derived->getDefinition()->bases(), [&](const clang::CXXBaseSpecifier& each) {
    const clang::CXXRecordDecl* direct = each.getType()->getAsCXXRecordDecl();
    return !each.isVirtual() && layout.getBaseClassOffset(direct).isZero() &&
           starts_with(direct, base);
  });
}

}  // namespace

void FunctionLowering::mark_as(const clang::CXXRecordDecl* record) {
  for (const auto& [path, mark] : program_.hierarchy.own_marks(record))
    store(build_.member(build_.deref(this_, context_.locate(here_)), path), mark);
}

/// The first argument is the object, and `result` is where an indirect result goes.
FunctionLowering::Value FunctionLowering::virtual_call(const clang::CallExpr* node,
                                                       const clang::CXXMethodDecl* method,
                                                       Node receiver, Values arguments,
                                                       Value result) {
  const clang::SourceLocation where = node->getExprLoc();
  const clang::CXXRecordDecl* known = receiver->getBestDynamicClassType()->getDefinition();
  const std::vector<Overrider> overriders = program_.hierarchy.overriders(method, known);
  if (overriders.empty()) {
    context_.refuse(where, "virtual-call",
                    "this file has no class that overrides '" + plain_name(method) + "'",
                    "include the definitions of the classes that do");
  }
  types_.note_virtual_call(method->getParent());
  // Every branch uses these two, so they stay variables.
  const auto keep = [&](const char* name, Value value) {
    ir::Variable* kept = context_.module.add(
        ir::Variable{.name = name, .type = value->type, .is_reference = value->type->is_pointer()});
    emit(ir::declare(kept, value, {}));
    return build_.variable(kept);
  };
  Value object = keep("object", arguments.front());
  for (Value& each : llvm::drop_begin(arguments)) each = save(each);
  if (result != nullptr) arguments.insert(arguments.begin(), save(build_.address(result)));
  Value mark = keep("vtable", build_.member(build_.deref(object, locate(node)),
                                            path_to_vtable(types_, method->getParent())));
  const ir::Type* type = result != nullptr ? build_.types.void_type()
                                           : types_.lower_value(method->getReturnType(), where);
  Value returned = type->is_void() ? nullptr : new_temporary(type);

  ir::Block rest = nested([&] {
    here_ = where;
    emit(ir::Stmt::Kind::fail, nullptr,
         context_.module.keep("the kernel called '" + plain_name(method) +
                              "' on an object of a class that its file does not define"));
  });
  for (const Overrider& each : llvm::reverse(overriders)) {
    const clang::CXXRecordDecl* given = each.method->getReturnType()->getPointeeCXXRecordDecl();
    if (given != nullptr && !starts_with(given, method->getReturnType()->getPointeeCXXRecordDecl()))
      context_.unsupported(each.method->getLocation(),
                           "a covariant result whose base is not at its start");
    Value is_chosen = build_.boolean(false);
    for (const Subobject& part : each.chosen_by)
      is_chosen =
          build_.binary(ir::Op::logical_or, is_chosen, program_.hierarchy.is_mark_of(mark, part));
    ir::Block arm = nested([&] {
      arguments[result != nullptr ? 1 : 0] =
          build_.byte_offset(types_.lower(each.method->getThisType()), object,
                             build_.literal(build_.types.i64(), each.shift));
      Value called = invoke(each.method, arguments, where);
      if (returned != nullptr)
        store(returned, type->is_pointer() ? build_.cast(type, called) : called);
    });
    rest = {ir::if_then(is_chosen, std::move(arm), std::move(rest), locate(node))};
  }
  emit(std::move(rest.front()));
  return returned;
}

}  // namespace clkc::frontend
