#include "frontend/lower/program.hpp"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringSwitch.h>

#include "frontend/lower/bit_field_types.hpp"
#include "frontend/lower/function_lowering.hpp"
#include "frontend/lower/function_names.hpp"
#include "frontend/lower/named_results.hpp"
#include "frontend/lower/stand_ins.hpp"
#include "ir/walk.hpp"

namespace clkc::frontend {
namespace {

constexpr std::size_t deepest_call = 1000;

/// Keeps a function on the call chain while it is being lowered.
class Activation {
 public:
  Activation(int& count, ir::CallChain& calls, ir::InlinedCall call)
      : count_(count), calls_(calls) {
    ++count_;
    calls_.push_back(std::move(call));
  }
  Activation(const Activation&) = delete;
  ~Activation() {
    --count_;
    calls_.pop_back();
  }

 private:
  int& count_;
  ir::CallChain& calls_;
};

const char* operator_name(clang::OverloadedOperatorKind kind, bool is_unary) {
  return llvm::StringSwitch<const char*>(clang::getOperatorSpelling(kind))
      .Case("+", is_unary ? "plus" : "add")
      .Case("-", is_unary ? "negate" : "sub")
      .Case("*", is_unary ? "deref" : "mul")
      .Case("/", "div")
      .Case("%", "mod")
      .Case("+=", "add_assign")
      .Case("-=", "sub_assign")
      .Case("*=", "mul_assign")
      .Case("/=", "div_assign")
      .Case("=", "assign")
      .Case("==", "equal")
      .Case("!=", "not_equal")
      .Case("<", "less")
      .Case(">", "greater")
      .Case("<=", "less_equal")
      .Case(">=", "greater_equal")
      .Case("<=>", "compare")
      .Case("<<", "shift_left")
      .Case(">>", "shift_right")
      .Case("&", "and")
      .Case("|", "or")
      .Case("^", "xor")
      .Case("!", "not")
      .Case("++", "increment")
      .Case("--", "decrement")
      .Case("[]", "at")
      .Case("()", "call")
      .Default("operator");
}

std::string short_name(const clang::FunctionDecl* function) {
  if (isa<clang::CXXConstructorDecl>(function)) return "init";
  if (isa<clang::CXXDestructorDecl>(function)) return "destroy";
  if (isa<clang::CXXConversionDecl>(function)) return "convert";
  if (!function->isOverloadedOperator()) return function->getNameAsString();
  const unsigned operands =
      function->getNumParams() + (isa<clang::CXXMethodDecl>(function) ? 1 : 0);
  return operator_name(function->getOverloadedOperator(), operands == 1);
}

/// An `operator+` that gives an iterator. Inlined, it lets a launch prove the indexes that follow.
bool steps_iterator(const clang::FunctionDecl* function) {
  const clang::CXXRecordDecl* result = function->getReturnType()->getAsCXXRecordDecl();
  return function->getOverloadedOperator() == clang::OO_Plus && result != nullptr &&
         !result->lookup(&function->getASTContext().Idents.get("iterator_category")).empty();
}

bool is_stream_class(const clang::CXXRecordDecl* record) {
  if (record == nullptr || !record->isInStdNamespace() || record->getIdentifier() == nullptr) {
    return false;
  }
  const llvm::StringRef name = record->getName();
  return name.ends_with("stream") || name.ends_with("streambuf") || name == "ios_base" ||
         name == "basic_ios";
}

bool is_of_std_function(const clang::FunctionDecl* function) {
  const auto* owner = dyn_cast<clang::CXXRecordDecl>(function->getDeclContext());
  return owner != nullptr && owner->isInStdNamespace() && plain_name(owner) == "std::function";
}

constexpr const char* std_function_advice =
    "keep the lambda's own type, with 'auto' or a template parameter";

/// Stands for a call of a `std::function`. It uses a host's pointer, so that it is reported
/// together with the kernel's other refused captures.
ir::Block std_function_call(ir::Module& module, const ir::Function& function) {
  ir::Builder build(module);
  const std::string_view misuse =
      module.keep((llvm::Twine("use std::function\n") + std_function_advice).str());
  const auto refused = [&](const ir::Type* type) {
    return build.deref(module.add(
        ir::Expr{.op = ir::Op::host_pointer, .type = module.types.pointer(type), .text = misuse}));
  };
  const ir::Type* byte = module.types.u8();
  ir::Block body = {ir::assign(refused(byte), build.literal(byte, 0), function.location)};
  if (!function.result->is_void()) {
    body.push_back({.kind = ir::Stmt::Kind::return_,
                    .location = function.location,
                    .value = refused(function.result)});
  }
  return body;
}

}  // namespace

Program::Program(Context& context)
    : context(context),
      types(context),
      hierarchy(context, types),
      constants(context, types, hierarchy,
                [this](const auto* function, clang::SourceLocation where) {
                  return function_address(function, where);
                }),
      order(context),
      endings(context.ast) {}

void Program::refuse_host_only(const clang::FunctionDecl* callee,
                               clang::SourceLocation where) const {
  const auto* owner = dyn_cast<clang::CXXRecordDecl>(callee->getDeclContext());
  const clang::CXXRecordDecl* first = nullptr;
  if (callee->getNumParams() > 0) {
    first = callee->getParamDecl(0)->getType().getNonReferenceType()->getAsCXXRecordDecl();
  }
  if (is_stream_class(owner) || is_stream_class(first)) {
    context.refuse(where, "iostream", "a kernel cannot use iostreams", "use printf instead");
  }
  const clang::OverloadedOperatorKind kind = callee->getOverloadedOperator();
  if (is_of_std_function(callee) && kind != clang::OO_Call)
    context.refuse(where, "std-function", "a kernel cannot use std::function", std_function_advice);
  const bool allocates =
      kind == clang::OO_New || kind == clang::OO_Array_New || kind == clang::OO_Delete ||
      kind == clang::OO_Array_Delete ||
      (callee->getIdentifier() != nullptr && !callee->hasBody() &&
       llvm::is_contained({"malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign",
                           "alloca", "__builtin_alloca", "__builtin_malloc", "__builtin_free",
                           "__builtin_operator_new", "__builtin_operator_delete"},
                          callee->getName()));
  if (allocates) {
    context.refuse(where, "heap", "a kernel cannot use the heap",
                   "use a local array, or a clk::buffer made before the launch");
  }
}

const clang::FunctionDecl* Program::support(const std::string& name) const {
  return dyn_cast_or_null<clang::FunctionDecl>(context.find("clk::support::" + name));
}

const clang::FunctionDecl* Program::device_version(const clang::FunctionDecl* declaration) const {
  const char* name = stand_in_for(declaration).twin;
  if (name == nullptr) return declaration;
  clang::NamedDecl* twin = context.find(std::string("clk::support::") + name);
  const clang::TemplateArgumentList* arguments = declaration->getTemplateSpecializationArgs();
  if (const auto* plain = dyn_cast<clang::FunctionDecl>(twin)) return plain;
  // A template that stands in for overloads takes the type of their parameter, or of `this`.
  auto* pattern = cast<clang::FunctionTemplateDecl>(twin);
  const auto* method = dyn_cast<clang::CXXMethodDecl>(declaration);
  const clang::FunctionDecl* instance =
      arguments != nullptr
          ? context.instantiate(pattern, arguments->asArray())
          : context.instantiate(pattern,
                                {method != nullptr ? method->getThisType()
                                                   : declaration->getParamDecl(0)->getType()});
  return instance != nullptr ? instance : declaration;
}

/// A library's own recursion is usually behind a test that folds away, so it is not worth copying.
void Program::note_call(const clang::FunctionDecl* declaration, clang::SourceLocation where) {
  if (active_[declaration] > 0 && stand_in_for(declaration).failure == nullptr &&
      !recursion_.close_cycle(declaration)) {
    context.refuse(where, "recursion",
                   "a kernel cannot use a library's recursion, and '" + plain_name(declaration) +
                       "' calls itself",
                   "use a loop, or include that header with -I in place of -isystem");
  }
  if (context.calls.size() >= deepest_call) {
    context.refuse(where, "limit", "calls nest more than 1000 deep", "use a loop");
  }
}

int Program::level_of(const clang::FunctionDecl* counted) {
  return recursion_.cycle_of(counted) != nullptr ? recursion_.depth_in(counted) : active_[counted];
}

ir::Function* Program::declare(const clang::FunctionDecl* declaration) {
  ir::Function function{.name = short_name(declaration),
                        .display_name = plain_name(declaration),
                        .location = context.locate(declaration->getLocation())};
  const auto* method = dyn_cast<clang::CXXMethodDecl>(declaration);
  if (method != nullptr && method->getParent()->isLambda()) {
    function.display_name = lambda_name(method->getParent());
    function.name = function.display_name;
    // Inlined, it needs no struct of pointers, and the launch can prove its indexes.
    if (!method->getParent()->field_empty()) function.role = ir::Function::Role::plumbing;
  } else if (method != nullptr) {
    function.owner = types.lower(record_type(method->getParent()));
  } else if (declaration->isOverloadedOperator() && declaration->getNumParams() > 0) {
    function.owner = types.lower(declaration->getParamDecl(0)->getType().getNonReferenceType());
  }
  if (declaration->isImplicit() || declaration->isDefaulted() || steps_iterator(declaration) ||
      isa<clang::CXXConstructorDecl, clang::CXXConversionDecl>(declaration)) {
    function.role = ir::Function::Role::plumbing;
  }
  if (function.display_name == "clk::support::copy_bytes" ||
      function.display_name == "clk::support::move_bytes") {
    function.role = ir::Function::Role::copy_bytes;
  }
  if (function.display_name == "clk::race_free") function.role = ir::Function::Role::vouches;
  return context.module.add(std::move(function));
}

ir::Function* Program::function(const clang::FunctionDecl* declaration,
                                clang::SourceLocation where) {
  while (recursion_.is_idle()) {
    try {
      return lower(declaration, where);
    } catch (const Recursion::Restart&) {
      for (auto& [key, copies] : functions_)
        std::erase_if(copies, [](const Lowered& each) { return !each.levels.empty(); });
      reached_.clear();
    }
  }
  return lower(declaration, where);
}

ir::Function* Program::lower(const clang::FunctionDecl* declaration, clang::SourceLocation where) {
  const clang::FunctionDecl* key = declaration->getCanonicalDecl();
  note_call(key, where);
  for (const Lowered& known : functions_[key]) {
    if (!llvm::all_of(known.levels, [&](auto each) { return level_of(each.first) == each.second; }))
      continue;
    for (const auto& [reached, unused] : known.levels) reached_.insert(reached);
    return known.function;
  }
  refuse_host_only(declaration, where);
  const clang::FunctionDecl* definition = device_version(declaration);
  if (!definition->hasBody(definition) && !FunctionLowering::needs_no_body(definition)) {
    context.refuse(
        where, "no-body",
        "a kernel calls '" + plain_name(declaration) + "', whose body is not visible here",
        "define it in this file or in a header, or call it on the host");
  }

  if (definition->isWeak() && definition->hasBody())
    context.unsupported(where, "a weak function, which the linker may replace,");
  if (definition->isMultiVersion() && !definition->isTargetClonesMultiVersion())
    context.unsupported(where, "a function with a version for each processor");

  ir::Function* lowered = declare(definition);
  if (context.options.host_is_gcc) {
    if (elide_results_as_gcc(context, definition)) order.note_dependence();
    if (!lowered->location.in_library) {
      refuse_function_names(context, endings, definition);
      if (retype_bit_fields_as_gcc(context, definition)) order.note_dependence();
    }
  }
  auto reached_by_caller = std::exchange(reached_, {});
  const llvm::scope_exit restore([&] { reached_.merge(reached_by_caller); });
  const StandIn stand_in = stand_in_for(declaration);
  const clang::FunctionDecl* cycle = recursion_.cycle_of(key);
  if (cycle != nullptr || stand_in.failure != nullptr)
    reached_.insert(cycle != nullptr ? cycle : key);
  lowered->is_recursive = cycle != nullptr;
  const bool is_too_deep =
      cycle != nullptr ? level_of(cycle) == deepest_recursion : active_[key] >= stand_in.levels;
  {
    const Recursion::Call call(recursion_, key, !lowered->location.in_library);
    const Activation activation(active_[key], context.calls,
                                {lowered->display_name, context.locate(where)});
    FunctionLowering lowering(*this, definition, *lowered);
    if (is_of_std_function(definition)) {
      lowered->body = std_function_call(context.module, *lowered);
    } else if (!is_too_deep) {
      lowering.lower_body();
    } else if (cycle != nullptr) {
      lowering.lower_as_failure("recursion went more than " + std::to_string(deepest_recursion) +
                                " calls deep");
    } else {
      lowering.lower_as_failure(stand_in.failure);
    }
  }
  if (stand_in.may_reorder)
    ir::for_each_statement(lowered->body, [](ir::Stmt& each) { each.may_reorder = true; });
  Lowered& entry = functions_[key].emplace_back(Lowered{lowered});
  for (const clang::FunctionDecl* each : reached_) entry.levels.emplace_back(each, level_of(each));
  return lowered;
}

const ir::Expr* Program::function_address(const clang::FunctionDecl* declaration,
                                          clang::SourceLocation where) {
  ir::Function* callee = function(declaration, where);
  ir::Types& all = context.module.types;
  return context.module.add(ir::Expr{
      .op = ir::Op::function_address, .type = all.pointer(all.void_type()), .callee = callee});
}

ir::Variable* Program::group_variable(const clang::VarDecl* declaration) {
  if (!declaration->isStaticLocal() || declaration->getTLSKind() == clang::VarDecl::TLS_None) {
    return nullptr;
  }
  if (ir::Variable* known = group_variables_.lookup(declaration)) return known;
  const clang::SourceManager& sources = context.ast.getSourceManager();
  bool is_marked = false;
  for (clang::SourceLocation at = declaration->getBeginLoc(); at.isMacroID() && !is_marked;
       at = sources.getImmediateSpellingLoc(at)) {
    is_marked =
        !sources.isMacroArgExpansion(at) &&
        clang::Lexer::getImmediateMacroName(at, sources, context.ast.getLangOpts()) == "CLK_LOCAL";
  }
  if (!is_marked) return nullptr;
  const auto* construction = dyn_cast_or_null<clang::CXXConstructExpr>(declaration->getInit());
  if (declaration->hasInit() &&
      (construction == nullptr || !construction->getConstructor()->isTrivial() ||
       construction->getNumArgs() > 0 || construction->requiresZeroInitialization())) {
    context.refuse(declaration->getLocation(), "local-memory",
                   "a CLK_LOCAL variable cannot have an initialiser or a constructor",
                   "let the items of the group store its values, then call barrier()");
  }
  return group_variables_[declaration] = context.module.add(ir::Variable{
             .name = declaration->getNameAsString(),
             .type = types.lower_value(declaration->getType(), declaration->getLocation()),
             .storage = ir::Variable::Storage::group,
             .space = ir::Space::local,
             .align = static_cast<std::uint64_t>(declaration->getMaxAlignment() / 8)});
}

}  // namespace clkc::frontend
