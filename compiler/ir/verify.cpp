#include "ir/verify.hpp"

#include <unordered_set>

#include "ir/dump.hpp"
#include "ir/walk.hpp"

namespace clkc::ir {
namespace {

class Verifier {
 public:
  Verifier(const Function& function, std::string_view stage) : function_(function), stage_(stage) {}

  void run() {
    in_scope_.insert(function_.parameters.begin(), function_.parameters.end());
    check(function_.body);
  }

 private:
  void require(bool holds, const char* rule, const Expr* node) const {
    if (holds) return;
    throw InternalError("after " + std::string(stage_) + ", " + rule + ": " + dump(node) + " in\n" +
                        dump(function_));
  }

  void check_node(const Expr* node) const {
    const auto type = [&](std::size_t i) { return node->operand(i)->type; };
    if (node->is_binary()) {
      const bool shifts = node->op == Op::shift_left || node->op == Op::shift_right;
      require(shifts || type(0) == type(1), "operands differ in type", node);
    } else if (node->op == Op::variable) {
      require(!node->variable->is_automatic() || in_scope_.contains(node->variable),
              "a variable is out of scope", node);
    } else if (node->op == Op::member) {
      require(field_position(type(0), node->field) < type(0)->fields.size(), "no such field", node);
    } else if (node->op == Op::index) {
      require(type(0)->is_array() && type(1)->is_integer(), "not an array and an integer", node);
    } else if (node->op == Op::deref || node->op == Op::pointer_add) {
      require(type(0)->is_pointer(), "not a pointer", node);
    } else if (node->op == Op::address) {
      require(is_place(node->operand()), "the address of a value is taken", node);
    } else if (node->op == Op::select) {
      require(type(0)->is_bool() && type(1) == type(2), "arms differ in type", node);
    } else if (node->op == Op::call) {
      const auto& parameters = node->callee->parameters;
      require(parameters.size() == node->operands.size(), "wrong number of arguments", node);
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        require(parameters[i]->type == type(i), "an argument has the wrong type", node);
      }
    }
  }

  void check_statement(const Stmt& statement) {
    const Expr* value = statement.value;
    if (statement.variable != nullptr) in_scope_.insert(statement.variable);
    for_each_node(statement.target, [&](const Expr* node) { check_node(node); });
    for_each_node(value, [&](const Expr* node) { check_node(node); });
    if (value == nullptr) return;
    switch (statement.kind) {
      case Stmt::Kind::declare:
        return require(statement.variable->type == value->type, "wrong initial type", value);
      case Stmt::Kind::assign:
        require(is_place(statement.target), "a store is not to a place", statement.target);
        return require(statement.target->type == value->type, "wrong stored type", value);
      case Stmt::Kind::return_:
        return require(function_.result == value->type, "wrong returned type", value);
      case Stmt::Kind::if_:
      case Stmt::Kind::loop_condition:
        return require(value->type->is_bool(), "a condition is not bool", value);
      default:
        return;
    }
  }

  void leave(const Block& block) {
    for (const Stmt& statement : block) in_scope_.erase(statement.variable);
  }

  /// What a loop's head declares stays in scope for the rest of the loop.
  void check(const Block& block) {
    for (const Stmt& statement : block) {
      check_statement(statement);
      check(statement.head);
      for (const Block* nested : {&statement.body, &statement.other}) {
        check(*nested);
        leave(*nested);
      }
      leave(statement.head);
    }
  }

  const Function& function_;
  std::string_view stage_;
  std::unordered_set<const Variable*> in_scope_;
};

}  // namespace

void verify(const Module& module, std::string_view stage) {
  for (const Function* function : module.functions()) Verifier(*function, stage).run();
}

}  // namespace clkc::ir
