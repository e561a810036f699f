#include "frontend/discover/launch_shapes.hpp"

#include <clang/AST/RecordLayout.h>

#include <array>
#include <clk/detail/index_space.hpp>
#include <map>

#include "frontend/discover/host_values.hpp"
#include "frontend/discover/user_functions.hpp"
#include "ir/given_keys.hpp"

namespace clkc::frontend {
namespace {

using ir::HostValue;
using ir::Op;

constexpr std::array steps_with_functions = {"clk::transform",  "clk::filter", "clk::for_each",
                                             "clk::find_first", "clk::any_of", "clk::all_of"};

bool calls(const clang::Expr* node, llvm::StringRef name) {
  const auto* call = dyn_cast<clang::CallExpr>(node);
  return call != nullptr && call->getDirectCallee() != nullptr &&
         plain_name(call->getDirectCallee()) == name;
}

bool is_query_step(const clang::Expr* node) { return calls(node, "clk::detail::operator|"); }

std::int64_t offset_of(const clang::FieldDecl* field) {
  const clang::ASTContext& ast = field->getASTContext();
  return static_cast<std::int64_t>(ast.getFieldOffset(field) / ast.getCharWidth());
}

bool has_class(const clang::Expr* node, llvm::StringRef name) {
  const clang::CXXRecordDecl* record = node->getType()->getAsCXXRecordDecl();
  return record != nullptr && plain_name(record) == name;
}

/// The function object of a `parallel_for` or a `parallel_reduce`.
const clang::Expr* kernel_of(const clang::CallExpr* launch) {
  return launch->getArg(launch->getDirectCallee()->getName() == "parallel_reduce" ? 3 : 1);
}

HostValue product(const HostValue& a, const HostValue& b) { return {Op::multiply, 0, {a, b}}; }

class ShapeReader {
 public:
  ShapeReader(const clang::ASTContext& ast, const VariableUses& uses) : values_(ast, uses) {}

  ir::LaunchShape read_launch(const clang::CallExpr* launch, bool is_named) {
    read_sizes({plain(launch->getArg(0))});
    shape_.is_direct = is_named || isa<clang::LambdaExpr>(plain(kernel_of(launch)));
    for (unsigned i = 1; is_named && i < launch->getNumArgs(); ++i) {
      if (auto value = values_.value_of(launch->getArg(i), false)) shape_.given[i - 1] = *value;
      give_view(ir::key_behind(i - 1), {launch->getArg(i)});
    }
    if (!is_named) give(0, {kernel_of(launch)});
    values_.describe_unknowns(shape_);
    return std::move(shape_);
  }

  /// None if the query's source is out of sight.
  std::optional<ir::LaunchShape> read_query(const clang::CallExpr* end,
                                            const clang::CXXRecordDecl* kernel) {
    if (!read_step({end}, {kernel, 0})) return std::nullopt;
    shape_.is_direct = true;
    values_.describe_unknowns(shape_);
    return std::move(shape_);
  }

 private:
  struct Written {
    const clang::Expr* node;
    bool is_earlier = false;  // see HostValues
  };

  /// A part of the launched object.
  struct Part {
    const clang::CXXRecordDecl* type;
    std::int64_t offset;
  };

  static Part member(Part whole, int position) {
    const clang::FieldDecl* field = *std::next(whole.type->field_begin(), position);
    return {field->getType()->getAsCXXRecordDecl(), whole.offset + offset_of(field)};
  }

  /// What made an object, if a variable has held it since.
  Written origin(Written object) {
    const clang::Expr* node = plain(object.node);
    const bool is_followed = node->getType()->isRecordType() && !is_range(node->getType());
    const clang::Expr* first = is_followed ? values_.initializer(node) : nullptr;
    return first != nullptr ? origin({first, true}) : Written{node, object.is_earlier};
  }

  /// The same for each mention of one variable.
  const std::vector<HostValue>& extents_of(Written view) {
    const auto* use = dyn_cast<clang::DeclRefExpr>(plain(view.node));
    const auto [entry, is_new] =
        views_.try_emplace(use != nullptr ? static_cast<const void*>(use->getDecl()) : view.node);
    if (!is_new) return entry->second;
    const auto* type = cast<clang::ClassTemplateSpecializationDecl>(
        plain(view.node)->getType()->getAsCXXRecordDecl());
    const std::uint64_t rank = type->getTemplateArgs()[1].getAsIntegral().getZExtValue();
    const auto [node, is_earlier] = origin(view);
    const auto* made = dyn_cast<clang::CXXConstructExpr>(node);
    const bool is_in_sight = made != nullptr && made->getNumArgs() == rank + 1;
    for (unsigned d = 0; d < rank; ++d)
      entry->second.push_back(
          values_.value_or_unknown(is_in_sight ? made->getArg(d + 1) : node, is_earlier));
    return entry->second;
  }

  /// Notes the size and the extents, if the object is a `clk::view`.
  void give_view(std::int64_t offset, Written object) {
    if (!has_class(plain(object.node), "clk::view")) return;
    const clang::CXXRecordDecl* view = plain(object.node)->getType()->getAsCXXRecordDecl();
    std::int64_t next =
        member({view->bases_begin()->getType()->getAsCXXRecordDecl(), offset}, 2).offset;
    std::optional<HostValue> size;
    for (const HostValue& extent : extents_of(object)) {
      shape_.given[next] = extent;
      next += sizeof(std::size_t);
      size = size ? product(*size, extent) : extent;
    }
    if (size) shape_.given[offset] = *size;
  }

  /// Notes an integer, a range, a view, or those that a lambda captures.
  void give(std::int64_t offset, Written object) {
    if (auto value = values_.value_of(object.node, object.is_earlier))
      shape_.given[offset] = *value;
    give_view(offset, object);
    const auto [node, is_earlier] = origin(object);
    const auto* lambda = dyn_cast<clang::LambdaExpr>(node);
    if (lambda == nullptr) return;
    for (const auto& [field, value] :
         llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits())) {
      const clang::QualType type = field->getType();
      const bool is_held_elsewhere = type->isReferenceType() &&
                                     type.getNonReferenceType()->isRecordType() &&
                                     !is_range(type.getNonReferenceType());
      if (value != nullptr && !is_held_elsewhere)
        give(offset + offset_of(field), {value, is_earlier});
      if (value != nullptr && is_held_elsewhere)
        give_view(ir::key_behind(offset + offset_of(field)), {value, is_earlier});
    }
  }

  /// Also knows `view.extent(d)`, and sums with it.
  HostValue size_of(const clang::Expr* size, bool is_earlier) {
    const auto* sum = dyn_cast<clang::BinaryOperator>(plain(size));
    if (sum != nullptr && sum->isAdditiveOp() &&
        calls(plain(sum->getLHS()), "clk::detail::view_parts::extent")) {
      return {sum->getOpcode() == clang::BO_Add ? Op::add : Op::subtract,
              0,
              {size_of(sum->getLHS(), is_earlier), size_of(sum->getRHS(), is_earlier)}};
    }
    const auto* call = dyn_cast<clang::CXXMemberCallExpr>(plain(size));
    if (call != nullptr && !is_earlier && calls(call, "clk::detail::view_parts::extent") &&
        has_class(plain(call->getImplicitObjectArgument()), "clk::view")) {
      const std::vector<HostValue>& extents = extents_of({call->getImplicitObjectArgument()});
      const HostValue dimension = values_.value_or_unknown(call->getArg(0), false);
      if (dimension.op == Op::literal && dimension.number >= 0 &&
          dimension.number < std::ssize(extents))
        return extents[dimension.number];
    }
    return values_.value_or_unknown(size, is_earlier);
  }

  /// Notes the ranges or the many sizes of a placed launch, and its counters' sizes.
  void read_placed(llvm::ArrayRef<const clang::Expr*> sizes, bool is_earlier) {
    const std::ptrdiff_t folded = std::ssize(sizes) - clk::detail::most_counters;
    for (std::ptrdiff_t d = 0; d < std::ssize(sizes); ++d) {
      const Written size = origin({sizes[d], is_earlier});
      const auto* made = dyn_cast<clang::CXXConstructExpr>(size.node);
      const unsigned ends = made != nullptr ? made->getNumArgs() : 0;
      // The unknown that is read first is taken for the size.
      HostValue extent = size_of(ends != 0 ? made->getArg(ends - 1) : size.node, size.is_earlier);
      HostValue first;
      if (ends == 2) {
        first = size_of(made->getArg(0), size.is_earlier);
        extent = {Op::subtract, 0, {extent, first}};
      } else if (ends == 0 && has_class(size.node, "clk::range")) {
        first = values_.value_or_unknown(size.node, size.is_earlier);
      }
      shape_.given[ir::first_key(d)] = first;
      shape_.given[ir::extent_key(d)] = extent;
      if (d > 0 && d <= folded) {
        shape_.extent.back() = product(shape_.extent.back(), extent);
      } else {
        shape_.extent.push_back(extent);
      }
    }
  }

  std::vector<HostValue> list_of(const clang::Expr* node, bool is_earlier) {
    std::vector<const clang::Expr*> sizes = {node};
    if (const auto* list = dyn_cast<clang::InitListExpr>(plain(node))) {
      sizes.assign(list->inits().begin(), list->inits().end());
    } else if (!plain(node)->getType()->isIntegralOrEnumerationType()) {
      return {};
    }
    std::vector<HostValue> values;
    values.reserve(sizes.size());
    for (const clang::Expr* size : sizes) values.push_back(size_of(size, is_earlier));
    return values;
  }

  void read_sizes(Written sizes) {
    const auto [node, is_earlier] = origin(sizes);
    if (has_class(node, "clk::range")) return read_placed({node}, is_earlier);
    if (const auto* list = dyn_cast<clang::InitListExpr>(node);
        list != nullptr && list->getNumInits() != 0 &&
        (list->getNumInits() > clk::detail::most_counters ||
         has_class(list->getInit(0), "clk::range"))) {
      return read_placed({list->getInits(), list->getNumInits()}, is_earlier);
    }
    const auto* groups = dyn_cast<clang::CXXConstructExpr>(node);
    if (groups == nullptr || groups->getNumArgs() != 2 || !has_class(node, "clk::groups")) {
      shape_.extent = list_of(node, is_earlier);
      return;
    }
    read_sizes({groups->getArg(0), is_earlier});
    shape_.group_size = list_of(groups->getArg(1), is_earlier);
    if (shape_.extent.size() != shape_.group_size.size()) shape_.extent = shape_.group_size = {};
  }

  /// The object for `input | step(function)` has the two as its members, in that order.
  bool read_step(Written written, Part object) {
    const auto* pipe = cast<clang::CallExpr>(written.node);
    const Written input = origin({pipe->getArg(0), written.is_earlier});
    if (!(is_query_step(input.node) ? read_step(input, member(object, 0))
                                    : read_source(input, member(object, 0)))) {
      return false;
    }
    const Written step = origin({pipe->getArg(1), written.is_earlier});
    const auto is_called = [&](const char* name) { return calls(step.node, name); };
    if (llvm::any_of(steps_with_functions, is_called)) {
      give(member(object, 1).offset,
           {cast<clang::CallExpr>(step.node)->getArg(0), step.is_earlier});
    }
    return true;
  }

  bool read_source(Written written, Part object) {
    const auto value = [&](const clang::Expr* node) {
      return values_.value_or_unknown(node, written.is_earlier);
    };
    const auto* call = dyn_cast<clang::CallExpr>(written.node);
    if (calls(written.node, "clk::iota")) {
      // The unknown that is read first is taken for the size.
      const HostValue last = value(call->getArg(call->getNumArgs() - 1));
      const HostValue first = call->getNumArgs() == 2 ? value(call->getArg(0)) : HostValue{};
      shape_.given[object.offset] = first;
      shape_.extent = {{Op::subtract, 0, {last, first}}};
      return true;
    }
    const auto is_stored = [](const clang::Expr* node) {
      return is_range(node->getType()) || calls(node, "clk::on_device");
    };
    const clang::Expr* range = written.node;
    if (calls(range, "clk::zip")) {
      if (!llvm::all_of(call->arguments(), [&](auto* each) { return is_stored(plain(each)); }))
        return false;
      range = plain(call->getArg(0));
    }
    if (!is_stored(range)) return false;
    if (calls(range, "clk::on_device")) range = cast<clang::CallExpr>(range)->getArg(0);
    shape_.extent = {value(range)};
    return true;
  }

  HostValues values_;
  std::map<const void*, std::vector<HostValue>> views_;
  ir::LaunchShape shape_;
};

/// The class or the function that the call launches, if it is a launch.
const clang::Decl* launched_by(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr || callee->getIdentifier() == nullptr || call->getNumArgs() == 0 ||
      callee->getTemplateSpecializationArgs() == nullptr) {
    return nullptr;
  }
  const clang::TemplateArgument& first = callee->getTemplateSpecializationArgs()->get(0);
  const clang::Decl* kernel = nullptr;
  if (callee->getName() == "launch" && first.getKind() == clang::TemplateArgument::Declaration)
    kernel = first.getAsDecl();
  if ((callee->getName() == "parallel_for" && call->getNumArgs() > 1) ||
      (callee->getName() == "parallel_reduce" && call->getNumArgs() == 4))
    kernel = kernel_of(call)->getType()->getAsCXXRecordDecl();
  return kernel != nullptr && plain_name(callee).starts_with("clk::") ? kernel : nullptr;
}

/// The kernel that an instance of `clk::detail::check_races` names.
const clang::CXXRecordDecl* probe_of(const clang::FunctionDecl* check) {
  return check->getTemplateSpecializationArgs()->get(0).getAsType()->getAsCXXRecordDecl();
}

/// The kernel with one work-item for each element of a query, if this `|` applies its end.
const clang::CXXRecordDecl* probe_of_end(const clang::CallExpr* pipe) {
  for (const clang::CallExpr* each : calls_in(pipe->getDirectCallee()->getBody())) {
    if (calls(each, "clk::detail::check_races")) return probe_of(each->getDirectCallee());
  }
  return nullptr;
}

/// A standard algorithm's sequence of integers, from an iota or a program's own counting iterator.
bool is_counted_sequence(const clang::CXXRecordDecl* part) {
  if (plain_name(part) == "clk::detail::stdpar::counted") return true;
  if (plain_name(part) != "clk::detail::stdpar::checked_iterator") return false;
  const clang::CXXRecordDecl* iterator = part->field_begin()->getType()->getAsCXXRecordDecl();
  return iterator != nullptr && iterator->getNumBases() == 0 &&
         llvm::hasSingleElement(iterator->fields()) &&
         iterator->field_begin()->getType()->isIntegerType();
}

/// `far` gets a start that stands for all others, where an unknown one would prove too little.
void guess_starts(const clang::CXXRecordDecl* part, std::int64_t offset, ir::LaunchShape& from_zero,
                  ir::LaunchShape& far) {
  if (part == nullptr || part->isLambda() || !part->hasDefinition()) return;
  if (plain_name(part) == "clk::detail::iota_source") from_zero.given[offset] = {};
  if (is_counted_sequence(part)) {
    from_zero.given[offset] = {};
    far.given[offset] = {.number = 1009};
  }
  const clang::ASTContext& ast = part->getASTContext();
  const clang::ASTRecordLayout& layout = ast.getASTRecordLayout(part);
  for (const clang::CXXBaseSpecifier& each : part->bases()) {
    const clang::CXXRecordDecl* base = each.getType()->getAsCXXRecordDecl();
    if (!each.isVirtual())
      guess_starts(base, offset + layout.getBaseClassOffset(base).getQuantity(), from_zero, far);
  }
  for (const clang::FieldDecl* field : part->fields()) {
    guess_starts(field->getType()->getAsCXXRecordDecl(), offset + offset_of(field), from_zero, far);
  }
}

/// A query whose source is out of sight may count from 0, or from anywhere.
void guess_other_queries(const Context& context, LaunchShapes& shapes) {
  const auto* checks =
      dyn_cast_or_null<clang::FunctionTemplateDecl>(context.find("clk::detail::check_races"));
  if (checks == nullptr) return;
  for (const clang::FunctionDecl* check : checks->specializations()) {
    std::vector<ir::LaunchShape>& known = shapes[probe_of(check)->getCanonicalDecl()];
    if (!known.empty()) continue;
    ir::LaunchShape from_zero;
    ir::LaunchShape far;
    guess_starts(probe_of(check), 0, from_zero, far);
    if (!from_zero.given.empty()) known.push_back(std::move(from_zero));
    known.push_back(std::move(far));
  }
}

}  // namespace

LaunchShapes find_launch_shapes(const Context& context,
                                const std::vector<const clang::FunctionDecl*>& functions) {
  LaunchShapes shapes;
  for (const clang::FunctionDecl* function : functions) {
    std::optional<VariableUses> uses;
    for (const clang::CallExpr* call : calls_in(function->getBody())) {
      const clang::CXXRecordDecl* query = is_query_step(call) ? probe_of_end(call) : nullptr;
      const clang::Decl* kernel = query != nullptr ? query : launched_by(call);
      if (kernel == nullptr) continue;
      if (!uses) uses.emplace(function);
      ShapeReader reader(context.ast, *uses);
      std::optional<ir::LaunchShape> shape =
          query != nullptr ? reader.read_query(call, query)
                           : reader.read_launch(call, isa<clang::FunctionDecl>(kernel));
      std::vector<ir::LaunchShape>& known = shapes[kernel->getCanonicalDecl()];
      if (shape && !llvm::is_contained(known, *shape)) known.push_back(std::move(*shape));
    }
  }
  guess_other_queries(context, shapes);
  return shapes;
}

}  // namespace clkc::frontend
