#include "stubs/library_calls.hpp"

#include <llvm/ADT/StringSwitch.h>

#include "stubs/access_forms.hpp"

namespace clkc::stubs {
namespace {

using Arguments = llvm::ArrayRef<const clang::Expr*>;

std::string place_of(const CheckWriter& out, const clang::Expr* call) {
  return ", " + out.place(call->getExprLoc(), true);
}

/// The pointer once more, as a further argument of a check; nothing if that would repeat an effect.
std::string repeated(const CheckWriter& out, const clang::Expr* pointer) {
  // `data()` and the like only might have effects.
  if (pointer->HasSideEffects(out.context.ast, false) || pointer->getSourceRange().isInvalid())
    return {};
  return ", (" + out.rewriter.text_of(pointer->getSourceRange()) + ")";
}

bool is_range_algorithm(const clang::CallExpr* call) {
  const std::string object = class_name(call->getArg(0)->getType());
  return object.starts_with("std::ranges::") && object.ends_with("_fn");
}

/// Whether it may claim more elements than there are.
bool may_be_false_range(const CheckWriter& out, clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return is_view(type) || (record != nullptr && out.rewriter.can_edit(record->getLocation()));
}

void check_whole_ranges(CheckWriter& out, const clang::CallExpr* call) {
  for (const clang::Expr* each : call->arguments()) {
    if (may_be_false_range(out, each->getType()) && can_bind(as_written(each)))
      out.wrap(as_written(each), "whole_range", place_of(out, call));
  }
}

void check_algorithm(CheckWriter& out, const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  const clang::FunctionDecl* pattern = callee->getTemplateInstantiationPattern();
  const auto* name = dyn_cast<clang::DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts());
  const unsigned first = isa<clang::CXXOperatorCallExpr>(call) ? 1 : 0;
  const bool is_algorithm =
      first != 0 ? is_range_algorithm(call) : callee->isInStdNamespace() && call->getNumArgs() >= 2;
  if (!is_algorithm || pattern == nullptr || name == nullptr || !call->isPRValue() ||
      first + pattern->getNumParams() != call->getNumArgs())
    return;
  // All iterators of a call have one type, so either all are edited or none.
  std::vector<const clang::Expr*> walked;
  for (unsigned i = first; i < call->getNumArgs(); ++i) {
    const clang::QualType parameter = pattern->getParamDecl(i - first)->getType();
    const clang::QualType type = call->getArg(i)->getType();
    const bool is_range =
        first != 0 && parameter->isRValueReferenceType() && may_be_false_range(out, type);
    // As in `rotate(range, middle)`, an iterator that must be the range's own.
    if (first != 0 && parameter->getAs<clang::DecltypeType>() != nullptr && is_iterator(type))
      return check_whole_ranges(out, call);
    if (call->getArg(i)->isDefaultArgument() ||
        !(is_range || (parameter->isTemplateTypeParmType() && is_iterator(type))))
      continue;
    const clang::Expr* argument = walked.emplace_back(as_written(call->getArg(i)));
    if (!can_bind(argument) || !out.can_edit(argument)) return;
  }
  if (name->hasExplicitTemplateArgs()) {  // which fix the iterators' type
    if (walked.size() >= 2 && walked[0]->getType() == walked[1]->getType())
      out.wrap(walked[1], "range_end", place_of(out, call) + repeated(out, walked[0]));
    return;
  }
  if (walked.empty() || (!call->getType()->isVoidType() && !out.wrap(call, "unchecked", "")))
    return;
  for (const clang::Expr* argument : walked) {
    const bool is_range = !is_iterator(argument->getType());
    if (is_range) out.wrap(argument, "named", "");
    out.wrap(
        argument,
        std::string(is_range ? "elements" : "iterator") + "<::std::random_access_iterator_tag>",
        place_of(out, call));
  }
}

void check_byte_count(CheckWriter& out, const clang::CallExpr* call) {
  using namespace clang::Builtin;
  const unsigned kind = call->getDirectCallee()->getMemoryFunctionKind();
  if (!llvm::is_contained({BImemcpy, BImempcpy, BImemmove, BImemset, BIbzero, BImemcmp, BIbcmp},
                          kind))
    return;
  std::string arguments = place_of(out, call) + repeated(out, call->getArg(0));
  if (kind != BImemset && kind != BIbzero) arguments += repeated(out, call->getArg(1));
  out.wrap(call->getArg(call->getNumArgs() - 1), "bytes", arguments);
}

/// The function of `checks::walks` that touches the same bytes, if it is one of the C library's.
std::string walk_of(const clang::FunctionDecl* function) {
  const std::string name = frontend::plain_name(function);
  llvm::StringRef plain = name;
  if (!plain.consume_front("__builtin_") && !function->isExternC() &&
      !function->hasAttr<clang::AsmLabelAttr>())  // as glibc's overloads for `const` have
    return {};
  return llvm::StringSwitch<llvm::StringRef>(plain)
      .Cases({"strlen", "strnlen", "strchr", "memchr", "memrchr", "strspn", "strcspn"}, plain)
      .Cases({"strcmp", "strncmp", "strcasecmp", "strncasecmp", "strstr", "memmem"}, plain)
      .Cases({"strcpy", "strncpy", "strcat", "strncat", "memccpy"}, plain)
      .Cases({"atoi", "atol", "atoll"}, "atol")
      .Case("strrchr", "strchr")
      .Case("strcoll", "strcmp")
      .Case("stpcpy", "strcpy")
      .Case("strpbrk", "strcspn")
      .Default("")
      .str();
}

void check_string_function(CheckWriter& out, const clang::CallExpr* call) {
  const std::string walk = walk_of(call->getDirectCallee());
  if (walk.empty() || !isa<clang::DeclRefExpr>(call->getCallee()->IgnoreImpCasts()) ||
      !out.can_edit(call->getCallee()))
    return;
  // A lambda's parameter would take a 0 for a number, and copy an object that converts.
  std::vector<const clang::Expr*> converted;
  llvm::copy_if(call->arguments(), std::back_inserter(converted), [](const clang::Expr* argument) {
    const clang::QualType written = argument->IgnoreUnlessSpelledInSource()->getType();
    return written->isRecordType() ||
           (argument->getType()->isPointerType() && written->isIntegerType());
  });
  if (!llvm::all_of(converted, [&](const clang::Expr* each) { return out.can_edit(each); })) return;
  for (const clang::Expr* argument : converted) {
    out.surround(argument,
                 "static_cast<" + argument->getType().getCanonicalType().getAsString() + ">(", ")");
  }
  out.surround(call->getCallee(),
               std::string(checks) + "walking(" + checks + "walks::" + walk + place_of(out, call) +
                   ", [](auto... clk_each) { return ",
               "(clk_each...); })");
}

/// The members of the C++ library's strings take characters with a count, or up to a zero.
void check_characters(CheckWriter& out, const clang::Expr* call, const clang::FunctionDecl* callee,
                      Arguments arguments) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const std::string owner = method != nullptr ? frontend::plain_name(method->getParent()) : "";
  const bool is_traits = owner == "std::char_traits";
  if (!is_traits && owner != "std::basic_string_view" && owner != "std::basic_string") return;
  const clang::Expr* count = nullptr;
  std::vector<const clang::Expr*> pointers;
  for (const auto [parameter, argument] : llvm::zip(callee->parameters(), arguments)) {
    const clang::QualType type = parameter->getType();
    if (type->isPointerType() && (is_traits || type->getPointeeType().isConstQualified()))
      pointers.push_back(argument);
    if (llvm::is_contained({"__n", "__n2", "__len"}, parameter->getName())) count = argument;
  }
  if (count != nullptr) {
    std::string all;
    for (const clang::Expr* pointer : pointers) all += repeated(out, pointer);
    if (!all.empty()) out.wrap(count, "counted", place_of(out, call) + all);
  } else if (pointers.size() == 1 && as_written(pointers[0])->getType()->isPointerType() &&
             can_bind(as_written(pointers[0]))) {
    out.wrap(as_written(pointers[0]), "terminated", place_of(out, call));
  }
}

/// For GLM's functions that take a pointer alone, and read as far as their result needs.
void check_read_from(CheckWriter& out, const clang::CallExpr* call, const std::string& name) {
  const clang::Expr* pointer = as_written(call->getArg(0));
  if (!call->getArg(0)->getType()->isObjectPointerType() || !can_bind(pointer)) return;
  // The name ends with the sizes, as in make_vec3, make_mat4 and make_mat2x3.
  const auto last = static_cast<int>(name.back() - '0');
  const int count = name.ends_with("quat")              ? 4
                    : name[name.size() - 2] == 'x'      ? last * (name[name.size() - 3] - '0')
                    : name.starts_with("glm::make_mat") ? last * last
                                                        : last;
  out.wrap(pointer, "several", ", " + std::to_string(count) + place_of(out, call));
}

/// Whether it gives further results through its pointers, as `frexp` and `sincos` do.
bool is_arithmetic(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  const std::string name = frontend::plain_name(callee);
  const auto is_float = [](const clang::Expr* each) { return each->getType()->isFloatingType(); };
  if (name.starts_with("__builtin_") && name.ends_with("_overflow")) return true;
  return llvm::any_of(call->arguments(), is_float) &&
         (callee->isExternC() ||
          (callee->isInStdNamespace() && !callee->isTemplateInstantiation()));
}

/// The arguments of which the callee uses just the element that they lead to.
Arguments followed_once(const clang::CallExpr* call, const std::string& name) {
  const Arguments all(call->getArgs(), call->getNumArgs());
  if (name == "std::construct_at" || name == "std::destroy_at") return all.take_front();
  if (name == "std::iter_swap" || is_arithmetic(call)) return all;
  const std::string first = class_name(all[0]->getType());
  const bool is_applied = as_operator(call, clang::OO_Call) != nullptr &&
                          first.starts_with("std::") &&
                          (first.ends_with("::_IterSwap") || first.ends_with("::_IMove") ||
                           first.ends_with("::_IterMove"));
  if (is_applied) return all.drop_front();
  if (first == "std::ranges::__construct_at_fn") return all.drop_front().take_front();
  const bool names_member = name == "std::invoke" ? all[0]->getType()->isMemberDataPointerType()
                                                  : first.starts_with("std::_Mem_fn");
  return names_member ? all.drop_front().take_front() : Arguments();
}

/// To compare an iterator with it is to read an element.
bool is_testing_sentinel(const clang::Expr* node) {
  return class_name(node->getType()) == "std::ranges::take_while_view::_Sentinel";
}

}  // namespace

void check_view(CheckWriter& out, const clang::Expr* view, clang::SourceLocation site) {
  view = as_written(view);
  const std::string name = class_name(view->getType());
  if (llvm::is_contained({"Eigen::Block", "Eigen::VectorBlock", "Eigen::Map", "Eigen::Ref",
                          "std::basic_string_view"},
                         name)) {
    if (can_bind(view)) out.wrap(view, "whole", ", " + out.place(site, true));
  } else if (!name.starts_with("Eigen::")) {
    return;
  } else if (const auto* method = dyn_cast<clang::CXXMemberCallExpr>(view)) {
    check_view(out, method->getImplicitObjectArgument(), site);
  }
  if (const auto* call = dyn_cast<clang::CallExpr>(view)) {
    for (const clang::Expr* operand : call->arguments()) check_view(out, operand, site);
  }
}

void check_searched(CheckWriter& out, const clang::Expr* view, clang::SourceLocation site) {
  view = as_written(view);
  if (is_adaptor(view->getType()) && can_bind(view))
    out.wrap(view, "searched", ", " + out.place(site, true));
}

void check_library_call(CheckWriter& out, const clang::CallExpr* call) {
  const Arguments arguments(call->getArgs(), call->getNumArgs());
  if (arguments.empty()) return;
  const std::string name = frontend::plain_name(call->getDirectCallee());
  if (const Arguments followed = followed_once(call, name); !followed.empty()) {
    for (const clang::Expr* each : followed) {
      if (is_iterator(each->getType()) && can_bind(as_written(each)))
        out.wrap(as_written(each), "pointee", place_of(out, call));
    }
  } else if (name.starts_with("glm::make_")) {
    check_read_from(out, call, name);
  } else if (name == "std::to_chars" || name == "std::from_chars") {
    out.wrap(arguments[1], "range_end", place_of(out, call) + repeated(out, arguments[0]));
  } else if (name == "std::basic_string_view::copy" || name == "std::basic_string::copy") {
    const auto* member = dyn_cast<clang::MemberExpr>(call->getCallee());
    if (member != nullptr && !member->isArrow() && !member->isImplicitAccess())
      out.wrap(as_written(member->getBase()), "sized", place_of(out, call));
  } else if (name == "std::invoke" && is_range_algorithm(call)) {
    check_whole_ranges(out, call);
  } else if (isa<clang::CXXOperatorCallExpr>(call) && arguments.size() == 2 &&
             llvm::any_of(arguments, is_testing_sentinel)) {
    for (const clang::Expr* each : arguments) {
      if (is_iterator(each->getType()) && can_bind(as_written(each)))
        out.wrap(as_written(each), "iterator", place_of(out, call));
    }
  } else {
    check_algorithm(out, call);
    check_byte_count(out, call);
    check_string_function(out, call);
    if (!isa<clang::CXXOperatorCallExpr>(call))
      check_characters(out, call, call->getDirectCallee(), arguments);
  }
}

void check_library_call(CheckWriter& out, const clang::CXXConstructExpr* call) {
  // With a count, a view is only made, and is checked where it is used.
  if (call->getNumArgs() == 1)
    check_characters(out, call, call->getConstructor(), {call->getArgs(), call->getNumArgs()});
}

}  // namespace clkc::stubs
