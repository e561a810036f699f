#include "passes/checks/find_outputs.hpp"

#include <algorithm>
#include <bitset>
#include <unordered_map>

#include "analysis/linear_index.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::size_t largest_element = 128;
using Bytes = std::bitset<largest_element>;

Bytes bytes_from(std::uint64_t offset, std::uint64_t size) {
  return ~Bytes() >> (largest_element - size) << offset;
}

/// What a store of this type is sure to set. Drivers may skip padding, and all of a union but one
/// member.
Bytes set_by_store(const Type* type, std::uint64_t offset) {
  if (!type->is_aggregate()) return bytes_from(offset, type->size);
  Bytes set;
  for (std::uint64_t i = 0; type->is_array() && i < type->count; ++i)
    set |= set_by_store(type->element, offset + i * type->element->size);
  for (const Field& field : type->fields) {
    const Bytes own = field.overlaid ? Bytes() : set_by_store(field.type, offset + field.offset);
    set = type->is_union && &field != &type->fields.front() ? set & own : set | own;
  }
  return set;
}

using Counts = std::unordered_map<const void*, int>;

/// Follows what one item stores to one range.
class Stores {
 public:
  /// `mentions` counts those of each variable and each function, in all of the kernel.
  Stores(const Variable* range, LinearIndexes& indexes, const Counts& mentions)
      : range_(range), indexes_(indexes), mentions_(mentions) {}

  /// Where the item's element is, if it sets all of it on every path, and the kernel does nothing
  /// else with the range.
  std::optional<LinearIndex> whole_element(const Function& item) {
    const Bytes whole = bytes_from(0, range_->type->element->size);
    const bool is_whole = (run(item, {}) & whole) == whole;
    return is_whole && index_ && count_ == mentions_.at(range_) ? index_ : std::nullopt;
  }

 private:
  Bytes store(const Expr* place) {
    const Expr* root = root_of(place);
    const Expr* pointer = root->op == Op::deref ? root->operand() : nullptr;
    if (pointer == nullptr || pointer->op != Op::pointer_add || !has_constant_parts(place))
      return {};
    const std::optional<LinearIndex> index = indexes_.element_of(pointer, range_);
    if (!index || index != index_.value_or(*index)) return {};
    index_ = index;
    ++count_;
    return set_by_store(place->type, offset_in_root(place));
  }

  Bytes run(const Function& function, Bytes set) {
    Bytes at_returns = ~Bytes();
    set = run(function.body, set, at_returns);
    return set & at_returns;
  }

  /// Gives the bytes that are set at the end of the block: all, if it is never reached.
  Bytes run(const Block& block, Bytes set, Bytes& at_returns) {
    for (const Stmt& statement : block) {
      if (is_worth_entering(statement.value)) {
        indexes_.enter(statement.value);
        set = run(*statement.value->callee, set);
      }
      if (statement.is(Kind::assign)) {
        set |= store(statement.target);
      } else if (statement.is(Kind::if_)) {
        set = run(statement.body, set, at_returns) & run(statement.other, set, at_returns);
      } else if (statement.is(Kind::return_) || statement.is(Kind::fail)) {
        if (statement.is(Kind::return_)) at_returns &= set;
        set.set();
      } else {
        // A loop or a switch may skip any of its stores.
        for (const Block* part : {&statement.head, &statement.body, &statement.other}) {
          for_each_statement(*part, [&](const Stmt& nested) {
            if (nested.is(Kind::assign)) store(nested.target);
            if (nested.is(Kind::return_)) at_returns &= set;
          });
        }
      }
    }
    return set;
  }

  [[nodiscard]] bool is_worth_entering(const Expr* value) const {
    return value != nullptr && value->op == Op::call && value->callee->effects.writes_memory &&
           mentions_.at(value->callee) == 1 && !has_statement(value->callee->body, Kind::label);
  }

  const Variable* range_;
  LinearIndexes& indexes_;
  const Counts& mentions_;
  std::optional<LinearIndex> index_;
  int count_ = 0;
};

bool may_be_output(const Argument& argument) {
  if (argument.kind != Argument::Kind::range || !argument.written || argument.read) return false;
  const Type* element = argument.variable->type->element;
  return !element->is_array() && element->size <= largest_element;
}

}  // namespace

void find_outputs(Kernel& kernel) {
  if (kernel.grouped || std::ranges::none_of(kernel.arguments, may_be_output) ||
      has_statement(kernel.item->body, Kind::label)) {
    return;
  }
  Counts mentions;
  for (const Function* function : reachable_functions({kernel.entry})) {
    for_each_node(function->body, [&](const Expr* node) {
      if (node->variable != nullptr) ++mentions[node->variable];
      if (node->callee != nullptr) ++mentions[node->callee];
    });
  }

  SymbolicBounds bounds;
  LinearIndexes indexes(kernel, bounds);
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    if (!may_be_output(kernel.arguments[i])) continue;
    const Variable* range = kernel.arguments[i].variable;
    if (const auto index = Stores(range, indexes, mentions).whole_element(*kernel.item))
      kernel.outputs.push_back({i, *index});
  }
  std::vector<std::size_t*> needed;
  for (Output& output : kernel.outputs) {
    for (std::size_t& node : output.index) needed.push_back(&node);
  }
  kernel.output_numbers = bounds.extract(needed);
}

}  // namespace clkc::passes
