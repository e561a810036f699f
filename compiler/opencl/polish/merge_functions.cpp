#include "opencl/polish/merge_functions.hpp"

#include <unordered_map>
#include <unordered_set>

#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

/// All of a function that makes a difference to a device, and its name.
class Fingerprint {
 public:
  explicit Fingerprint(const Function& function) {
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
    add(node->op, node->type, node->operands.size(), node->bits, node->field, node->callee);
    add_text(node->builtin != nullptr ? node->builtin->name : node->text);
    add_variable(node->variable);
  }

  std::unordered_map<const Variable*, std::size_t> numbers_;
};

}  // namespace

void merge_functions(Builder& build) {
  std::unordered_set<const Function*> kernels;
  for (const Kernel& kernel : build.module.kernels) {
    kernels.insert(kernel.item);
    for (const Function* top : kernel.top_functions()) kernels.insert(top);
  }
  std::unordered_map<std::string, Function*> known;
  std::unordered_map<const Function*, Function*> replacements;
  for (Function* function : build.module.functions()) {
    build.rewrite(function->body, [&](const Expr* node, bool) {
      const auto found = replacements.find(node->callee);
      return found != replacements.end() ? build.call(found->second, node->operands, node->location)
                                         : node;
    });
    if (kernels.contains(function)) continue;
    const auto [first, is_new] = known.try_emplace(Fingerprint(*function).bytes, function);
    if (!is_new) replacements[function] = first->second;
  }
}

}  // namespace clkc::opencl
