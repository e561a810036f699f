#include "opencl/legalize/fingerprint.hpp"

#include <unordered_map>

#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

class Fingerprint {
 public:
  Fingerprint(const Function& function, const Function* any_callee) : any_callee_(any_callee) {
    add_text(function.name);
    add(function.owner, function.result, function.parameters.size());
    for (const Variable* parameter : function.parameters) add_variable(parameter);
    for_each_statement(function.body, [&](const Stmt& statement) {
      add(statement.kind, statement.head.size(), statement.body.size(), statement.other.size(),
          statement.target != nullptr, statement.value != nullptr, statement.loop_kind,
          statement.carries_floats);
      add_text(statement.text);
      add_variable(statement.variable);
      for (const Expr* expression : {statement.target, statement.value})
        for_each_node(expression, [&](const Expr* node) { add_node(node); });
    });
  }

  std::string bytes;

 private:
  template <class... Values>
  void add(Values... values) {
    (add_word(values), ...);
  }

  template <class Value>
  void add_word(Value value) {
    std::uint64_t word = 0;
    if constexpr (std::is_pointer_v<Value>) {
      word = reinterpret_cast<std::uintptr_t>(value);
    } else {
      word = static_cast<std::uint64_t>(value);
    }
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  }

  void add_text(std::string_view text) {
    add(text.size());
    bytes += text;
  }

  void add_variable(const Variable* variable) {
    if (variable == nullptr || !variable->is_automatic()) return add(false, variable);
    add(true, numbers_.try_emplace(variable, numbers_.size()).first->second, variable->type,
        variable->align);
  }

  void add_node(const Expr* node) {
    add(node->op, node->type, node->operands.size(), node->bits, node->field,
        node->callee != any_callee_ ? node->callee : nullptr);
    add_text(node->builtin != nullptr ? node->builtin->name : node->text);
    add_variable(node->variable);
  }

  const Function* any_callee_;
  std::unordered_map<const Variable*, std::size_t> numbers_;
};

}  // namespace

std::string fingerprint(const Function& function, const Function* any_callee) {
  return Fingerprint(function, any_callee).bytes;
}

}  // namespace clkc::opencl
