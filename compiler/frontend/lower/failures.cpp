// Code that fails the work-item, and code that a device cannot run.
#include "frontend/lower/function_lowering.hpp"
#include "ir/walk.hpp"

namespace clkc::frontend {
namespace {

void find_strings(const clang::Stmt* node, std::vector<llvm::StringRef>& strings) {
  if (node == nullptr) return;
  const auto* text = dyn_cast<clang::StringLiteral>(node);
  if (text != nullptr && text->getCharByteWidth() == 1) strings.push_back(text->getString());
  for (const clang::Stmt* child : node->children()) find_strings(child, strings);
}

std::string describe_ending(const Context& context, const clang::Expr* ending) {
  if (const auto* thrown = dyn_cast<clang::CXXThrowExpr>(ending)) {
    return thrown->getSubExpr() != nullptr
               ? "the kernel threw " + context.describe(thrown->getSubExpr()->getType())
               : "the kernel threw";
  }
  const auto* call = cast<clang::CallExpr>(ending);
  const std::string name = plain_name(call->getDirectCallee());
  if (name.find("assert") != std::string::npos) return "assertion failed";
  if (name == "boost::throw_exception")
    return "the kernel threw " + context.describe(call->getArg(0)->getType());
  const llvm::StringRef thrower = "std::__throw_";
  if (name.starts_with(thrower)) {
    llvm::StringRef type = llvm::StringRef(name).drop_front(thrower.size());
    type.consume_back("_fmt");
    return "the kernel threw 'std::" + type.str() + "'";
  }
  return "the kernel called '" + name + "'";
}

bool reaches_refusal(const ir::Block& code) {
  std::vector<ir::Function*> callees;
  ir::for_each_node(code, [&](const ir::Expr* node) {
    if (node->callee != nullptr) callees.push_back(node->callee);
  });
  const auto refuses = [](const ir::Block& block) {
    return ir::any_statement(block, [](const ir::Stmt& each) {
      return each.refusal != nullptr || ir::any_node(each.target, [](const ir::Expr* node) {
               return node->op == ir::Op::host_pointer;
             });
    });
  };
  return refuses(code) ||
         llvm::any_of(ir::reachable_functions(callees),
                      [&](const ir::Function* each) { return refuses(each->body); });
}

}  // namespace

/// `cause` is the ending itself, or code that leads to it. The message takes a string from the
/// ending, or else the last of the cause's: helpers tend to take a place first, and then a reason.
void FunctionLowering::fail(Node ending, const clang::Stmt* cause) {
  std::vector<llvm::StringRef> strings;
  find_strings(ending, strings);
  if (strings.empty()) {
    find_strings(cause, strings);
    if (isa<clang::CallExpr>(cause)) std::ranges::reverse(strings);
  }
  if (const auto* called = dyn_cast<clang::CallExpr>(ending);
      called != nullptr && plain_name(called->getDirectCallee()) == "std::__glibcxx_assert_fail") {
    if (gives_part(declaration_)) return;  // `check_part` has asked the same, in a provable form
    std::ranges::reverse(strings);
  }
  std::string message = describe_ending(context_, ending);
  if (!strings.empty()) message += ": " + strings.front().rtrim('\n').str();
  const auto* call = dyn_cast<clang::CallExpr>(cause);
  const bool is_helper = call != nullptr && program_.endings.of_callee(call) != nullptr;
  block_->push_back({.kind = ir::Stmt::Kind::fail,
                     .location = locate(is_helper ? call : ending),
                     .text = context_.module.keep(message)});
}

/// Lowers code. If that is refused, it leaves no trace and gives the reason.
std::optional<ir::Diagnostic> FunctionLowering::attempt(const std::function<void()>& lower) {
  const std::array sizes = {block_->size(),         cleanups_.size(),        temporaries_.size(),
                            break_depths_.size(),   continue_depths_.size(), open_loops_.size(),
                            loops_at_switch_.size()};
  try {
    lower();
    return std::nullopt;
  } catch (const ir::UserError& error) {
    block_->resize(sizes[0]);
    cleanups_.resize(sizes[1]);
    temporaries_.resize(sizes[2]);
    break_depths_.resize(sizes[3]);
    continue_depths_.resize(sizes[4]);
    open_loops_.resize(sizes[5]);
    loops_at_switch_.resize(sizes[6]);
    return error.diagnostic;
  }
}

/// For code that leads to `ending` whatever happens. It runs if a device can run it, since it may
/// print or store. Otherwise the work-item fails at once.
void FunctionLowering::run_or_fail(Node ending, const clang::Stmt* cause,
                                   const std::function<void()>& lower) {
  const auto start = static_cast<std::ptrdiff_t>(block_->size());
  const std::optional<ir::Diagnostic> refusal = attempt([&] {
    lower();
    if (reaches_refusal({block_->begin() + start, block_->end()}))
      context_.unsupported(here_, "this error path");
  });
  if (refusal) fail(ending, cause);
}

}  // namespace clkc::frontend
