#include "stubs/bounds_checks.hpp"

#include <llvm/ADT/StringSwitch.h>

#include "frontend/discover/user_functions.hpp"
#include "opencl/print/text.hpp"
#include "stubs/access_forms.hpp"
#include "stubs/endings.hpp"

namespace clkc::stubs {
namespace {

constexpr const char* checks = "::clk::detail::checks::";

/// Whether a device may check pointers against a whole variable of the type, or a copy of what it
/// refers to.
bool may_be_extent(clang::QualType type) {
  return is_array(type) || type.getNonReferenceType()->isRecordType();
}

/// Whether it calls one of `std::ranges` whose result `checks::unchecked` can undo the edits of.
bool is_range_algorithm(const clang::CallExpr* call) {
  const std::string object = class_name(call->getArg(0)->getType());
  const clang::QualType result = call->getType();
  return object.starts_with("std::ranges::") && object.ends_with("_fn") &&
         (result->isArithmeticType() || is_iterator(result) ||
          class_name(result) == "std::ranges::in_out_result");
}

/// The view, if it calls `[]`, `front` or `back` of `std::ranges::view_interface`.
const clang::Expr* view_accessed_by(const clang::Expr* use) {
  const clang::Expr* view = nullptr;
  if (const auto* subscript = as_operator(use, clang::OO_Subscript)) view = subscript->getArg(0);
  if (const auto* call = dyn_cast<clang::CXXMemberCallExpr>(use)) {
    const auto* member = dyn_cast<clang::MemberExpr>(call->getCallee());
    if (member != nullptr && !member->isArrow() && !member->isImplicitAccess() &&
        llvm::is_contained({"front", "back"}, member->getMemberDecl()->getNameAsString()))
      view = member->getBase();
  }
  return view != nullptr && class_name(view->getType()) == "std::ranges::view_interface"
             ? as_written(view)
             : nullptr;
}

/// The function of `checks::walks` that touches the same bytes, if it is one of the C library's.
std::string walk_of(const clang::FunctionDecl* function) {
  const std::string name = frontend::plain_name(function);
  llvm::StringRef plain = name;
  if (!plain.consume_front("__builtin_") && !function->isExternC() &&
      !function->hasAttr<clang::AsmLabelAttr>())  // as glibc's overloads for `const` have
    return {};
  return llvm::StringSwitch<llvm::StringRef>(plain)
      .Cases("strlen", "strnlen", "strchr", "memchr", "memrchr", "strspn", "strcspn", plain)
      .Cases("strcmp", "strncmp", "strcasecmp", "strncasecmp", "strstr", "memmem", plain)
      .Cases("strcpy", "strncpy", "strcat", "strncat", "memccpy", plain)
      .Cases("atoi", "atol", "atoll", "atol")
      .Case("strrchr", "strchr")
      .Case("strcoll", "strcmp")
      .Case("stpcpy", "strcpy")
      .Case("strpbrk", "strcspn")
      .Default("")
      .str();
}

bool has_jumps(const clang::Stmt* node) {
  return node != nullptr && (isa<clang::GotoStmt, clang::SwitchStmt>(node) ||
                             llvm::any_of(node->children(), has_jumps));
}

}  // namespace

BoundsChecks::BoundsChecks(const frontend::Context& context, const frontend::EvaluationOrder& order,
                           Rewriter& rewriter)
    : context_(context),
      order_(order),
      rewriter_(rewriter),
      arrays_(rewriter),
      sites_(context, arrays_) {
  for (const ir::FaultSite& site : context.module.fault_sites) {
    if (site.location.in_library) continue;
    failing_.insert(site.location.token);
    failing_lines_.insert(context.ast.getSourceManager().getExpansionLineNumber(
        frontend::source_location(site.location)));
  }
  for (const ir::Kernel& kernel : context.module.kernels) {
    for (const ir::Type* object : kernel.single_objects)
      single_objects_.insert(object->declaration);
  }
  if (context.module.kernels.empty() || !context.options.check_bounds) return;
  for (const clang::FunctionDecl* function : frontend::user_functions(context)) {
    if (function->isDefaulted()) continue;  // its body has no text
    const auto* body = dyn_cast<clang::CompoundStmt>(function->getBody());
    has_jumps_ = has_jumps(body);
    for (const clang::ParmVarDecl* parameter : function->parameters()) {
      if (body != nullptr && may_be_extent(parameter->getType()))
        arrays_.add_local(parameter, body->getLBracLoc(), true);
    }
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function)) {
      for (const clang::CXXCtorInitializer* each : constructor->inits()) {
        if (each->isWritten()) visit(each->getInit(), nullptr);
      }
    }
    visit(function->getBody(), nullptr);
  }
}

std::string BoundsChecks::place(clang::SourceLocation site, bool is_pointer) const {
  const clang::SourceManager& sources = context_.ast.getSourceManager();
  const clang::PresumedLoc where = sources.getPresumedLoc(sources.getFileLoc(site));
  return checks + ("place{" + opencl::quoted(where.getFilename())) + ", " +
         std::to_string(where.getLine()) +
         (is_pointer ? ", " + std::to_string(sites_.number_of(site)) + "ULL}" : "}");
}

bool BoundsChecks::wrap(const clang::Expr* node, const std::string& function,
                        const std::string& arguments) {
  const clang::SourceLocation first = node->getBeginLoc();
  const clang::SourceLocation last = node->getEndLoc();
  if (first.isInvalid() || !rewriter_.can_edit(first) || !rewriter_.can_edit(last)) return false;
  if (edited_.emplace(first, last, function).second)
    rewriter_.surround(first, last, checks + function + "((", ")" + arguments + ")");
  return true;
}

void BoundsChecks::visit(const clang::Stmt* node, const clang::Stmt* parent) {
  if (node == nullptr || isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(node)) return;
  // Under `omp atomic`, the compiler wants to see the same expression on both sides.
  const bool has_directive = context_.options.openmp.contains(node->getBeginLoc());
  if (has_directive && !isa<clang::ForStmt, clang::CXXForRangeStmt, clang::CompoundAssignOperator,
                            clang::UnaryOperator>(node))
    return;
  if (const auto* lambda =
          dyn_cast<clang::LambdaExpr>(node)) {  // its body is a function of its own
    for (const clang::Expr* capture : lambda->capture_inits()) {
      if (capture == nullptr) continue;
      arrays_.note(capture);
      if (!isa<clang::DeclRefExpr>(as_written(capture))) visit(capture, node);
    }
    return;
  }
  if (const auto* loop = dyn_cast<clang::CXXForRangeStmt>(node)) {
    if (sites_.contains(loop->getColonLoc()) &&
        (is_container(loop->getRangeInit()->getType()) || is_view(loop->getRangeInit()->getType())))
      wrap(loop->getRangeInit(), "elements", ", " + place(loop->getColonLoc(), true));
    for (const clang::Stmt* part :
         {loop->getInit(), cast<clang::Stmt>(loop->getRangeInit()), loop->getBody()})
      visit(part, node);
    return;
  }
  if (isa<clang::ParenExpr>(node)) return visit(*node->child_begin(), parent);
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(node))
    check_declarations(declarations, parent);

  const auto* expression = dyn_cast<clang::Expr>(node);
  const auto* user = dyn_cast_or_null<clang::UnaryOperator>(parent);
  const bool is_addressed = user != nullptr && user->getOpcode() == clang::UO_AddrOf;
  // What is put around the pointer of `k[p]` has an `operator[]`, so it must come first.
  if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(node);
      subscript != nullptr && subscript->getIdx() == subscript->getLHS())
    wrap(subscript->getIdx(), "index_first", "");
  if (const auto* subscript = is_addressed ? as_operator(expression, clang::OO_Subscript) : nullptr;
      subscript != nullptr && llvm::is_contained({"clk::buffer", "clk::local_buffer"},
                                                 class_name(subscript->getArg(0)->getType()))) {
    wrap(subscript->getArg(0), "sized_with_end", ", " + place(subscript->getExprLoc(), false));
  } else if (expression != nullptr &&
             failing_.contains(expression->getExprLoc().getRawEncoding())) {
    check_index(expression, is_addressed);
    if (!sites_.contains(expression->getExprLoc())) {
      if (!is_addressed) check_walk(expression);
    } else if (!taken_.contains(expression->getExprLoc()) ||
               (isa<clang::ArraySubscriptExpr>(node) && expression->getType()->isPointerType())) {
      if (!is_addressed) check_use(expression, expression->getExprLoc());
      check_arguments(expression);
    } else if (const auto* call = dyn_cast<clang::CallExpr>(node);
               call != nullptr && call->getDirectCallee() != nullptr) {
      check_byte_count(call);
      check_string_function(call);
    }
  }
  // A device follows a structured binding where it is used, but names the place of its declaration.
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(node);
      name != nullptr && !is_addressed && isa<clang::BindingDecl>(name->getDecl()) &&
      sites_.contains(name->getDecl()->getLocation()))
    check_use(name, name->getDecl()->getLocation());
  if (expression != nullptr) arrays_.note(expression);
  if (expression != nullptr && is_array(expression->getType())) arrays_.add_member(expression);
  if (expression != nullptr && !is_addressed && !single_objects_.empty()) check_null(expression);
  // A call or a subscript shares its token with what it starts with.
  const bool takes = isa<clang::CallExpr, clang::ArraySubscriptExpr>(node) &&
                     taken_.insert(expression->getExprLoc()).second;
  for (const clang::Stmt* child : node->children()) visit(child, node);
  if (takes) taken_.erase(expression->getExprLoc());
  if (expression == nullptr) return;
  if (is_array(expression->getType()) || expression->getType()->isRecordType())
    arrays_.add_table(expression, parent);
}

void BoundsChecks::check_index(const clang::Expr* access, bool is_addressed) {
  const clang::Expr* whole = nullptr;
  if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(access)) {
    whole = subscript->getBase()->IgnoreImpCasts();
  } else if (const auto* call = as_operator(access, clang::OO_Subscript)) {
    if (call->getNumArgs() == 2 && !isa<clang::InitListExpr>(as_written(call->getArg(1))))
      whole = call->getArg(0)->IgnoreImpCasts();
  } else if (const auto* method = dyn_cast<clang::CXXMemberCallExpr>(access)) {
    const auto* member = dyn_cast<clang::MemberExpr>(method->getCallee()->IgnoreParens());
    if (member == nullptr || member->isImplicitAccess() || member->hasQualifier() ||
        !llvm::is_contained({"operator[]", "front", "back", "subspan", "first", "last",
                             "remove_prefix", "remove_suffix"},
                            member->getMemberDecl()->getNameAsString()))
      return;
    whole = member->getBase()->IgnoreImpCasts();
    if (member->isArrow()) {
      const clang::Expr* pointer = followed_by(member);
      if (is_container(whole->getType()->getPointeeType()) && can_bind(as_written(pointer)))
        wrap(pointer, "sized_behind", ", " + place(access->getExprLoc(), false));
      return;
    }
  }
  if (whole == nullptr || !can_bind(whole->IgnoreParens())) return;
  const bool may_be_end = is_addressed && !isa<clang::CXXMemberCallExpr>(access);
  if (is_array(whole->getType()) || (is_container(whole->getType()) && !may_be_end)) {
    wrap(whole, may_be_end ? "sized_with_end" : "sized", ", " + place(access->getExprLoc(), false));
  }
}

/// Gives whether the pointer's array is in sight. Only then does a device check a member of a
/// struct.
bool BoundsChecks::check_walk(const clang::Expr* use) {
  const clang::Expr* pointer = followed_by(use);
  if (pointer == nullptr) return false;
  const clang::Expr* array = start_of(pointer);
  if (const auto* call = dyn_cast<clang::CXXMemberCallExpr>(array)) {
    const auto* method = dyn_cast<clang::MemberExpr>(call->getCallee());
    if (method == nullptr || method->isArrow() || method->hasQualifier() ||
        !llvm::is_contained({"data", "begin"}, method->getMemberDecl()->getNameAsString()))
      return false;
    array = as_written(method->getBase());
  } else if (array == as_written(pointer)) {
    return false;
  }
  return isa<clang::MemberExpr, clang::DeclRefExpr>(array) && is_array(array->getType()) &&
         can_bind(array) && wrap(array, "walked", ", " + place(use->getExprLoc(), false));
}

/// This goes by type, since a device may fail only inside a member function that is called here.
void BoundsChecks::check_null(const clang::Expr* use) {
  const auto* star = as_operator(use, clang::OO_Star);
  const clang::Expr* pointer =
      star != nullptr && star->getNumArgs() == 1 ? star->getArg(0) : followed_by(use);
  if (pointer == nullptr) return;
  pointer = as_written(pointer);
  clang::QualType object = pointer->getType()->getPointeeType();
  const std::string name = class_name(pointer->getType());
  if (name == "std::unique_ptr" || name == "std::shared_ptr") {
    object = cast<clang::ClassTemplateSpecializationDecl>(pointer->getType()->getAsCXXRecordDecl())
                 ->getTemplateArgs()[0]
                 .getAsType();
  }
  if (object.isNull() || isa<clang::CXXThisExpr>(pointer) || !can_bind(pointer)) return;
  const clang::CXXRecordDecl* record = object->getAsCXXRecordDecl();
  if (record != nullptr) record = record->getDefinition();
  const unsigned line = context_.ast.getSourceManager().getExpansionLineNumber(use->getExprLoc());
  if (!single_objects_.contains(record) || (record == nullptr && !failing_lines_.contains(line)))
    return;
  wrap(pointer, "non_null",
       ", " + quoted_place(context_, context_.locate(use->getExprLoc())) + ", " +
           opencl::quoted(null_message));
}

/// A library walks a view unchecked, so all of it is checked beforehand.
void BoundsChecks::check_view(const clang::Expr* view, clang::SourceLocation site) {
  view = as_written(view);
  const std::string name = class_name(view->getType());
  if (llvm::is_contained({"Eigen::Block", "Eigen::VectorBlock", "Eigen::Map", "Eigen::Ref",
                          "std::basic_string_view"},
                         name)) {
    if (can_bind(view)) wrap(view, "whole", ", " + place(site, true));
  } else if (!name.starts_with("Eigen::")) {
    return;
  } else if (const auto* method = dyn_cast<clang::CXXMemberCallExpr>(view)) {
    check_view(method->getImplicitObjectArgument(), site);
  }
  if (const auto* call = dyn_cast<clang::CallExpr>(view)) {
    for (const clang::Expr* operand : call->arguments()) check_view(operand, site);
  }
}

/// The pointer that any arithmetic starts from.
const clang::Expr* BoundsChecks::start_of(const clang::Expr* pointer) const {
  while (true) {
    pointer = as_written(pointer);
    const auto* sum = dyn_cast<clang::BinaryOperator>(pointer);
    const auto* call = as_operator(pointer, clang::OO_Plus);
    const clang::Expr* start = sum != nullptr && sum->isAdditiveOp() ? sum->getLHS()
                               : call != nullptr                     ? call->getArg(0)
                                                                     : nullptr;
    // An overloaded `+` would take its operands in another order.
    if (start == nullptr || !is_iterator(start->getType()) || order_.has_turns(pointer))
      return pointer;
    pointer = start;
  }
}

void BoundsChecks::check_pointer(const clang::Expr* pointer, clang::SourceLocation site) {
  pointer = start_of(pointer);
  if (can_bind(pointer) && is_iterator(pointer->getType()) &&
      !pointer->getType()->isVoidPointerType())
    wrap(pointer, "iterator", ", " + place(site, true));
}

/// For a pointer that must stay one, since what follows it is no operator of a class.
void BoundsChecks::check_pointee(const clang::Expr* pointer, clang::SourceLocation site) {
  pointer = as_written(pointer);
  if (pointer->getType()->isObjectPointerType() && can_bind(pointer))
    wrap(pointer, "pointee", ", " + place(site, true));
}

void BoundsChecks::check_use(const clang::Expr* use, clang::SourceLocation site) {
  if (const auto* access = dyn_cast<clang::BinaryOperator>(use);
      access != nullptr && access->isPtrMemOp()) {
    return access->getOpcode() == clang::BO_PtrMemI
               ? check_pointee(access->getLHS(), site)
               : check_use(object_around(access->getLHS()), site);
  }
  if (const auto* made = dyn_cast<clang::CXXNewExpr>(use);
      made != nullptr && made->getNumPlacementArgs() == 1) {
    const clang::Expr* storage = as_written(made->getPlacementArg(0));
    if (context_.ast.hasSameUnqualifiedType(storage->getType(), made->getType()))
      check_pointee(storage, site);
    return;
  }
  if (const clang::Expr* pointer = followed_by(use)) {
    const clang::Expr* array = pointer->IgnoreParenImpCasts();
    if (!isa<clang::ArraySubscriptExpr>(use) || !array->getType()->isConstantArrayType()) {
      if (!check_walk(use)) check_pointer(pointer, site);
    } else if (isa<clang::ArraySubscriptExpr>(object_around(array))) {
      check_use(object_around(array), site);  // the array has its own size, but may not be there
    }
    return;
  }
  const auto* name = dyn_cast<clang::DeclRefExpr>(use);
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(use);
  if (const clang::Expr* view = view_accessed_by(use); view != nullptr && can_bind(view))
    wrap(view, "elements", ", " + place(site, true));
  const bool is_reference =
      name != nullptr ? isa<clang::BindingDecl>(name->getDecl()) ||
                            name->getDecl()->getType()->isReferenceType()
      : call != nullptr ? llvm::is_contained({clang::OO_Subscript, clang::OO_Call, clang::OO_Star},
                                             call->getOperator())
                        : isa<clang::CallExpr, clang::ArraySubscriptExpr>(use);
  if (is_reference && use->isLValue() && use->getType()->isObjectType() && can_bind(use))
    wrap(use, "element", ", " + place(site, true));
}

void BoundsChecks::check_argument(const clang::Expr* argument, clang::SourceLocation site) {
  // As in `atomic_ref(p[k]) += 1`.
  const auto* made = dyn_cast<clang::CXXFunctionalCastExpr>(argument->IgnoreImplicit());
  if (const auto* construction =
          made != nullptr ? dyn_cast<clang::CXXConstructExpr>(made->getSubExpr()->IgnoreImplicit())
                          : nullptr) {
    for (const clang::Expr* each : construction->arguments()) check_argument(each, site);
  }
  if (!argument->isGLValue()) return;
  argument = object_around(argument);
  const bool is_handed_on = is_iterator(argument->getType()) || is_container(argument->getType());
  if (!is_handed_on &&
      (followed_by(argument) != nullptr || as_operator(argument, clang::OO_Subscript) != nullptr))
    check_use(argument, site);
}

/// A callee's accesses through its arguments count as the call's.
void BoundsChecks::check_arguments(const clang::Expr* call) {
  const bool gives_element = as_operator(call, clang::OO_Subscript) != nullptr ||
                             (!call->getType()->isRecordType() &&
                              (call->isGLValue() || as_operator(call, clang::OO_Call) != nullptr));
  const auto check_bound = [&](const clang::Expr* argument) {
    if (!gives_element) check_view(argument, call->getExprLoc());
    if (const clang::Expr* view = as_written(argument);
        is_adaptor(view->getType()) && can_bind(view))
      wrap(view, "searched", ", " + place(call->getExprLoc(), true));
    check_argument(argument, call->getExprLoc());
  };
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(call))
    llvm::for_each(construction->arguments(), check_bound);
  const auto* called = dyn_cast<clang::CallExpr>(call);
  if (called == nullptr || called->getDirectCallee() == nullptr) return;
  llvm::for_each(called->arguments(), check_bound);
  if (const auto* member = dyn_cast<clang::MemberExpr>(called->getCallee()->IgnoreParens())) {
    // With other references, the check may be only theirs, and know nothing of the object.
    if (!member->isArrow()) {
      check_bound(member->getBase());
    } else if (llvm::none_of(called->arguments(), std::mem_fn(&clang::Expr::isGLValue))) {
      check_use(member, call->getExprLoc());
    }
  }
  if (frontend::plain_name(called->getDirectCallee()) == "std::construct_at")
    return check_pointee(called->getArg(0), call->getExprLoc());
  if (called->getNumArgs() == 2 && isa<clang::CXXOperatorCallExpr>(called)) {
    for (const unsigned end : {0, 1}) {
      if (class_name(called->getArg(end)->getType()) == "std::ranges::take_while_view::_Sentinel")
        check_pointer(called->getArg(1 - end), call->getExprLoc());
    }
  }
  check_algorithm(called);
  check_byte_count(called);
  check_string_function(called);
  check_read_from(called);
}

void BoundsChecks::check_algorithm(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  const clang::FunctionDecl* pattern = callee->getTemplateInstantiationPattern();
  const auto* name = dyn_cast<clang::DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts());
  const unsigned first = isa<clang::CXXOperatorCallExpr>(call) ? 1 : 0;
  const bool is_algorithm =
      first != 0 ? is_range_algorithm(call) : callee->isInStdNamespace() && call->getNumArgs() >= 2;
  if (!is_algorithm || pattern == nullptr || name == nullptr || name->hasExplicitTemplateArgs() ||
      !call->isPRValue() || first + pattern->getNumParams() != call->getNumArgs())
    return;
  // All iterators of a call have one type, so either all are edited or none.
  std::vector<const clang::Expr*> walked;
  for (unsigned i = first; i < call->getNumArgs(); ++i) {
    const clang::QualType parameter = pattern->getParamDecl(i - first)->getType();
    const clang::QualType type = call->getArg(i)->getType();
    const bool is_span = first != 0 && parameter->isRValueReferenceType() && is_view(type);
    if (call->getArg(i)->isDefaultArgument() ||
        !(is_span || (parameter->isTemplateTypeParmType() && is_iterator(type))))
      continue;
    const clang::Expr* argument = walked.emplace_back(as_written(call->getArg(i)));
    if (!can_bind(argument) || !rewriter_.can_edit(argument->getBeginLoc()) ||
        !rewriter_.can_edit(argument->getEndLoc()))
      return;
  }
  if (walked.empty() || (!call->getType()->isVoidType() && !wrap(call, "unchecked", ""))) return;
  for (const clang::Expr* argument : walked) {
    const bool is_span = !is_iterator(argument->getType());
    if (is_span) wrap(argument, "named", "");
    wrap(argument,
         std::string(is_span ? "elements" : "iterator") + "<::std::random_access_iterator_tag>",
         ", " + place(call->getExprLoc(), true));
  }
}

void BoundsChecks::check_byte_count(const clang::CallExpr* call) {
  using namespace clang::Builtin;
  const unsigned kind = call->getDirectCallee()->getMemoryFunctionKind();
  if (!llvm::is_contained({BImemcpy, BImempcpy, BImemmove, BImemset, BIbzero, BImemcmp, BIbcmp},
                          kind))
    return;
  std::string arguments = ", " + place(call->getExprLoc(), true);
  for (unsigned i = 0; i < (kind == BImemset || kind == BIbzero ? 1 : 2); ++i) {
    const clang::Expr* pointer = call->getArg(i);
    // `data()` and the like only might have effects.
    if (!pointer->HasSideEffects(context_.ast, false) && pointer->getSourceRange().isValid())
      arguments += ", (" + rewriter_.text_of(pointer->getSourceRange()) + ")";
  }
  wrap(call->getArg(call->getNumArgs() - 1), "bytes", arguments);
}

void BoundsChecks::check_string_function(const clang::CallExpr* call) {
  const std::string walk = walk_of(call->getDirectCallee());
  const clang::SourceLocation first = call->getCallee()->getBeginLoc();
  const clang::SourceLocation last = call->getCallee()->getEndLoc();
  if (walk.empty() || !isa<clang::DeclRefExpr>(call->getCallee()->IgnoreImpCasts()) ||
      !rewriter_.can_edit(first) || !rewriter_.can_edit(last))
    return;
  // A lambda's parameter would take a 0 for a number, and copy an object that converts.
  std::vector<const clang::Expr*> converted;
  llvm::copy_if(call->arguments(), std::back_inserter(converted), [](const clang::Expr* argument) {
    const clang::QualType written = argument->IgnoreUnlessSpelledInSource()->getType();
    return written->isRecordType() ||
           (argument->getType()->isPointerType() && written->isIntegerType());
  });
  const auto can_edit = [&](const clang::Expr* argument) {
    return rewriter_.can_edit(argument->getBeginLoc()) && rewriter_.can_edit(argument->getEndLoc());
  };
  if (!llvm::all_of(converted, can_edit) || !edited_.emplace(first, last, "walking").second) return;
  for (const clang::Expr* argument : converted) {
    rewriter_.surround(argument->getBeginLoc(), argument->getEndLoc(),
                       "static_cast<" + argument->getType().getCanonicalType().getAsString() + ">(",
                       ")");
  }
  rewriter_.surround(first, last,
                     std::string(checks) + "walking(" + checks + "walks::" + walk + ", " +
                         place(call->getExprLoc(), true) + ", [](auto... clk_each) { return ",
                     "(clk_each...); })");
}

/// For GLM's functions that take a pointer alone, and read as far as their result needs.
void BoundsChecks::check_read_from(const clang::CallExpr* call) {
  const std::string name = frontend::plain_name(call->getDirectCallee());
  if (!name.starts_with("glm::make_") || call->getNumArgs() == 0 ||
      !call->getArg(0)->getType()->isObjectPointerType())
    return;
  const clang::Expr* pointer = as_written(call->getArg(0));
  if (!can_bind(pointer)) return;
  // The name ends with the sizes, as in make_vec3, make_mat4 and make_mat2x3.
  const auto last = static_cast<int>(name.back() - '0');
  const int count = name.ends_with("quat")              ? 4
                    : name[name.size() - 2] == 'x'      ? last * (name[name.size() - 3] - '0')
                    : name.starts_with("glm::make_mat") ? last * last
                                                        : last;
  wrap(pointer, "several", ", " + std::to_string(count) + ", " + place(call->getExprLoc(), true));
}

void BoundsChecks::check_declarations(const clang::DeclStmt* declarations,
                                      const clang::Stmt* parent) {
  for (const clang::Decl* each : declarations->decls()) {
    const auto* variable = dyn_cast<clang::VarDecl>(each);
    if (variable == nullptr) continue;
    if (may_be_extent(variable->getType()))
      arrays_.add_local(variable, declarations->getEndLoc(),
                        !has_jumps_ && llvm::isa_and_nonnull<clang::CompoundStmt>(parent));
    if (!variable->getType()->isReferenceType() || !variable->hasInit()) continue;
    for (const clang::SourceLocation site :
         {variable->getLocation(), declarations->getBeginLoc()}) {
      if (sites_.contains(site)) check_use(as_written(variable->getInit()), site);
    }
  }
}

}  // namespace clkc::stubs
