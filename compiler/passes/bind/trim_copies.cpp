#include "passes/bind/trim_copies.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

/// Numbers, or a struct of such whose members each have bytes of their own.
bool splits_into_numbers(const Type* type) {
  if (!type->is_record()) return type->is_number();
  return !type->is_union && std::ranges::all_of(type->fields, [](const Field& field) {
    return field.type->is_empty || (!field.overlaid && splits_into_numbers(field.type));
  });
}

bool may_be_shared(const Expr* place) {
  const Expr* root = root_of(place);
  return root->op == Op::deref ||
         (root->op == Op::variable && root->variable->storage == Variable::Storage::group);
}

class CopyTrimmer {
 public:
  explicit CopyTrimmer(Builder& build) : build_(build) {}

  void find_stores(const Function& function) {
    for_each_statement(function.body, [&](const Stmt& statement) {
      for_each_access(statement, [&](const Expr* place, Access access) {
        if (access != Access::read && may_be_shared(place)) stored_.insert(place->field);
      });
    });
    stored_.erase(nullptr);
  }

  void trim(Function& function) {
    if (stored_.empty()) return;
    for_each_statement(function.body, [&](Stmt& statement) {
      const Expr*& value = statement.value;
      if (value != nullptr && value->op == Op::call) {
        std::vector<const Expr*> arguments = value->operands;
        for (std::size_t i = 0; i < arguments.size(); ++i)
          arguments[i] = trimmed(arguments[i], *value->callee, value->callee->parameters[i]);
        if (arguments != value->operands)
          value = build_.call(value->callee, std::move(arguments), value->location);
      } else if (value != nullptr && statement.is(Stmt::Kind::declare)) {
        value = trimmed(value, function, statement.variable);
      }
    });
  }

 private:
  using Bytes = std::vector<bool>;

  /// The bytes of a variable that the function reads, or passes on to one that does.
  const Bytes& used_bytes(const Function& function, const Variable* variable) {
    if (const auto known = used_.find(variable); known != used_.end()) return known->second;
    Bytes used(variable->type->size);
    for_each_statement(function.body, [&](const Stmt& statement) {
      for_each_access(statement, [&](const Expr* place, Access access) {
        if (root_of(place)->variable != variable || access == Access::write) return;
        if (access == Access::address) return used.assign(used.size(), true);
        const Bytes part = used_by(statement, function, place);
        const std::uint64_t offset = offset_in_root(place);
        for (std::size_t i = 0; i < part.size(); ++i)
          used[offset + i] = used[offset + i] || part[i];
      });
    });
    return used_[variable] = std::move(used);
  }

  Bytes used_by(const Stmt& statement, const Function& function, const Expr* place) {
    const Expr* value = statement.value;
    if (value == place && statement.is(Stmt::Kind::declare) && splits_into_numbers(place->type) &&
        statement.variable->type == place->type) {
      return used_bytes(function, statement.variable);
    }
    int mentions = 0;  // expressions are shared
    for (const Expr* part : {value, statement.target})
      for_each_node(part, [&](const Expr* node) { mentions += node == place ? 1 : 0; });
    if (mentions == 1 && value != nullptr && value->op == Op::call &&
        std::ranges::count(value->operands, place) == 1) {
      const auto position = std::ranges::find(value->operands, place) - value->operands.begin();
      return used_bytes(*value->callee, value->callee->parameters[position]);
    }
    Bytes all(place->type->size, true);
    return all;
  }

  const Expr* trimmed(const Expr* source, const Function& user, const Variable* copy) {
    if (!source->type->is_record() || source->type != copy->type || !is_place(source) ||
        !may_be_shared(source) || !splits_into_numbers(source->type)) {
      return source;
    }
    const Bytes& used = used_bytes(user, copy);
    bool skips_store = false;
    const Expr* parts = used_parts(source, used.begin(), false, skips_store);
    // A copy that is never used may be there for its bounds check.
    return skips_store && std::ranges::count(used, true) > 0 ? parts : source;
  }

  const Expr* used_parts(const Expr* place, Bytes::const_iterator used, bool is_stored,
                         bool& skips_store) {
    const Type* type = place->type;
    if (type->is_empty) return build_.zero(type);
    if (!type->is_record()) {
      skips_store |= is_stored && !*used;
      return *used ? place : build_.zero(type);
    }
    std::vector<const Expr*> parts;
    parts.reserve(type->fields.size());
    for (const Field& field : type->fields) {
      parts.push_back(used_parts(build_.member(place, &field),
                                 used + static_cast<std::ptrdiff_t>(field.offset),
                                 is_stored || stored_.contains(&field), skips_store));
    }
    return build_.aggregate(type, std::move(parts));
  }

  Builder& build_;
  std::unordered_set<const Field*> stored_;
  std::unordered_map<const Variable*, Bytes> used_;
};

}  // namespace

void trim_copies(Builder& build, const Kernel& kernel) {
  const std::vector<Function*> functions = reachable_functions({kernel.item});
  CopyTrimmer trimmer(build);
  for (const Function* function : functions) trimmer.find_stores(*function);
  for (Function* function : functions) trimmer.trim(*function);
}

}  // namespace clkc::passes
