// The elements and parts of buffers, views and standard containers, with their bounds checked.
#include "frontend/lower/function_lowering.hpp"

namespace clkc::frontend {

using ir::Op;

namespace {

/// Of `clk::detail::view_parts`, the slowest first.
std::vector<const ir::Expr*> view_extents(ir::Builder& build, const ir::Expr* view) {
  std::vector<const ir::Expr*> extents;
  for (const ir::Expr* list = build.member(view, &view->type->fields.back());;) {
    const auto& fields = list->type->fields;
    extents.push_back(build.member(list, &fields.front()));
    if (fields.size() == 1) return extents;
    list = build.member(list, &fields.back());
  }
}

}  // namespace

FunctionLowering::Value FunctionLowering::checked(Value index, Value size, Node access) {
  if (!context_.options.check_bounds) return index;
  index = build_.cast(size->type, index);
  const auto* called = dyn_cast<clang::CallExpr>(access);
  const std::string owner =
      called != nullptr
          ? plain_name(cast<clang::CXXMethodDecl>(called->getDirectCallee())->getParent())
          : "";
  const bool is_view = owner == "std::span" || owner == "std::basic_string_view";
  Value checked = build_.bounded(index, size, locate(access), nullptr, is_view);
  if (access != address_operand_) return checked;
  // `&x[size]` is how much code spells its end. A pointer into a range is checked when it is used.
  if (!size->is_literal()) return index;
  return build_.select(build_.binary(Op::equal, index, size), index, checked);
}

FunctionLowering::Value FunctionLowering::size_of(Value container) {
  const ir::Type* u64 = build_.types.u64();
  const ir::Range& range = *container->type->range;
  if (!range.size.empty()) return build_.member(container, range.size);
  if (range.ends.empty()) return build_.literal(u64, range.fixed_size);
  return build_.cast(u64, build_.pointer_difference(build_.member(container, range.ends.front()),
                                                    build_.member(container, range.data)));
}

/// Gives the element's address or a view's extent, or null if the call is of something else.
FunctionLowering::Value FunctionLowering::element_access(const clang::CallExpr* node,
                                                         const clang::CXXMethodDecl* method,
                                                         llvm::ArrayRef<Node> operands) {
  const llvm::StringRef name = method->getIdentifier() != nullptr ? method->getName() : "";
  const bool subscripts = method->getOverloadedOperator() == clang::OO_Subscript;
  if ((method->isOverloadedOperator() || name == "extent") &&
      method->getOverloadedOperator() != clang::OO_Equal &&
      plain_name(method->getParent()) == "clk::detail::view_parts") {
    const Values arguments = evaluate_arguments(node, operands, true);
    Value view = build_.deref(save(arguments[0], "view"), locate(node));
    const Values extents = view_extents(build_, view);
    const auto within = [&](Value index, Value size, bool is_of_view = false) {
      return context_.options.check_bounds
                 ? build_.bounded(index, size, locate(node), nullptr, is_of_view)
                 : index;
    };
    const auto number = [&](std::size_t value) {
      return build_.literal(build_.types.u64(), value);
    };
    if (name == "extent") {
      Value dimension = save(within(arguments[1], number(extents.size())), "dimension");
      Value extent = extents.back();
      for (std::size_t d = 0; d + 1 < extents.size(); ++d)
        extent = build_.select(build_.binary(Op::equal, dimension, number(d)), extents[d], extent);
      return extent;
    }
    // The span of a view of one dimension has just its extent.
    Value position = extents.size() == 1 ? arguments[1] : within(arguments[1], extents[0]);
    for (std::size_t d = 1; d < extents.size(); ++d) {
      position = build_.binary(Op::add, build_.binary(Op::multiply, position, extents[d]),
                               within(arguments[d + 1], extents[d]));
    }
    Value span = build_.member(view, &view->type->fields.front());
    return build_.pointer_add(build_.member(span, span->type->range->data),
                              within(position, size_of(span), true));
  }
  if (!subscripts &&
      (!context_.options.check_bounds || (name != "at" && name != "front" && name != "back"))) {
    return nullptr;
  }
  const ir::Type* type = types_.lower(record_type(method->getParent()));
  const bool is_array = plain_name(method->getParent()) == "std::array" &&
                        !locate(node).in_library && !type->fields.empty() &&
                        type->fields.front().type->is_array();
  if ((!type->range && !is_array) || !method->getReturnType()->isReferenceType()) return nullptr;

  const Values arguments = evaluate_arguments(node, operands, true);
  Value container = build_.deref(arguments[0], locate(node));
  const ir::Type* u64 = build_.types.u64();
  Value data = is_array ? build_.address(build_.index(part(container, 0), build_.zero(u64)))
                        : build_.member(container, type->range->data);
  Value size =
      is_array ? build_.literal(u64, type->fields.front().type->count) : size_of(container);
  if (!is_array && type->range->terminated && subscripts)
    size = build_.binary(Op::add, size, build_.literal(u64, 1));
  Value index = name == "front"  ? build_.zero(u64)
                : name == "back" ? build_.binary(Op::subtract, size, build_.literal(u64, 1))
                                 : arguments[1];
  return build_.pointer_add(data, checked(index, size, node));
}

bool FunctionLowering::gives_part(const clang::FunctionDecl* function) {
  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(function);
  return method != nullptr && method->getIdentifier() != nullptr &&
         method->getParent()->isInStdNamespace() &&
         llvm::is_contained({"subspan", "first", "last", "remove_prefix", "remove_suffix"},
                            method->getName());
}

/// Before `subspan` and its kin. The checks are of elements, so that an error names one that is
/// missing, and a launch can prove them.
void FunctionLowering::check_part(const clang::CallExpr* node, const clang::CXXMethodDecl* method,
                                  Values& arguments) {
  if (!context_.options.check_bounds || locate(node).in_library || !gives_part(method) ||
      !arguments[0]->type->element->range)
    return;
  const ir::Type* u64 = build_.types.u64();
  for (Value& argument : arguments) argument = save(argument, "bound");
  Values numbers(arguments.begin() + 1, arguments.end());
  if (const clang::TemplateArgumentList* fixed = method->getTemplateSpecializationArgs()) {
    for (const clang::TemplateArgument& each : fixed->asArray())
      numbers.push_back(build_.literal(u64, each.getAsIntegral().getZExtValue()));
  }
  Value size = size_of(build_.deref(arguments[0], locate(node)));
  Value count = numbers.back();
  const auto differ = [&](Value a, Value b) { return build_.binary(Op::not_equal, a, b); };
  const auto check_if = [&](Value condition, Value index) {
    const ir::Stmt check{.kind = ir::Stmt::Kind::evaluate,
                         .location = locate(node),
                         .value = build_.bounded(index, size, locate(node))};
    block_->push_back(ir::if_then(condition, {check}, {}, locate(node)));
  };
  Value has_elements = differ(count, build_.zero(u64));
  Value last = build_.binary(Op::subtract, count, build_.literal(u64, 1));
  if (method->getName() != "subspan") return check_if(has_elements, last);
  has_elements =
      build_.binary(Op::logical_and, has_elements, differ(count, build_.literal(u64, -1)));
  check_if(differ(numbers.front(), size), numbers.front());
  check_if(has_elements, last);  // so that the sum cannot wrap
  check_if(has_elements, build_.binary(Op::add, numbers.front(), last));
}

}  // namespace clkc::frontend
