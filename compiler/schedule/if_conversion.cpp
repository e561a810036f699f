#include "schedule/if_conversion.hpp"

#include "analysis/cost.hpp"
#include "ir/walk.hpp"
#include "schedule/speculation.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::size_t highest_unbranched_cost = 16;

class IfConverter {
 public:
  IfConverter(Writer& out, const ClosedForms& forms) : out_(out), forms_(forms) {}

  void write(const Block& block, Value is_active) {
    const bool is_always = is_active->is_literal();
    for (Stmt each : block) {
      if (each.is(Kind::if_) && can_convert(each)) {
        const Value holds = test(each.value, is_always);
        write(each.body, is_active && holds);
        write(each.other, is_active && !holds);
      } else if (is_always) {
        out_.add(std::move(each));
      } else if (each.is(Kind::assign) && each.target->type->is_number()) {
        const Value next = out_.let("next", speculate(out_, forms_, each.value));
        out_.set(each.target, is_active.choose(next, each.target));
      } else if (each.is(Kind::declare)) {
        each.variable->loop_scoped = false;
        if (each.value != nullptr) each.value = speculate(out_, forms_, each.value);
        out_.add(std::move(each));
      } else {
        out_.when(is_active, [&] { out_.add(std::move(each)); });
      }
    }
  }

 private:
  [[nodiscard]] bool can_convert(const Stmt& branch) const {
    return cost_of(branch.body) + cost_of(branch.other) <= highest_unbranched_cost &&
           !any_statement({branch}, [&](const Stmt& each) {
             return each.is_jump() || !can_speculate(forms_, each.value) ||
                    !is_harmless(each.target) ||
                    (each.target != nullptr && !root_of(each.target)->variable->is_automatic());
           });
  }

  /// An `&&` that loads on its right is a branch too.
  Value test(const Expr* value, bool is_always) {
    const bool is_lazy = any_node(value, std::mem_fn(&Expr::is_conditional));
    return out_.let("holds", is_always && !is_lazy ? value : speculate(out_, forms_, value));
  }

  Writer& out_;
  const ClosedForms& forms_;
};

}  // namespace

Block if_converted(Writer& out, const ClosedForms& forms, const Block& block) {
  return out.block([&] { IfConverter(out, forms).write(block, out.of(out.build.boolean(true))); });
}

}  // namespace clkc::schedule
