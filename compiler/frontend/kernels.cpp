#include "frontend/kernels.hpp"

#include <map>

#include "frontend/launch_shapes.hpp"
#include "frontend/user_functions.hpp"

namespace clkc::frontend {
namespace {

constexpr int highest_rank = 3;

/// The rank of a `clk::item`, or 0 for any other type.
int item_rank(clang::QualType type) {
  const auto* item = dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
      type.getNonReferenceType()->getAsCXXRecordDecl());
  if (item == nullptr || plain_name(item) != "clk::item") return 0;
  return static_cast<int>(item->getTemplateArgs()[0].getAsIntegral().getExtValue());
}

bool is_index(clang::QualType type) {
  type = type.getNonReferenceType();
  return type->isIntegerType() && !type->isBooleanType() && !type->isEnumeralType();
}

const clang::CallExpr* first_call(const clang::Stmt* node) {
  if (node == nullptr || isa<clang::RequiresExpr>(node)) return nullptr;
  if (const auto* call = dyn_cast<clang::CallExpr>(node)) return call;
  for (const clang::Stmt* child : node->children()) {
    if (const clang::CallExpr* found = first_call(child)) return found;
  }
  return nullptr;
}

bool is_marked(const clang::FunctionDecl* function) {
  return llvm::any_of(function->specific_attrs<clang::AnnotateAttr>(),
                      [](const auto* mark) { return mark->getAnnotation() == "clk.kernel"; });
}

class KernelLowering {
 public:
  KernelLowering(Program& program, std::vector<ir::Diagnostic>& errors)
      : program_(program), context_(program.context), build_(context_.build), errors_(errors) {}

  std::vector<KernelSource> run() {
    auto* calls =
        dyn_cast_or_null<clang::FunctionTemplateDecl>(context_.find("clk::detail::call_kernel"));
    if (calls == nullptr) return {};
    user_functions_ = user_functions(context_);
    shapes_ = find_launch_shapes(context_, user_functions_);
    for (const clang::FunctionDecl* instance : calls->specializations()) {
      if (instance->hasBody()) attempt([&] { return function_object(instance); });
    }
    for (const auto& [launch, is_launched] : named_kernels()) {
      attempt([&, launch = launch, is_launched = is_launched] {
        return named(launch.first, launch.second, is_launched);
      });
    }
    return std::move(sources_);
  }

 private:
  using Launch = std::pair<const clang::FunctionDecl*, int>;

  void attempt(const std::function<KernelSource()>& lower) {
    try {
      kernel_ = {};
      sources_.push_back(lower());
      sources_.back().kernel = &context_.module.kernels.emplace_back(std::move(kernel_));
    } catch (const ir::UserError& error) {
      errors_.push_back(error.diagnostic);
      errors_.back().kernel = kernel_.location;
    }
  }

  /// Those launched here, and every rank of those that another file could launch.
  llvm::MapVector<Launch, bool> named_kernels() {
    llvm::MapVector<Launch, bool> launches;
    for (const auto* use :
         cast<clang::ClassTemplateDecl>(context_.find("clk::detail::named_kernel"))
             ->specializations()) {
      const clang::TemplateArgumentList& arguments = use->getTemplateArgs();
      if (arguments[0].getKind() != clang::TemplateArgument::Declaration) continue;
      const auto* function = dyn_cast<clang::FunctionDecl>(arguments[0].getAsDecl());
      if (function == nullptr || !function->hasBody(function)) continue;
      launches[{function, static_cast<int>(arguments[1].getAsIntegral().getExtValue())}] = true;
    }
    for (const clang::FunctionDecl* function :
         llvm::make_filter_range(user_functions_, is_marked)) {
      const auto is_launched = [&](const auto& launch) { return launch.first.first == function; };
      if (!function->isExternallyVisible() && llvm::any_of(launches, is_launched)) continue;
      launches.insert({{function, 1}, false});
      for (int rank = 2;
           rank <= highest_rank && static_cast<unsigned>(rank) <= function->getNumParams();
           ++rank) {
        if (!is_index(function->getParamDecl(rank - 2)->getType()) ||
            !is_index(function->getParamDecl(rank - 1)->getType()))
          break;
        launches.insert({{function, rank}, false});
      }
    }
    return launches;
  }

  void begin(std::string name, std::string display_name, clang::SourceLocation where) {
    kernel_.name = std::move(name);
    kernel_.display_name = std::move(display_name);
    kernel_.location = context_.locate(where);
    kernel_.item = context_.module.add(ir::Function{.name = kernel_.name + "_item",
                                                    .display_name = kernel_.display_name,
                                                    .location = kernel_.location,
                                                    .result = build_.types.void_type()});
  }

  /// A parameter of the item function, in the type and under the name that the user's code has.
  const ir::Expr* index_parameter(const clang::FunctionDecl* callee, unsigned position) {
    const clang::ParmVarDecl* own = position < callee->getNumNonObjectParams()
                                        ? callee->getNonObjectParameter(position)
                                        : nullptr;
    const ir::Type* type = build_.types.u64();
    if (own != nullptr && is_index(own->getType())) {
      type = program_.types.lower(own->getType().getNonReferenceType());
      if (!type->is_integer()) context_.unsupported(own->getLocation(), "a 128-bit index");
    }
    const std::string name =
        own != nullptr && !own->getName().empty() ? own->getNameAsString() : "index";
    return build_.variable(kernel_.item->parameters.emplace_back(
        context_.module.add(ir::Variable{.name = name, .type = type})));
  }

  const ir::Expr* root(std::string name, const ir::Type* type, ir::Path path, bool may_change) {
    ir::Variable* variable =
        context_.module.add(ir::Variable{.name = std::move(name),
                                         .type = type,
                                         .storage = ir::Variable::Storage::captured,
                                         .may_change = may_change});
    kernel_.roots.emplace_back(variable, std::move(path));
    return build_.variable(variable);
  }

  /// The address of a copy, for a parameter that is passed that way.
  const ir::Expr* copy_of(const ir::Expr* value) {
    ir::Variable* copy = context_.module.temporary(value->type);
    kernel_.item->body.push_back(ir::declare(copy, value, kernel_.location));
    return build_.address(build_.variable(copy));
  }

  /// `launched` is the class or the function that launches name.
  void finish(const clang::Decl* launched, const clang::FunctionDecl* callee,
              std::vector<const ir::Expr*> arguments) {
    kernel_.family = launched->getCanonicalDecl();
    for (const ir::LaunchShape& shape : shapes_[launched->getCanonicalDecl()]) {
      if (shape.extent.empty() || std::ssize(shape.extent) == kernel_.rank)
        kernel_.shapes.push_back(shape);
    }
    const ir::Expr* call =
        build_.call(program_.function(callee, {}), std::move(arguments), kernel_.location);
    kernel_.item->body.push_back(
        {.kind = ir::Stmt::Kind::evaluate, .location = kernel_.location, .value = call});
  }

  void name_after(const clang::CXXMethodDecl* body) {
    const clang::CXXRecordDecl* record = body->getParent();
    if (!record->isLambda())
      return begin(record->getNameAsString(), plain_name(record), body->getLocation());
    const clang::DeclContext* scope = record->getDeclContext();
    const auto* owner = dyn_cast<clang::NamedDecl>(scope);
    while (owner != nullptr && owner->getIdentifier() == nullptr) {
      owner = dyn_cast<clang::NamedDecl>(owner->getDeclContext());
    }
    const std::string line = std::to_string(
        context_.ast.getSourceManager().getExpansionLineNumber(record->getLocation()));
    begin((owner != nullptr ? owner->getNameAsString() : "lambda") + "_" + line,
          owner != nullptr ? "lambda in " + plain_name(owner) : "lambda", record->getLocation());
  }

  KernelSource function_object(const clang::FunctionDecl* instance) {
    const clang::CallExpr* call = first_call(instance->getBody());
    const auto* body = dyn_cast_or_null<clang::CXXMethodDecl>(call->getDirectCallee());
    if (body == nullptr) {
      context_.refuse(instance->getPointOfInstantiation(), "captured-pointer",
                      "a kernel cannot be launched through a function pointer",
                      "use clk::launch<function>(...)");
    }
    name_after(body);
    if (body->isImplicitObjectMemberFunction() && !body->isConst()) {
      context_.refuse(
          source_location(kernel_.location), "mutable-kernel",
          body->getParent()->isLambda() ? "a kernel cannot be 'mutable'"
                                        : "a kernel's operator() must be const",
          "all work-items share one copy; keep changing state in local variables or a clk::buffer");
    }
    const auto key = instance->getTemplateSpecializationArgs()->asArray();
    const ir::Type* type = program_.types.lower_value(key[0].getAsType(), body->getLocation());
    std::vector<const ir::Expr*> arguments = {build_.address(root("", type, {}, false))};
    const clang::QualType first = instance->getParamDecl(1)->getType();
    kernel_.grouped = item_rank(first) != 0;
    kernel_.rank =
        kernel_.grouped ? item_rank(first) : static_cast<int>(instance->getNumParams()) - 1;
    if (kernel_.grouped) {
      const ir::Expr* item = build_.zero(program_.types.lower(first));
      arguments.push_back(program_.types.is_indirect(first) ? copy_of(item) : item);
    }
    for (int i = 0; i < kernel_.rank && !kernel_.grouped; ++i) {
      arguments.push_back(build_.cast(program_.types.lower(first), index_parameter(body, i)));
    }
    finish(key[0].getAsType()->getAsCXXRecordDecl(), instance, std::move(arguments));
    return {.key = {key.begin(), key.end()}};
  }

  KernelSource named(const clang::FunctionDecl* function, int leading, bool is_launched) {
    begin(function->getNameAsString(), plain_name(function), function->getLocation());
    const clang::QualType first =
        function->param_empty() ? context_.ast.VoidTy : function->getParamDecl(0)->getType();
    kernel_.grouped = item_rank(first) != 0;
    kernel_.rank = kernel_.grouped ? item_rank(first) : leading;
    kernel_.launched = is_launched || kernel_.grouped;
    const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
    if ((!kernel_.grouped && !is_index(first)) || (method != nullptr && method->isInstance()) ||
        program_.types.is_indirect(function->getReturnType())) {
      context_.refuse(
          function->getLocation(), "kernel-signature",
          "a kernel is a free or static function whose first parameter is an index or a clk::item",
          "declare it as 'void " + kernel_.name + "(std::size_t i, ...)'");
    }
    if (leading > 1) kernel_.name += "_" + std::to_string(leading) + "d";
    std::vector<const ir::Expr*> arguments;
    for (const auto& [i, parameter] : llvm::enumerate(function->parameters())) {
      const clang::QualType type = parameter->getType();
      const ir::Type* lowered =
          program_.types.lower_value(type.getNonReferenceType(), parameter->getLocation());
      const bool by_pointer = type->isReferenceType() || program_.types.is_indirect(type);
      const std::int64_t position = static_cast<std::int64_t>(i) - leading;
      const ir::Expr* value = nullptr;
      if (position >= 0) {
        value =
            root(parameter->getNameAsString(), lowered,
                 {{.kind = ir::Step::Kind::argument, .amount = position}}, type->isReferenceType());
      } else {
        value = kernel_.grouped ? build_.zero(lowered) : index_parameter(function, i);
      }
      arguments.push_back(!by_pointer                                ? value
                          : position >= 0 && type->isReferenceType() ? build_.address(value)
                                                                     : copy_of(value));
    }
    finish(function, function, std::move(arguments));
    return {.function = function, .leading = leading};
  }

  Program& program_;
  Context& context_;
  ir::Builder& build_;
  std::vector<ir::Diagnostic>& errors_;
  std::vector<const clang::FunctionDecl*> user_functions_;
  LaunchShapes shapes_;
  ir::Kernel kernel_;
  std::vector<KernelSource> sources_;
};

}  // namespace

std::vector<KernelSource> lower_kernels(Program& program, std::vector<ir::Diagnostic>& errors) {
  return KernelLowering(program, errors).run();
}

}  // namespace clkc::frontend
