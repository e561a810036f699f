#include "analysis/usage.hpp"

#include <algorithm>

#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;

Usage::Usage(const Block& body) {
  for_each_statement(body, [&](const Stmt& statement) {
    for_each_access(statement, [&](const Expr* place, Access access) {
      const Variable* variable = root_of(place)->variable;
      if (variable == nullptr) return;
      Uses& uses = uses_[variable];
      if (access == Access::write) ++uses.writes;
      if (access == Access::address) ++uses.addresses;
      if (access != Access::read) return;
      ++uses.reads;
      if (!place->is_part() || !is_constant_path(place)) ++uses.whole_reads;
    });
  });
}

Uses Usage::of(const Variable* variable) const {
  const auto found = uses_.find(variable);
  return found != uses_.end() ? found->second : Uses{};
}

bool Usage::is_fixed(const Variable* variable) const {
  return !is_memory(variable) && of(variable).writes == 0;
}

bool Usage::is_memory(const Variable* variable) const {
  if (variable->is_automatic()) return of(variable).addresses > 0;
  return variable->storage == Variable::Storage::group || variable->may_change;
}

bool has_constant_parts(const Expr* place) {
  for (; place->is_part(); place = place->operand()) {
    if (place->op == Op::index && (!place->operand(1)->is_literal() ||
                                   place->operand(1)->bits >= place->operand()->type->count)) {
      return false;
    }
  }
  return true;
}

bool is_constant_path(const Expr* place) {
  return root_of(place)->op == Op::variable && has_constant_parts(place);
}

std::uint64_t offset_in_root(const Expr* place) {
  std::uint64_t offset = 0;
  for (; place->is_part(); place = place->operand()) {
    offset += place->op == Op::member ? place->field->offset
                                      : place->operand(1)->bits * place->type->size;
  }
  return offset;
}

bool contains_array(const Type* type) {
  return type->is_array() || std::ranges::any_of(type->fields, [](const Field& field) {
           return contains_array(field.type);
         });
}

}  // namespace clkc::analysis
