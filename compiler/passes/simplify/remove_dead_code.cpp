#include "passes/simplify/remove_dead_code.hpp"

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

bool remove_dead_code(Function& function) {
  const Usage usage(function.body);
  const auto stores_in_vain = [&](const Stmt& statement) {
    if (!statement.is(Kind::declare) && !statement.is(Kind::assign)) return false;
    const Variable* variable =
        statement.is(Kind::declare) ? statement.variable : root_of(statement.target)->variable;
    return variable != nullptr && variable->is_automatic() &&
           usage.of(variable).reads + usage.of(variable).addresses == 0;
  };
  bool changed = false;
  for_each_block(function.body, [&](Block& block) {
    for (Stmt& statement : block) {
      if (!stores_in_vain(statement)) continue;
      statement = {
          .kind = Kind::evaluate, .location = statement.location, .value = statement.value};
      changed = true;
    }
    changed |= std::erase_if(block, [](const Stmt& statement) {
                 return statement.is(Kind::evaluate) &&
                        (statement.value == nullptr || (!has_side_effects(statement.value) &&
                                                        statement.value->op != Op::bounded));
               }) > 0;
  });
  return changed;
}

}  // namespace clkc::passes
