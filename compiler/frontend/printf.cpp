// printf. OpenCL's knows fewer length modifiers than C's, so the format is written anew.
#include "frontend/function_lowering.hpp"

namespace clkc::frontend {
namespace {

std::optional<std::string> literal_text(const clang::Expr* node, clang::ASTContext& ast) {
  std::optional<std::string> text = node->tryEvaluateString(ast);
  if (text) text->resize(std::min(text->size(), text->find('\0')));
  return text;
}

std::string escaped_for_format(llvm::StringRef text) {
  std::string escaped;
  for (const char c : text) escaped.append(c == '%' ? 2 : 1, c);
  return escaped;
}

}  // namespace

void FunctionLowering::print(const clang::CallExpr* node, bool is_puts) {
  const auto refuse = [&](const std::string& message, const std::string& advice) {
    context_.refuse(node->getExprLoc(), "printf", message, advice);
  };
  const auto text_value = [&](const std::string& text) {
    return context_.module.add(ir::Expr{
        .op = ir::Op::text, .type = build_.types.void_type(), .text = context_.module.keep(text)});
  };
  unsigned next = 0;
  const auto take = [&] {
    if (next == node->getNumArgs())
      refuse("this format needs more arguments", "give one for each conversion");
    return node->getArg(next++);
  };
  const auto take_text = [&] {
    const std::optional<std::string> text = literal_text(take(), context_.ast);
    if (!text)
      refuse("a kernel can print only strings known at compile time",
             "print each character with %c");
    return *text;
  };

  const std::string original = is_puts ? escaped_for_format(take_text()) + "\n" : take_text();
  std::string format;
  Sequence arguments(*this);
  for (llvm::StringRef rest = original; !rest.empty();) {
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
      Value amount = value(take());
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
      arguments.add(text_value(take_text()));
    } else if (is_integer || llvm::StringRef("fFeEgGaA").contains(conversion)) {
      Value given = value(take());
      const bool is_long = !length.empty() && length.front() != 'h';
      if (is_integer ? !given->type->is_integer() || (given->type->size == 8) != is_long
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
      arguments.add(given);
    } else if (conversion != '%') {
      refuse("a kernel cannot print with '%" + length.str() + conversion + "'",
             "use a conversion for a number, a character or a literal string");
    }
    format += conversion;
  }
  Values values = arguments.finish();
  while (next < node->getNumArgs()) discard(take());
  values.insert(values.begin(), text_value(format));
  const ir::Builtin* function = context_.module.add(ir::Builtin{.name = "printf", .pure = false});
  emit(ir::Stmt::Kind::evaluate,
       build_.builtin(function, build_.types.void_type(), values, locate(node)));
}

}  // namespace clkc::frontend
