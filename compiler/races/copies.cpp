// The executor's copies of shared memory.
//
// A copy reads only what is used of it. That matters most for a `const&` parameter, which an
// earlier pass has made a copy of the whole object although the source reads a member or two.
#include <algorithm>

#include "ir/walk.hpp"
#include "races/executor.hpp"

namespace clkc::races {

Executor::Copy Executor::evaluate_copy(const ir::Expr* node) {
  if (!ir::is_place(node) || node->type->is_pointer()) return {evaluate(node)};
  const Value place = locate(node);
  const std::size_t before = trace_.accesses.size();
  Copy copy{read(node, place)};
  if (trace_.accesses.size() != before) {
    copy.source = std::move(trace_.accesses.back());
    trace_.accesses.pop_back();
  }
  return copy;
}

void Executor::declare(const ir::Stmt& statement) {
  const ir::Variable* variable = statement.variable;
  sources_.erase(variable);
  if (statement.value == nullptr) return;
  const bool may_skip = variable->temporary || variable->type->is_aggregate();
  const Copy copy = may_skip ? evaluate_copy(statement.value) : Copy{evaluate(statement.value)};
  store({number(0), variable}, statement.value->type, copy.value);
  if (copy.source) sources_.emplace(variable, Source{*copy.source, variable->temporary});
}

/// Records the read that `place`, a part of a copy, stands for.
void Executor::read_source(const Value& place, const ir::Type* type) {
  const auto found = sources_.find(place.object);
  if (found == sources_.end() || !is_recording(type)) return;
  Access& access = trace_.accesses.emplace_back(found->second.read);
  if (found->second.is_argument) access.reach = state_.reach;
  if (!place.term || !access.place.term) return;
  access.place.term = access.place.term + place.term;
  access.type = type;
  // The index may come from a loop that began after the copy.
  if (!place.term.is_constant()) access.reach = state_.reach;
}

/// Records the first byte and the last. The function's own loops depend on how unrelated pointers
/// compare, so they show nothing.
void Executor::copy_bytes(const ir::Expr* call, const std::vector<Copy>& arguments) {
  const Term size = arguments[2].value.term;
  if (!size) return;
  const Reach reach = state_.reach;
  state_.reach.condition = both(reach.condition, is_natural(size + -1));
  const ir::Type* byte = call->operand(0)->type->element;
  for (const Term offset : {number(0), size + -1}) {
    const Value value = load(moved(arguments[1].value, {offset}, 1), byte);
    if (Access* write = record(Access::Kind::write, moved(arguments[0].value, {offset}, 1), byte))
      write->stored = value.as_unknown().inputs;
  }
  state_.reach = reach;
}

/// Puts each read of a source where the copy was made, once.
void Executor::order_accesses() {
  std::ranges::stable_sort(trace_.accesses, {}, &Access::serial);
  std::vector<Access> distinct;
  for (Access& access : trace_.accesses) {
    const auto same_copy = std::ranges::equal_range(distinct, access.serial, {}, &Access::serial);
    const bool is_known = std::ranges::any_of(same_copy, [&](const Access& each) {
      return each.place.term == access.place.term && each.type == access.type &&
             each.reach.condition == access.reach.condition &&
             each.reach.guard == access.reach.guard;
    });
    if (!is_known) distinct.push_back(std::move(access));
  }
  trace_.accesses = std::move(distinct);
}

}  // namespace clkc::races
