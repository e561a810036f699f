#include "opencl/print/statements.hpp"

#include <algorithm>

#include "ir/builder.hpp"
#include "ir/walk.hpp"
#include "opencl/print/packed_results.hpp"
#include "opencl/print/text.hpp"

namespace clkc::opencl {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// Clang, which most drivers are built on, stops at 256 brackets of any kind.
constexpr std::size_t deepest_block = 150;

bool is_expression(const Stmt& statement) {
  return statement.is(Kind::assign) || statement.is(Kind::evaluate);
}

const char* hint_for(LoopKind kind) {
  switch (kind) {
    case LoopKind::vector:
      return "CLK_WIDE_VECTORS";
    case LoopKind::unrolled:
      return "#pragma unroll";
    case LoopKind::unrolled_if_fixed:
      return "CLK_UNROLL_IF_FIXED";
    case LoopKind::window:
      return "CLK_UNROLL_WINDOW";
    case LoopKind::long_sum:
      return "CLK_UNROLL_SUM";
    case LoopKind::checked_chunk:
      return "CLK_UNROLL_IF_CHECKED";
    default:
      return nullptr;
  }
}

}  // namespace

StatementPrinter::StatementPrinter(Declarations& declarations, const Function& function)
    : expressions(declarations), declarations_(declarations), function_(function) {
  scopes_.push_back(declarations.scope_of(function));
  note_addresses(function);
}

void StatementPrinter::note_addresses(const Function& function) {
  for_each_node(function.body, [&](const Expr* node) {
    if (node->op == Op::address) addressed_.insert(node->operand()->variable);
  });
}

std::string StatementPrinter::alternative(const Function& code) {
  note_addresses(code);
  const auto outer_names = expressions.names;
  scopes_.emplace_back(&scope());
  std::string text = body(code.body);
  scopes_.pop_back();
  expressions.names = outer_names;
  return text;
}

std::string StatementPrinter::declaration(const Variable* variable, const std::string& qualifier) {
  const std::string& name = expressions.names[variable] = scope().take(variable->name);
  const std::string text =
      declarations_.spell(variable->type, qualifier + name,
                          {.in_memory = addressed_.contains(variable) || !variable->is_automatic(),
                           .points_to_const = declarations_.pointers.points_to_const(variable)});
  return variable->align > variable->type->align
             ? text + " __attribute__((aligned(" + std::to_string(variable->align) + ")))"
             : text;
}

std::string StatementPrinter::definition() {
  std::vector<std::string> parameters;
  parameters.reserve(function_.parameters.size());
  for (const Variable* parameter : function_.parameters)
    parameters.push_back(declaration(parameter));
  const std::string signature =
      declarations_.spell(function_.result,
                          declarations_.name_of(&function_) + "(" +
                              (parameters.empty() ? "void" : joined(parameters)) + ")",
                          {.in_memory = false});
  // PoCL may move a kernel's local variable into a static function that is given it, and then
  // crash.
  const bool uses_local_memory =
      any_node(function_.body, [](const Expr* node) { return node->type->space == Space::local; });
  // LLVM would otherwise copy the one call that `chain_recursion` leaves in each depth.
  constexpr const char* recursive = "static __attribute__((noinline, noduplicate)) ";
  std::string linkage = uses_local_memory ? "" : function_.is_recursive ? recursive : "static ";
  if (linkage == "static " && gains_by_unpacking(function_))
    linkage += declarations_.prelude_name("CLK_UNPACKED") + " ";
  return wrapped(linkage + signature + " {", 0) + body(function_.body) + "}\n";
}

std::string StatementPrinter::body(std::span<const Stmt> statements) {
  block(statements);
  return std::exchange(out_, {});
}

void StatementPrinter::line(const std::string& text) { out_ += wrapped(text, 2 * depth_); }

void StatementPrinter::mark_line(Location location) {
  if (!declarations_.options.line_directives || location.token == 0) return;
  const SourceLine where = declarations_.options.locate(location);
  out_ += "#line " + std::to_string(where.line) + " " + opencl::quoted(where.file) + "\n";
}

void StatementPrinter::braced(const std::string& opening, const std::function<void()>& contents,
                              const std::string& closing) {
  line(opening + " {");
  if (++depth_ > deepest_block) {
    throw UserError({"limit", "blocks nest more than 150 deep",
                     "move the inner ones into a function", function_.location});
  }
  scopes_.emplace_back(&scope());
  contents();
  scopes_.pop_back();
  --depth_;
  if (!closing.empty()) line(closing);
}

const std::string& StatementPrinter::label(std::string_view name) {
  const auto [entry, is_new] = labels_.try_emplace(name);
  if (is_new) entry->second = label_scope_.take(name);
  return entry->second;
}

/// A statement with no block, without its semicolon.
std::string StatementPrinter::simple(const Stmt& statement) {
  const Expr* value = statement.value;
  switch (statement.kind) {
    case Kind::declare: {
      const std::string declared = (statement.variable->space == Space::local ? "local " : "") +
                                   declaration(statement.variable);
      return value != nullptr
                 ? declared + " = " + expressions.initializer(statement.variable->type, value)
                 : declared;
    }
    case Kind::assign:
      return expressions.assignment(statement.target, value);
    case Kind::evaluate:
      return expressions.value(value);
    case Kind::loop_condition:
      return "if (" +
             expressions.value(Builder(declarations_.module).unary(Op::logical_not, value)) +
             ") break";
    case Kind::break_:
      return "break";
    case Kind::continue_:
      return continue_labels_.back().empty() ? "continue" : "goto " + continue_labels_.back();
    case Kind::return_:
      return value != nullptr ? "return " + expressions.converted(value) : "return";
    case Kind::goto_:
      return "goto " + label(statement.text);
    default:
      throw InternalError("a pass left behind a statement that has no OpenCL C");
  }
}

void StatementPrinter::branch(const Stmt& statement, const std::string& lead) {
  const std::string opening = lead + "if (" + expressions.value(statement.value) + ")";
  const bool has_else = !statement.other.empty();
  if (lead.empty() && !has_else && statement.body.size() == 1 &&
      (statement.body.front().is_jump() ||
       (is_expression(statement.body.front()) && !declarations_.options.line_directives))) {
    const std::string single = simple(statement.body.front()) + ";";
    if (2 * depth_ + opening.size() + single.size() < 100) return line(opening + " " + single);
  }
  braced(opening, [&] { block(statement.body); }, has_else ? "" : "}");
  if (statement.other.size() == 1 && statement.other.front().is(Kind::if_))
    return branch(statement.other.front(), "} else ");
  if (has_else) braced("} else", [&] { block(statement.other); });
}

/// `start` is the declaration that belongs in a `for`, if any.
void StatementPrinter::loop(const Stmt& statement, const Stmt* start) {
  if (!statement.text.empty()) line("#pragma " + std::string(statement.text));
  if (const char* hint = hint_for(statement.loop_kind)) line(declarations_.prelude_name(hint));
  if (statement.carries_floats) line(declarations_.prelude_name("CLK_KEEP_ORDER"));
  scopes_.emplace_back(&scope());
  const std::string first = start != nullptr ? simple(*start) : "";
  const Expr* test = sole_condition(statement.head);
  const Expr* last_test =
      start == nullptr && statement.head.empty() ? sole_condition(statement.other) : nullptr;
  const bool step_fits =
      std::ranges::all_of(statement.other, is_expression) &&
      std::ranges::none_of(statement.head, [&](const Stmt& each) {
        return each.variable != nullptr && mentions(statement.other, each.variable);
      });
  const bool step_follows = !step_fits && last_test == nullptr;
  continue_labels_.push_back(
      step_follows && is_left_by(statement.body, Kind::continue_) ? label_scope_.take("next") : "");
  const auto contents = [&] {
    if (test == nullptr) block(statement.head);
    block(statement.body);
    if (!continue_labels_.back().empty()) line(continue_labels_.back() + ":;");
    if (step_follows) block(statement.other);
  };

  if (last_test != nullptr) {
    braced("do", contents, "} while (" + expressions.value(last_test) + ");");
  } else {
    const std::string condition = test != nullptr ? expressions.value(test) : "";
    std::vector<std::string> steps;
    if (step_fits)
      std::ranges::transform(statement.other, std::back_inserter(steps),
                             [&](const Stmt& each) { return simple(each); });
    braced(first.empty() && steps.empty()
               ? "while (" + (test != nullptr ? condition : "true") + ")"
               : "for (" + first + ";" + (test != nullptr ? " " : "") + condition + ";" +
                     (steps.empty() ? "" : " ") + joined(steps) + ")",
           contents);
  }
  continue_labels_.pop_back();
  scopes_.pop_back();
}

void StatementPrinter::block(std::span<const Stmt> statements) {
  for (auto statement = statements.begin(); statement != statements.end(); ++statement) {
    const auto next = statement + 1;
    mark_line(statement->location);
    if (statement->is(Kind::declare) && statement->variable->loop_scoped &&
        next != statements.end() && next->is(Kind::loop) &&
        std::none_of(next + 1, std::min(next + 8, statements.end()), [&](const Stmt& later) {
          return mentions(later.value, statement->variable);
        })) {
      loop(*next, &*statement);
      ++statement;
    } else if (statement->is(Kind::loop)) {
      loop(*statement, nullptr);
    } else if (statement->is(Kind::if_)) {
      branch(*statement, "");
    } else if (statement->is(Kind::switch_)) {
      braced("switch (" + expressions.value(statement->value) + ")", [&] {
        ++depth_;
        block(statement->body);
        --depth_;
      });
    } else if (statement->is(Kind::case_) || statement->is(Kind::label)) {
      // In C a label must be followed by a statement, and a declaration is none.
      const bool is_bare = next == statements.end() || next->is(Kind::declare);
      const Expr* value = statement->value;
      const std::string name = statement->is(Kind::label) ? label(statement->text)
                               : value == nullptr
                                   ? "default"
                                   : "case " + (fits_int(value) ? expressions.converted(value)
                                                                : integer_text(value, false));
      out_ += wrapped(name + (is_bare ? ":;" : ":"), 2 * depth_ - 2);
    } else {
      line(simple(*statement) + ";");
    }
  }
}

}  // namespace clkc::opencl
