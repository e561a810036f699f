// printf. OpenCL's knows fewer length modifiers than C's, so the format is written anew.
#include "frontend/lower/function_lowering.hpp"

namespace clkc::frontend {
namespace {

constexpr std::uint64_t most_variants = 64;

std::optional<std::string> literal_text(const clang::Expr* node, clang::ASTContext& ast) {
  // A choice between two literals of one length is between arrays, not pointers.
  const auto* array = dyn_cast<clang::StringLiteral>(node->IgnoreParens());
  std::optional<std::string> text =
      array != nullptr ? array->getBytes().str() : node->tryEvaluateString(ast);
  if (text) text->resize(std::min(text->size(), text->find('\0')));
  return text;
}

const ir::Expr* text_value(ir::Module& module, const std::string& text) {
  return module.add(
      ir::Expr{.op = ir::Op::text, .type = module.types.void_type(), .text = module.keep(text)});
}

bool is_choice_of_texts(const ir::Expr* value) {
  return value->op == ir::Op::select && value->type->is_void();
}

std::uint64_t variants_of(const ir::Expr* value) {
  return is_choice_of_texts(value) ? variants_of(value->operand(1)) + variants_of(value->operand(2))
                                   : 1;
}

}  // namespace

/// A constant string, or a choice between such.
FunctionLowering::Value FunctionLowering::printed_text(Node node) {
  if (const std::optional<std::string> text = literal_text(node, context_.ast))
    return text_value(context_.module, *text);
  const auto* choice = dyn_cast<clang::ConditionalOperator>(node->IgnoreParenImpCasts());
  if (choice == nullptr) {
    context_.refuse(node->getExprLoc(), "printf",
                    "a kernel can print only strings known at compile time",
                    "print each character with %c");
  }
  // An inner choice is made only if its arm is taken.
  const auto arm = [&](Node operand, Value is_taken) {
    Value text = nullptr;
    ir::Block tests = branch([&] { text = printed_text(operand); });
    if (!tests.empty()) emit(ir::if_then(is_taken, std::move(tests), {}, {}));
    return text;
  };
  Value test = new_temporary(build_.types.boolean());
  store(test, value(choice->getCond()));
  Value if_true = arm(choice->getTrueExpr(), test);
  return build_.select(test, if_true,
                       arm(choice->getFalseExpr(), build_.unary(ir::Op::logical_not, test)));
}

/// OpenCL's `%s` takes only literals, so each choice between two becomes a branch.
void FunctionLowering::emit_print(Values arguments, Node call) {
  const auto choice = std::ranges::find_if(arguments, is_choice_of_texts);
  if (choice == arguments.end()) {
    const ir::Builtin* function = context_.module.add(ir::Builtin{.name = "printf", .pure = false});
    return emit(ir::Stmt::Kind::evaluate,
                build_.builtin(function, build_.types.void_type(), arguments, locate(call)));
  }
  Value chosen = *choice;
  const auto arm = [&](std::size_t position) {
    *choice = chosen->operand(position);
    return branch([&] { emit_print(arguments, call); });
  };
  ir::Block body = arm(1);
  emit(ir::if_then(chosen->operand(0), std::move(body), arm(2), {}));
}

void FunctionLowering::print(const clang::CallExpr* node, llvm::StringRef function) {
  const auto refuse = [&](const std::string& message, const std::string& advice) {
    context_.refuse(node->getExprLoc(), "printf", message, advice);
  };
  const llvm::ArrayRef<Node> operands(node->getArgs(), node->getNumArgs());
  llvm::DenseMap<Node, Value> evaluated;
  if (const std::vector<std::size_t> order = program_.order.of_arguments(node, operands);
      !llvm::is_sorted(order)) {
    for (const std::size_t i : order) {
      if (!operands[i]->getType()->isPointerType())
        evaluated[operands[i]] = save(value(operands[i]));
    }
  }
  const auto number = [&](Node operand) {
    return evaluated.contains(operand) ? evaluated[operand] : value(operand);
  };
  unsigned next = function == "fprintf" ? 1 : 0;
  const auto take = [&] {
    if (next == node->getNumArgs())
      refuse("this format needs more arguments", "give one for each conversion");
    return node->getArg(next++);
  };

  const std::optional<std::string> original = function == "puts" ? "%s\n"
                                              : function == "putchar"
                                                  ? "%c"
                                                  : literal_text(take(), context_.ast);
  if (!original) refuse("a format must be known at compile time", "write a call for each format");
  std::string format;
  std::uint64_t variants = 1;
  Sequence arguments(*this);
  for (llvm::StringRef rest = *original; !rest.empty();) {
    const llvm::StringRef plain = rest.take_until([](char c) { return c == '%'; });
    format += plain;
    if (plain.size() == rest.size()) break;
    rest = rest.drop_front(plain.size() + 1);
    format += '%';
    for (; !rest.empty() && llvm::StringRef("-+ #0123456789.*").contains(rest.front());
         rest = rest.drop_front()) {
      if (rest.front() != '*') {
        format += rest.front();
        continue;
      }
      Value amount = number(take());
      if (!amount->is_literal() || (format.back() == '.' && amount->signed_value() < 0)) {
        refuse("a width or precision must be a constant in a kernel", "write it into the format");
      }
      format += std::to_string(amount->signed_value());
    }
    const llvm::StringRef length =
        rest.take_while([](char c) { return llvm::StringRef("hlzjt").contains(c); });
    rest = rest.drop_front(length.size());
    const char conversion = rest.empty() ? ' ' : rest.front();
    rest = rest.substr(1);

    const bool is_integer =
        llvm::StringRef("diouxX").contains(conversion) || (conversion == 'c' && length.empty());
    if (conversion == 's' && length.empty()) {
      Value text = printed_text(take());
      variants *= variants_of(text);
      if (variants > most_variants)
        refuse("this call has over 64 combinations of strings", "split it into several");
      arguments.add(text);
    } else if (is_integer || llvm::StringRef("fFeEgGaA").contains(conversion)) {
      Value given = number(take());
      const bool is_long = !length.empty() && length.front() != 'h';
      if (is_integer ? !given->type->is_integer() || (given->type->size == 8) != is_long ||
                           node->getArg(next - 1)->getType()->isFloat16Type()
                     : !given->type->is_floating()) {
        refuse("'%" + length.str() + conversion + "' does not match its argument of type " +
                   context_.describe(node->getArg(next - 1)->getType()),
               "change the format, or cast the argument");
      }
      if (is_integer) {
        const bool is_signed = conversion == 'd' || conversion == 'i' || conversion == 'c';
        if (!is_long && !length.empty())
          given = build_.cast(build_.types.integer(length == "h" ? 2 : 1, is_signed), given);
        given = build_.cast(build_.types.integer(is_long ? 8 : 4, is_signed), given);
        if (is_long) format += 'l';
      } else if (given->op == ir::Op::cast && given->operand()->type->is_floating()) {
        given = given->operand();  // a float stays one, for devices without double
      }
      // Without it, PoCL 3.1 prints only the digits of a float.
      if (given->type->is_floating() && given->type->size == 8) format += 'l';
      arguments.add(given);
    } else if (conversion != '%') {
      refuse("a kernel cannot print with '%" + length.str() + conversion + "'",
             "use a conversion for a number, a character or a literal string");
    }
    format += conversion;
  }
  Values values = arguments.finish();
  for (Node unused : operands.drop_front(next)) {
    if (!evaluated.contains(unused)) discard(unused);
  }
  values.insert(values.begin(), text_value(context_.module, format));
  emit_print(std::move(values), node);
}

}  // namespace clkc::frontend
