#include "driver/remarks.hpp"

#include <unordered_set>

#include "ir/walk.hpp"

namespace clkc::driver {

using namespace ir;

namespace {

/// The variables and functions whose values may come from memory.
class Loaded {
 public:
  explicit Loaded(const std::vector<Function*>& functions) {
    for (std::size_t known = -1; known != holders_.size();) {
      known = holders_.size();
      for (const Function* function : functions) follow(*function);
    }
  }

  [[nodiscard]] bool is_in(const Expr* value) const {
    return any_node(value, [&](const Expr* node) {
      return node->op == Op::deref || holders_.contains(node->variable) ||
             holders_.contains(node->callee);
    });
  }

 private:
  void note(const void* holder, const Expr* value) {
    if (holder != nullptr && is_in(value)) holders_.insert(holder);
  }

  void follow(const Function& function) {
    for_each_statement(function.body, [&](const Stmt& each) {
      note(each.is(Stmt::Kind::return_) ? static_cast<const void*>(&function) : stored_by(each),
           each.value);
    });
    for_each_node(function.body, [&](const Expr* node) {
      for (std::size_t i = 0; node->op == Op::call && i < node->operands.size(); ++i)
        note(node->callee->parameters[i], node->operand(i));
    });
  }

  std::unordered_set<const void*> holders_;
};

const char* why_unproved(const Expr* check, const Loaded& loaded) {
  const bool has_origin = check->operands.size() > 2;
  if (loaded.is_in(check->operand()) || (has_origin && loaded.is_in(check->operand(2))))
    return "its index comes from memory";
  if (loaded.is_in(check->operand(1))) return "its range's size comes from memory";
  return "no limit on its index follows from the launch's sizes and captured numbers";
}

}  // namespace

void remark_on_checks(const Kernel& kernel, Remarks& remarks) {
  const std::vector<Function*> functions = reachable_functions({kernel.item});
  const Loaded loaded(functions);
  bool has_proved = false;
  bool has_unproved = false;
  for (const Function* function : functions) {
    for_each_node(function->body, [&](const Expr* node) {
      if (node->op != Op::bounded) return;
      (node->proved_at_launch ? has_proved : has_unproved) = true;
      if (node->proved_at_launch) return;
      remarks.add(
          kernel, "checks", node->location,
          std::string(node->location.in_library ? "an access in a library" : "this access") +
              " is checked as the kernel runs: " + why_unproved(node, loaded));
    });
  }
  if (!kernel.contents_proof.checks.empty()) {
    remarks.add(kernel, "checks", kernel.location,
                "a GPU drops those checks while the ranges that hold the indexes stay unchanged");
  }
  if (!has_proved) return;
  remarks.add(kernel, "checks", kernel.location,
              std::string("a launch proves ") + (has_unproved ? "the other" : "all") +
                  " indexes in range from its sizes, and then runs without their checks");
}

void remark_on_launch(const Kernel& kernel, Remarks& remarks) {
  const auto say = [&](std::string text) {
    remarks.add(kernel, "schedule", kernel.location, std::move(text));
  };
  if (kernel.grouped) say("runs in the work-groups that its launch names");
  if (kernel.crosses_rows) say("runs in narrow tiles, since it goes across the rows of its data");
  for (const ir::Output& output : kernel.outputs) {
    say("each item sets one element of '" + kernel.arguments[output.argument].variable->name +
        "', so a launch that covers it does not upload it");
  }
}

}  // namespace clkc::driver
