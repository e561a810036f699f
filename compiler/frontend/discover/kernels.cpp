#include "frontend/discover/kernels.hpp"

#include <clk/detail/index_space.hpp>
#include <map>

#include "frontend/dangling.hpp"
#include "frontend/discover/algorithm_calls.hpp"
#include "frontend/discover/launch_shapes.hpp"
#include "frontend/discover/user_functions.hpp"
#include "ir/given_keys.hpp"

namespace clkc::frontend {
namespace {

using clk::detail::counters_for;
using clk::detail::most_counters;
using clk::detail::most_indexes;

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

/// The instance of the library's class template that a type is, if it is one.
const clang::ClassTemplateSpecializationDecl* instance_of(llvm::StringRef name,
                                                          const clang::Decl* record) {
  const auto* instance = dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(record);
  return instance != nullptr && plain_name(instance) == name ? instance : nullptr;
}

const clang::CXXRecordDecl* first_argument(const clang::ClassTemplateSpecializationDecl* instance) {
  const clang::TemplateArgumentList& arguments = instance->getTemplateArgs();
  return arguments[0].getKind() == clang::TemplateArgument::Type
             ? arguments[0].getAsType()->getAsCXXRecordDecl()
             : nullptr;
}

/// The instance of `placed_kernel::call` that calls the function object with its own indexes.
const clang::FunctionDecl* placed_call(const clang::CXXRecordDecl* placed) {
  const clang::ASTContext& ast = placed->getASTContext();
  return *placed->lookup(&ast.Idents.get("call"))
              .find_first<clang::FunctionTemplateDecl>()
              ->spec_begin();
}

/// The first function object's `operator()` that the code calls.
const clang::CXXMethodDecl* called_body(const clang::Stmt* node) {
  if (node == nullptr) return nullptr;
  if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(node);
      call != nullptr && call->getOperator() == clang::OO_Call)
    return dyn_cast_or_null<clang::CXXMethodDecl>(call->getDirectCallee());
  for (const clang::Stmt* child : node->children()) {
    if (const clang::CXXMethodDecl* found = called_body(child)) return found;
  }
  return nullptr;
}

std::string display_name_of(const clang::CXXRecordDecl* record, const clang::NamedDecl* owner) {
  if (!record->isLambda()) return plain_name(record);
  return owner != nullptr ? "lambda in " + plain_name(owner) : "lambda";
}

/// The nearest declaration around a lambda that has a name.
const clang::NamedDecl* owner_of(const clang::CXXRecordDecl* record) {
  const auto* owner = dyn_cast<clang::NamedDecl>(record->getDeclContext());
  while (owner != nullptr && owner->getIdentifier() == nullptr) {
    owner = dyn_cast<clang::NamedDecl>(owner->getDeclContext());
  }
  return owner;
}

bool is_marked(const clang::FunctionDecl* function) {
  return llvm::any_of(function->specific_attrs<clang::AnnotateAttr>(),
                      [](const auto* mark) { return mark->getAnnotation() == "clk.kernel"; });
}

class KernelLowering {
 public:
  KernelLowering(Program& program, const AlgorithmCalls& algorithms,
                 std::vector<ir::Diagnostic>& errors)
      : program_(program),
        context_(program.context),
        build_(context_.build),
        algorithms_(algorithms),
        errors_(errors) {}

  std::vector<KernelSource> run() {
    auto* calls =
        dyn_cast_or_null<clang::FunctionTemplateDecl>(context_.find("clk::detail::call_kernel"));
    if (calls == nullptr) return {};
    user_functions_ = user_functions(context_);
    llvm::append_range(errors_, find_dangling_uses(context_, user_functions_));
    shapes_ = find_launch_shapes(context_, user_functions_);
    for (const clang::FunctionDecl* instance : calls->specializations()) {
      if (instance->hasBody() && !algorithms_.is_left_out(instance))
        attempt([&] { return function_object(instance); });
    }
    for (const auto& [launch, is_launched] : named_kernels()) {
      attempt([&, launch = launch, is_launched = is_launched] {
        return named(launch.first, launch.second, is_launched);
      });
    }
    return std::move(sources_);
  }

 private:
  /// The number counts the parameters that the launch fills. It is negative for a placed launch.
  using Launch = std::pair<const clang::FunctionDecl*, int>;

  void attempt(const std::function<KernelSource()>& lower) {
    try {
      kernel_ = {};
      own_rank_ = 0;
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
    std::vector<Launch> placed;  // last, out of a reader's way
    for (const clang::FunctionDecl* function :
         llvm::make_filter_range(user_functions_, is_marked)) {
      const auto is_launched = [&](const auto& launch) { return launch.first.first == function; };
      if (!function->isExternallyVisible() && llvm::any_of(launches, is_launched)) continue;
      // Placed kernels would double the work for all those that only their own file launches.
      const bool serves_others =
          function->isExternallyVisible() && !function->isInlined() &&
          (function->getPreviousDecl() != nullptr || llvm::none_of(launches, is_launched));
      launches.insert({{function, 1}, false});
      if (serves_others && !function->param_empty() &&
          item_rank(function->getParamDecl(0)->getType()) != 0)
        placed.emplace_back(function, -1);
      for (int rank = 1;
           rank <= most_indexes && static_cast<unsigned>(rank) <= function->getNumParams() &&
           is_index(function->getParamDecl(rank - 1)->getType());
           ++rank) {
        if (rank <= most_counters) launches.insert({{function, rank}, false});
        if (serves_others) placed.emplace_back(function, -rank);
      }
    }
    for (const Launch& each : placed) launches.insert({each, false});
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

  /// An index in the type and under the name that the user's code has.
  ir::Variable own_index(const clang::FunctionDecl* callee, unsigned position) {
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
    return {.name = name, .type = type};
  }

  const ir::Expr* add_parameter(ir::Variable parameter) {
    return build_.variable(
        kernel_.item->parameters.emplace_back(context_.module.add(std::move(parameter))));
  }

  /// Gives the item its parameters, and the `rank` indexes of `callee`. `space` leads to the
  /// `index_space` of a placed launch.
  std::vector<const ir::Expr*> indexes_of(const clang::FunctionDecl* callee, int rank,
                                          const std::optional<ir::Path>& space) {
    kernel_.rank = counters_for(rank);
    own_rank_ = space ? rank : 0;
    if (space) return placed_indexes(callee, rank, *space);
    std::vector<const ir::Expr*> indexes;
    indexes.reserve(rank);
    for (int d = 0; d < rank; ++d) indexes.push_back(add_parameter(own_index(callee, d)));
    return indexes;
  }

  enum class SpacePart : std::uint8_t { first, extent };

  const ir::Expr* root_in_space(ir::Path space, const std::string& index, SpacePart part,
                                int dimension) {
    const ir::Type* record = program_.types.lower(
        record_type(cast<clang::CXXRecordDecl>(context_.find("clk::detail::index_space"))));
    const ir::Field& array = record->fields[static_cast<std::size_t>(part)];
    space.push_back({.kind = ir::Step::Kind::member, .from = record, .field = &array});
    space.push_back({.kind = ir::Step::Kind::element, .from = array.type, .amount = dimension});
    return root(index + "_" + array.name, array.type->element, std::move(space), false);
  }

  /// `bind_globals` adds these roots to the ids.
  void place_groups(const ir::Path& space) {
    own_rank_ = kernel_.rank;
    for (int d = 0; d < kernel_.rank; ++d)
      root_in_space(space, "id_" + std::to_string(d), SpacePart::first, d);
  }

  /// What `clk::detail::place` does, as a programmer would write it: in the indexes' own types.
  std::vector<const ir::Expr*> placed_indexes(const clang::FunctionDecl* callee, int rank,
                                              const ir::Path& space) {
    const auto promoted = [&](const ir::Type* type) {
      return type->size < 4 ? build_.types.i32() : type;
    };

    const int folded = rank - kernel_.rank;
    std::vector<const ir::Expr*> counters;
    for (int d = folded; d < rank; ++d) {
      const ir::Variable own = own_index(callee, d);
      counters.push_back(add_parameter(
          d == folded && d > 0
              ? ir::Variable{.name = "outer", .type = build_.types.u64()}
              : ir::Variable{.name = own.name + "_count", .type = promoted(own.type)}));
    }
    std::vector<const ir::Expr*> indexes(rank);
    for (int d = rank - 1; d >= 0; --d) {
      ir::Variable* index = context_.module.add(own_index(callee, d));
      const ir::Expr* count = counters[std::max(d - folded, 0)];
      if (d > 0 && d <= folded) {
        const ir::Expr* extent = root_in_space(space, index->name, SpacePart::extent, d);
        counters[0] = build_.binary(ir::Op::divide, count, extent);
        count = build_.binary(ir::Op::remainder, count, extent);
      }
      const ir::Type* type = d <= folded && folded > 0 ? build_.types.i64() : count->type;
      const ir::Expr* first = root_in_space(space, index->name, SpacePart::first, d);
      const ir::Expr* sum =
          build_.binary(ir::Op::add, build_.cast(type, first), build_.cast(type, count));
      kernel_.item->body.insert(
          kernel_.item->body.begin(),
          ir::declare(index, build_.cast(index->type, sum), kernel_.location));
      indexes[d] = build_.variable(index);
    }
    return indexes;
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
      int placed = 0;
      while (shape.given.contains(ir::first_key(placed))) ++placed;
      if (shape.extent.empty() || (std::ssize(shape.extent) == kernel_.rank && placed == own_rank_))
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
    const clang::NamedDecl* owner = owner_of(record);
    const std::string line = std::to_string(
        context_.ast.getSourceManager().getExpansionLineNumber(record->getLocation()));
    begin((owner != nullptr ? owner->getNameAsString() : "lambda") + "_" + line,
          display_name_of(record, owner), record->getLocation());
  }

  /// A kernel of the library that runs a `parallel_reduce`. The runtime knows it by this name.
  void name_reduction(const clang::CXXRecordDecl* launched) {
    const auto* kernel = dyn_cast<clang::ClassTemplateSpecializationDecl>(launched);
    const auto* values =
        kernel != nullptr && kernel->getTemplateArgs().size() > 1 && kernel_.location.in_library
            ? instance_of("clk::detail::body_values", first_argument(kernel))
            : nullptr;
    if (values == nullptr) return;
    const clang::CXXRecordDecl* body = first_argument(values);
    kernel_.display_name = "clk::parallel_reduce of " + display_name_of(body, owner_of(body));
  }

  /// A kernel of the library that a standard algorithm launches takes the place of its call.
  void name_algorithm(const ir::InlinedCall& caller) {
    kernel_.location.inlined_at = &caller;
    if (caller.callee.empty()) return;
    const unsigned line =
        context_.ast.getSourceManager().getExpansionLineNumber(source_location(caller.location));
    kernel_.name = caller.callee.substr(caller.callee.rfind(':') + 1) + "_" + std::to_string(line) +
                   (kernel_.name == "each_element" ? "" : "_" + kernel_.name);
    kernel_.display_name = caller.callee;
    kernel_.location.token = caller.location.token;
    kernel_.item->name = kernel_.name + "_item";
  }

  KernelSource function_object(const clang::FunctionDecl* instance) {
    const ir::InlinedCall* caller = algorithms_.caller_of(instance);
    const auto key = instance->getTemplateSpecializationArgs()->asArray();
    const auto* placed =
        instance_of("clk::detail::placed_kernel", key[0].getAsType()->getAsCXXRecordDecl());
    if (placed != nullptr) instance = placed_call(placed);
    const clang::QualType called =
        instance->getParamDecl(0)->getType().getNonReferenceType().getUnqualifiedType();
    const clang::CXXRecordDecl* launched = called->getAsCXXRecordDecl();
    const clang::CallExpr* call = first_call(instance->getBody());
    const auto* body = dyn_cast_or_null<clang::CXXMethodDecl>(call->getDirectCallee());
    if (const auto* probe = instance_of("clk::detail::body_probe", launched)) {
      launched = first_argument(probe);
      body = called_body(body->getBody());
    }
    if (body == nullptr) {
      context_.refuse(instance->getPointOfInstantiation(), "captured-pointer",
                      "a kernel cannot be launched through a function pointer",
                      "use clk::launch<function>(...)");
    }
    name_after(body);
    name_reduction(launched);
    if (caller != nullptr) name_algorithm(*caller);
    if (body->isImplicitObjectMemberFunction() && !body->isConst()) {
      context_.refuse(
          source_location(kernel_.location), "mutable-kernel",
          body->getParent()->isLambda() ? "a kernel cannot be 'mutable'"
                                        : "a kernel's operator() must be const",
          "all work-items share one copy; keep changing state in local variables or a clk::buffer");
    }
    const ir::Expr* object =
        root("", program_.types.lower_value(key[0].getAsType(), body->getLocation()), {}, false);
    std::optional<ir::Path> space;
    if (placed != nullptr) {
      // Not through the reference as such, since nothing can change a launched object.
      const ir::Type* whole = object->type;
      space = {{.kind = ir::Step::Kind::member, .from = whole, .field = &whole->fields.front()}};
      object =
          root("", program_.types.lower_value(called, body->getLocation()),
               {{.kind = ir::Step::Kind::member, .from = whole, .field = &whole->fields.back()},
                {.kind = ir::Step::Kind::follow}},
               false);
    }
    std::vector<const ir::Expr*> arguments = {build_.address(object)};
    const clang::QualType first = instance->getParamDecl(1)->getType();
    kernel_.grouped = item_rank(first) != 0;
    if (kernel_.grouped) {
      kernel_.rank = item_rank(first);
      if (space) place_groups(*space);
      const ir::Expr* item = build_.zero(program_.types.lower(first));
      arguments.push_back(program_.types.is_indirect(first) ? copy_of(item) : item);
    } else {
      for (const ir::Expr* index :
           indexes_of(body, static_cast<int>(instance->getNumParams()) - 1, space))
        arguments.push_back(build_.cast(program_.types.lower(first), index));
    }
    finish(launched, instance, std::move(arguments));
    return {.key = {key.begin(), key.end()}};
  }

  KernelSource named(const clang::FunctionDecl* function, int key, bool is_launched) {
    const int leading = std::abs(key);
    begin(function->getNameAsString(), plain_name(function), function->getLocation());
    const clang::QualType first =
        function->param_empty() ? context_.ast.VoidTy : function->getParamDecl(0)->getType();
    kernel_.grouped = item_rank(first) != 0;
    kernel_.rank = item_rank(first);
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
    std::optional<ir::Path> space;
    if (key < 0) {
      kernel_.name += "_placed";
      space = {{.kind = ir::Step::Kind::argument,
                .amount = std::int64_t{function->getNumParams()} - leading}};
    }
    if (space && kernel_.grouped) place_groups(*space);
    const auto indexes =
        kernel_.grouped ? std::vector<const ir::Expr*>() : indexes_of(function, leading, space);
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
        value = kernel_.grouped ? build_.zero(lowered) : indexes[i];
      }
      arguments.push_back(!by_pointer                                ? value
                          : position >= 0 && type->isReferenceType() ? build_.address(value)
                                                                     : copy_of(value));
    }
    finish(function, function, std::move(arguments));
    if (key < 0 && !is_launched) kernel_.family = nullptr;  // the other ranks answer for its races
    return {.function = function, .leading = key};
  }

  Program& program_;
  Context& context_;
  ir::Builder& build_;
  const AlgorithmCalls& algorithms_;
  std::vector<ir::Diagnostic>& errors_;
  std::vector<const clang::FunctionDecl*> user_functions_;
  LaunchShapes shapes_;
  ir::Kernel kernel_;
  int own_rank_ = 0;  // how many indexes it has, if it is placed
  std::vector<KernelSource> sources_;
};

}  // namespace

std::vector<KernelSource> lower_kernels(Program& program, const AlgorithmCalls& algorithms,
                                        std::vector<ir::Diagnostic>& errors) {
  return KernelLowering(program, algorithms, errors).run();
}

}  // namespace clkc::frontend
