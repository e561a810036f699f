#include "stubs/bounds_checks.hpp"

#include "frontend/discover/user_functions.hpp"
#include "opencl/print/text.hpp"
#include "stubs/access_forms.hpp"
#include "stubs/endings.hpp"
#include "stubs/library_calls.hpp"

namespace clkc::stubs {
namespace {

/// Whether a device may check pointers against a whole variable of the type, or a copy of what it
/// refers to.
bool may_be_extent(clang::QualType type) {
  return is_array(type) || type.getNonReferenceType()->isRecordType();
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

bool has_jumps(const clang::Stmt* node) {
  return node != nullptr && (isa<clang::GotoStmt, clang::SwitchStmt>(node) ||
                             llvm::any_of(node->children(), has_jumps));
}

}  // namespace

BoundsChecks::BoundsChecks(const frontend::Context& context, const frontend::EvaluationOrder& order,
                           Rewriter& rewriter)
    : context_(context),
      order_(order),
      arrays_(rewriter),
      sites_(context, arrays_),
      out_(context, rewriter, sites_) {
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
    if (sites_.contains(loop->getColonLoc())) check_loop(loop);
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
    out_.wrap(subscript->getIdx(), "index_first", "");
  if (const auto* subscript = is_addressed ? as_operator(expression, clang::OO_Subscript) : nullptr;
      subscript != nullptr && llvm::is_contained({"clk::buffer", "clk::local_buffer"},
                                                 class_name(subscript->getArg(0)->getType()))) {
    out_.wrap(subscript->getArg(0), "sized_with_end",
              ", " + out_.place(subscript->getExprLoc(), false));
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
      if (as_operator(call, clang::OO_Subscript) == nullptr &&
          as_operator(call, clang::OO_Call) == nullptr)
        check_arguments(call);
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
        out_.wrap(pointer, "sized_behind", ", " + out_.place(access->getExprLoc(), false));
      return;
    }
  }
  if (whole == nullptr || !can_bind(whole->IgnoreParens())) return;
  const bool may_be_end = is_addressed && !isa<clang::CXXMemberCallExpr>(access);
  if (is_array(whole->getType()) || (is_container(whole->getType()) && !may_be_end)) {
    out_.wrap(whole, may_be_end ? "sized_with_end" : "sized",
              ", " + out_.place(access->getExprLoc(), false));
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
         can_bind(array) && out_.wrap(array, "walked", ", " + out_.place(use->getExprLoc(), false));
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
  out_.wrap(pointer, "non_null",
            ", " + quoted_place(context_, context_.locate(use->getExprLoc())) + ", " +
                opencl::quoted(null_message));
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
    out_.wrap(pointer, "iterator", ", " + out_.place(site, true));
}

void BoundsChecks::check_use(const clang::Expr* use, clang::SourceLocation site) {
  if (const auto* access = dyn_cast<clang::BinaryOperator>(use);
      access != nullptr && access->isPtrMemOp()) {
    return access->getOpcode() == clang::BO_PtrMemI
               ? out_.check_pointee(access->getLHS(), site)
               : check_use(object_around(access->getLHS()), site);
  }
  if (const auto* made = dyn_cast<clang::CXXNewExpr>(use);
      made != nullptr && made->getNumPlacementArgs() == 1) {
    const clang::Expr* storage = as_written(made->getPlacementArg(0));
    if (context_.ast.hasSameUnqualifiedType(storage->getType(), made->getType()))
      out_.check_pointee(storage, site);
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
    out_.wrap(view, "elements", ", " + out_.place(site, true));
  const bool is_reference =
      name != nullptr   ? isa<clang::BindingDecl>(name->getDecl()) ||
                              name->getDecl()->getType()->isReferenceType()
      : call != nullptr ? llvm::is_contained({clang::OO_Subscript, clang::OO_Call, clang::OO_Star},
                                             call->getOperator())
                        : isa<clang::CallExpr, clang::ArraySubscriptExpr>(use);
  if (is_reference && use->isLValue() && use->getType()->isObjectType() && can_bind(use))
    out_.wrap(use, "element", ", " + out_.place(site, true));
}

void BoundsChecks::check_argument(const clang::Expr* argument, clang::SourceLocation site) {
  // As in `atomic_ref(p[k]) += 1`.
  const auto* made = dyn_cast<clang::CXXFunctionalCastExpr>(argument->IgnoreImplicit());
  if (const auto* construction =
          made != nullptr ? dyn_cast<clang::CXXConstructExpr>(made->getSubExpr()->IgnoreImplicit())
                          : nullptr) {
    for (const clang::Expr* each : construction->arguments()) check_argument(each, site);
  }
  // As in `std::tie(p[k]) == other`.
  if (const auto* call = dyn_cast<clang::CallExpr>(as_written(argument));
      call != nullptr && llvm::is_contained({"std::tuple", "std::reference_wrapper", "std::_Bind"},
                                            class_name(call->getType()))) {
    for (const clang::Expr* each : call->arguments()) check_argument(each, site);
  }
  if (!argument->isGLValue()) return;
  argument = object_around(argument);
  const clang::QualType type = argument->getType();
  const bool is_handed_on = !is_array(type) && (is_iterator(type) || is_container(type));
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
    if (!gives_element) check_view(out_, argument, call->getExprLoc());
    check_searched(out_, argument, call->getExprLoc());
    check_argument(argument, call->getExprLoc());
  };
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(call)) {
    llvm::for_each(construction->arguments(), check_bound);
    check_library_call(out_, construction);
  }
  const auto* called = dyn_cast<clang::CallExpr>(call);
  if (called == nullptr || called->getDirectCallee() == nullptr) return;
  llvm::for_each(called->arguments(), check_bound);
  if (const auto* member = dyn_cast<clang::MemberExpr>(called->getCallee()->IgnoreParens())) {
    const auto is_reference = [](const clang::Expr* each) {
      return each->isGLValue() && as_written(each)->isGLValue();  // not a value, nor a temporary
    };
    // With other references, the check may be only theirs, and know nothing of the object.
    if (!member->isArrow()) {
      check_bound(member->getBase());
    } else if (llvm::none_of(called->arguments(), is_reference)) {
      check_use(member, call->getExprLoc());
    }
  }
  check_library_call(out_, called);
}

void BoundsChecks::check_loop(const clang::CXXForRangeStmt* loop) {
  const clang::Expr* range = loop->getRangeInit();
  const clang::QualType type = range->getType();
  const clang::Expr* written = as_written(range);
  // A part of a temporary would have to be moved out of it.
  const bool can_move = !written->isXValue() || is_container(type) || is_view(type);
  if (type->isRecordType() && can_move &&
      !isa<clang::InitListExpr, clang::CXXStdInitializerListExpr>(written))
    out_.enclose(range, "loop_range", ", " + out_.place(loop->getColonLoc(), true));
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
