// Functions without a body: those of the C library and the compiler, and OpenCL's own.
#include <clang/Basic/Builtins.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/StringSwitch.h>

#include "frontend/lower/function_lowering.hpp"

namespace clkc::frontend {
namespace {

using ir::Op;

bool is_device_function(const clang::FunctionDecl* callee) {
  return plain_name(callee).starts_with("clk::detail::cl::");
}

llvm::StringRef base_name(const clang::FunctionDecl* callee) {
  llvm::StringRef name = callee->getName();
  name.consume_front("__builtin_");
  return name;
}

/// OpenCL C has these with the same meaning, overloaded for float and double.
bool is_shared_math(llvm::StringRef name) {
  static const llvm::StringSet<> names = {
      "acos", "acosh",    "asin",  "asinh", "atan",      "atan2",     "atanh", "cbrt",  "ceil",
      "cos",  "copysign", "cosh",  "erf",   "erfc",      "exp",       "exp2",  "exp10", "expm1",
      "fabs", "fdim",     "floor", "fma",   "fmax",      "fmin",      "fmod",  "hypot", "ldexp",
      "log",  "lgamma",   "log10", "log1p", "log2",      "logb",      "pow",   "rint",  "round",
      "sin",  "sinh",     "sqrt",  "tan",   "nextafter", "remainder", "tanh",  "trunc", "tgamma"};
  return names.contains(name);
}

bool is_classification(llvm::StringRef name) {
  static const llvm::StringSet<> names = {
      "isnan",     "isinf",          "isfinite", "isnormal",    "signbit",      "isunordered",
      "isgreater", "isgreaterequal", "isless",   "islessequal", "islessgreater"};
  return names.contains(name);
}

/// The pointer as it was before its conversion to `void*`.
const ir::Expr* typed(const ir::Expr* pointer) {
  return pointer->op == Op::byte_offset && pointer->operand(1)->is_literal(0) ? pointer->operand()
                                                                              : pointer;
}

llvm::StringRef stream_named(const clang::Expr* node) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(node->IgnoreParenImpCasts());
  const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  return variable != nullptr && variable->isExternC() ? variable->getName() : "";
}

}  // namespace

bool FunctionLowering::is_builtin(const clang::FunctionDecl* callee) {
  if (callee->getIdentifier() == nullptr) return false;
  if (callee->getBuiltinID() != 0 && callee->isInStdNamespace())
    return true;  // std::move and its like
  return !callee->hasBody() &&
         (callee->getBuiltinID() != 0 || callee->isExternC() || is_device_function(callee) ||
          callee->hasAttr<clang::AsmLabelAttr>());  // as glibc declares strchr for C++
}

/// The built-ins that need their arguments as written.
std::optional<FunctionLowering::Value> FunctionLowering::special_form(
    const clang::CallExpr* node, const clang::FunctionDecl* callee) {
  if (is_device_function(callee)) return std::nullopt;
  const llvm::StringRef name = base_name(callee);
  if (name == "assume" || name == "unreachable") return nullptr;
  if (name.starts_with("va_"))
    context_.unsupported(node->getExprLoc(), "reading the arguments for '...'");
  if ((is_classification(name) || name == "fpclassify") &&
      node->getArg(node->getNumArgs() - 1)->getType()->isFloat16Type()) {
    context_.refuse(node->getExprLoc(), "unsupported",
                    "a kernel cannot call '" + callee->getName().str() + "' on a '_Float16'",
                    "convert it to 'float' first");
  }
  if (name == "constant_p") return build_.zero(type_of(node));
  if (name == "clzg" || name == "ctzg" || name == "popcountg") return count_bits(node, name);
  if (name == "memcpy" || name == "memmove") return copy_memory(node, name == "memmove");
  const llvm::StringRef stream = name == "fprintf" ? stream_named(node->getArg(0)) : "";
  // Such a message mostly reports a mistake. A standard algorithm runs on the host instead.
  if (stream == "stderr" && context_.find("clk::detail::stdpar") == nullptr) {
    const auto* text = dyn_cast<clang::StringLiteral>(node->getArg(1)->IgnoreParenImpCasts());
    here_ = node->getExprLoc();
    emit(ir::Stmt::Kind::fail, nullptr,
         context_.module.keep("the kernel wrote to stderr, which a device cannot" +
                              (text != nullptr ? ": " + text->getString().rtrim('\n').str() : "")));
    return build_.zero(type_of(node));
  }
  if (name == "printf" || name == "puts" || name == "putchar" || stream == "stdout") {
    if (discarded_ != node) {
      context_.refuse(node->getExprLoc(), "printf",
                      "a kernel cannot use the result of " + name.str(), "call it as a statement");
    }
    print(node, name);
    return build_.zero(type_of(node));
  }
  if (name.ends_with("_overflow") && node->getNumArgs() == 3) {
    return overflow_check(node, name.contains("add")   ? clang::BO_Add
                                : name.contains("mul") ? clang::BO_Mul
                                                       : clang::BO_Sub);
  }
  return std::nullopt;
}

FunctionLowering::Value FunctionLowering::opencl(const std::string& name, const ir::Type* result,
                                                 Values arguments) {
  return build_.builtin(context_.module.add(ir::Builtin{name}), result, std::move(arguments));
}

FunctionLowering::Value FunctionLowering::builtin(const clang::FunctionDecl* callee,
                                                  const Values& arguments,
                                                  clang::SourceLocation where) {
  if (is_device_function(callee)) return device_function(callee, arguments, where);
  const llvm::StringRef name = base_name(callee);
  const ir::Type* result = types_.lower_value(callee->getReturnType(), where);
  if (callee->isInStdNamespace() ||
      llvm::is_contained({"expect", "expect_with_probability", "addressof", "launder",
                          "assume_aligned", "unpredictable"},
                         name)) {
    return arguments.front();
  }
  if (name == "prefetch") return nullptr;
  if (Value math = math_function(name, result, arguments)) return math;
  if (const clang::FunctionDecl* own = program_.support("c_" + name.str())) {
    Values converted;
    for (const auto& [parameter, given] : llvm::zip(own->parameters(), arguments)) {
      converted.push_back(build_.cast(types_.lower(parameter->getType()), given));
    }
    Value returned = invoke(own, converted, where);
    if (returned == nullptr) return nullptr;
    return returned->type->is_record() && returned->type != result ? reinterpret(result, returned)
                                                                   : build_.cast(result, returned);
  }
  if (name.starts_with("__atomic") || name.starts_with("__sync") ||
      name.starts_with("__c11_atomic")) {
    context_.unsupported(where, "std::atomic (use clk::atomic_ref)");
  }
  context_.refuse(where, "no-body",
                  "a kernel calls '" + name.str() + "', whose body is not visible here",
                  "define it in this file or in a header, or call it on the host");
}

FunctionLowering::Value FunctionLowering::math_function(llvm::StringRef name,
                                                        const ir::Type* result,
                                                        const Values& arguments) {
  if (arguments.empty() || !arguments.back()->type->is_number()) return nullptr;
  const ir::Type* i32 = build_.types.i32();
  if (llvm::is_contained({"abs", "labs", "llabs", "imaxabs"}, name)) {
    // OpenCL's is unsigned.
    return build_.cast(result, opencl("abs", build_.types.integer(result->size, false), arguments));
  }
  if (name == "fpclassify") {
    Value x = save(arguments.back(), "x");
    const auto is = [&](const char* test) {
      return build_.cast(build_.types.boolean(), opencl(test, i32, {x}));
    };
    Value tiny = build_.select(build_.cast(build_.types.boolean(), x), arguments[3], arguments[4]);
    return build_.select(is("isnan"), arguments[0],
                         build_.select(is("isinf"), arguments[1],
                                       build_.select(is("isnormal"), arguments[2], tiny)));
  }
  if (!arguments.front()->type->is_floating()) return nullptr;
  const bool is_float = arguments.front()->type->size == 4;
  const llvm::StringRef c_name = name;
  if (is_float && !is_shared_math(name) && !is_classification(name)) name.consume_back("f");
  if (is_classification(name)) {
    // Drivers may give any non-zero value.
    return build_.cast(result,
                       build_.cast(build_.types.boolean(), opencl(name.str(), i32, arguments)));
  }
  name = llvm::StringSwitch<llvm::StringRef>(name)
             .Case("nearbyint", "rint")
             .Case("scalbn", "ldexp")
             .Default(name);
  if (!is_shared_math(name)) return nullptr;
  const std::string tuned = "clk_" + c_name.str();
  return opencl(context_.module.prelude_names.contains(tuned) ? tuned : name.str(), result,
                arguments);
}

/// A function declared in `clk::detail::cl` stands for the OpenCL C function of its name.
FunctionLowering::Value FunctionLowering::device_function(const clang::FunctionDecl* callee,
                                                          const Values& arguments,
                                                          clang::SourceLocation where) {
  const llvm::StringRef name = callee->getName();
  ir::Builtin function{.name = name.str(),
                       .pure = callee->hasAttr<clang::ConstAttr>() || name.starts_with("get_"),
                       .atomic = name.contains("atomic"),
                       .synchronises = name.contains("barrier") || name.starts_with("clk_warp_")};
  for (const auto& [i, parameter] : llvm::enumerate(callee->parameters())) {
    const clang::QualType pointee = parameter->getType()->getPointeeType();
    if (pointee.isNull()) continue;
    function.pure = false;
    function.suffixed = name.starts_with("clk_");
    if (!pointee.isConstQualified()) function.written_arguments |= 1U << i;
  }
  function.pure &= !function.synchronises;
  Value called = build_.builtin(context_.module.add(function),
                                types_.lower_value(callee->getReturnType(), where), arguments,
                                context_.locate(where));
  return function.pure ? called : emit_call(called);
}

/// nexttoward takes a `long double`, which nearly always has the value of a narrower number. Null
/// for any other call.
FunctionLowering::Value FunctionLowering::next_toward(const clang::CallExpr* node,
                                                      const clang::FunctionDecl* callee) {
  if (callee->getIdentifier() == nullptr || !callee->getName().starts_with("nexttoward") ||
      !context_.locate(callee->getLocation()).in_library || node->getNumArgs() != 2)
    return nullptr;
  const ir::Type* type = type_of(node);
  const ir::Type* wide = build_.types.floating(8);
  Value from = save(build_.cast(type, value(node->getArg(0))), "x");
  Node goal = node->getArg(1);
  llvm::APFloat constant(0.0);
  bool loses_digits = true;
  if (goal->EvaluateAsFloat(constant, context_.ast))
    constant.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmTowardZero, &loses_digits);
  const auto* widening = dyn_cast<clang::CastExpr>(unwrap(goal));
  if (widening != nullptr && context_.ast.getTypeSize(widening->getSubExpr()->getType()) <=
                                 (widening->getCastKind() == clang::CK_FloatingCast ? 64 : 32))
    goal = widening->getSubExpr();
  Value to = loses_digits ? build_.cast(wide, value(goal))
                          : build_.floating(wide, constant.convertToDouble());
  return call_support(type->size == 4 ? "next_towardf" : "next_toward", {from, to});
}

FunctionLowering::Value FunctionLowering::copy_memory(const clang::CallExpr* node,
                                                      bool may_overlap) {
  const Values arguments = evaluate_arguments(node, {node->getArgs(), 3});
  Value to = save(typed(arguments[0]), "to");
  Value from = typed(arguments[1]);
  Value size = arguments[2];
  const ir::Type* target = to->type->element;
  const ir::Type* source = from->type->element;
  // Only a named object is sure to be aligned, and to really have its pointer's type.
  const bool copies_one_object = size->is_literal(target->size) && source->size == target->size &&
                                 to->op == Op::address && from->op == Op::address;
  if (copies_one_object && (target == source || (target->is_number() && source->is_number()))) {
    store(build_.deref(to), build_.bit_cast(target, build_.deref(from)));
  } else {
    const ir::Type* bytes = build_.types.pointer(build_.types.u8());
    invoke(program_.support(may_overlap ? "move_bytes" : "copy_bytes"),
           {build_.cast(bytes, to), build_.cast(bytes, from), size}, node->getExprLoc());
  }
  return build_.cast(type_of(node), to);
}

/// The type-generic built-ins, whose second argument is the result for zero.
FunctionLowering::Value FunctionLowering::count_bits(const clang::CallExpr* node,
                                                     llvm::StringRef name) {
  const Values arguments = evaluate_arguments(node, {node->getArgs(), node->getNumArgs()});
  const clang::QualType type = node->getArg(0)->getType();
  Value number = save(arguments.front(), "x");
  const ir::Type* i32 = build_.types.i32();
  const std::uint64_t size = number->type->size;
  const std::string operation = name.drop_back().str();
  Value count =
      size > 8
          ? call_support("wide_" + operation, {number})
          : call_support("c_" + operation + (size == 8 ? "l" : ""),
                         {build_.cast(build_.types.integer(size == 8 ? 8 : 4, false), number)});
  if (name == "clzg" && size < 4)
    count = build_.binary(Op::subtract, count, build_.literal(i32, 32 - 8 * size));
  if (arguments.size() == 1) return count;
  return build_.select(convert(number, type, context_.ast.BoolTy), count, arguments[1]);
}

/// Computes in a type wide enough to be exact, and sees whether the result survives narrowing.
FunctionLowering::Value FunctionLowering::overflow_check(const clang::CallExpr* node,
                                                         clang::BinaryOperatorKind kind) {
  const clang::ASTContext& ast = context_.ast;
  Sequence in_order(*this);  // g++ does not treat these as calls
  for (Node operand : node->arguments()) in_order.add(value(operand));
  const Values arguments = in_order.finish();
  const clang::QualType narrow = node->getArg(2)->getType()->getPointeeType();
  const std::uint64_t widest =
      std::max({arguments[0]->type->size, arguments[1]->type->size, types_.lower(narrow)->size});
  if (widest > 8) context_.unsupported(node->getExprLoc(), "an overflow check on 128-bit integers");
  const clang::QualType wide = widest <= 4 ? ast.UnsignedLongTy : ast.UnsignedInt128Ty;
  Value exact = save(arithmetic(kind, convert(arguments[0], node->getArg(0)->getType(), wide),
                                convert(arguments[1], node->getArg(1)->getType(), wide), wide),
                     "exact");
  Value kept = save(convert(exact, wide, narrow), "kept");
  store(build_.deref(arguments[2], locate(node)), kept);
  return arithmetic(clang::BO_NE, convert(kept, narrow, wide), exact, wide);
}

}  // namespace clkc::frontend
