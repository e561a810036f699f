#include "passes/find_outputs.hpp"

#include <algorithm>
#include <bitset>
#include <unordered_map>

#include "ir/walk.hpp"
#include "passes/linear_index.hpp"
#include "passes/usage.hpp"

namespace clkc::passes {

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

/// Follows what one item stores to one range.
class Stores {
 public:
  Stores(const Variable* range, LinearIndexes& indexes) : range_(range), indexes_(indexes) {}

  /// Where the item's element is, if it sets all of it on every path, and the kernel's `mentions`
  /// of the range are no more than those stores.
  std::optional<LinearIndex> whole_element(const Block& item, int mentions) {
    finish(run(item, {}));
    return is_always_whole_ && count_ == mentions ? index_ : std::nullopt;
  }

 private:
  void finish(Bytes set) {
    const Bytes whole = bytes_from(0, range_->type->element->size);
    is_always_whole_ &= (set & whole) == whole;
  }

  Bytes store(const Expr* place) {
    const Expr* root = root_of(place);
    const Expr* pointer = root->op == Op::deref ? root->operand() : nullptr;
    if (pointer == nullptr || pointer->op != Op::pointer_add ||
        pointer->operand(0)->variable != range_ || !has_constant_parts(place)) {
      return {};
    }
    const std::optional<LinearIndex> index = indexes_.of(pointer->operand(1));
    if (!index || index != index_.value_or(*index)) return {};
    index_ = index;
    ++count_;
    return set_by_store(place->type, offset_in_root(place));
  }

  /// Gives the bytes that are set at the end of the block: all, if it is never reached.
  Bytes run(const Block& block, Bytes set) {
    for (const Stmt& statement : block) {
      if (statement.is(Kind::assign)) {
        set |= store(statement.target);
      } else if (statement.is(Kind::if_)) {
        set = run(statement.body, set) & run(statement.other, set);
      } else if (statement.is(Kind::return_) || statement.is(Kind::fail)) {
        if (statement.is(Kind::return_)) finish(set);
        set.set();
      } else {
        // A loop or a switch may skip any of its stores.
        for (const Block* part : {&statement.head, &statement.body, &statement.other}) {
          for_each_statement(*part, [&](const Stmt& nested) {
            if (nested.is(Kind::assign)) store(nested.target);
            if (nested.is(Kind::return_)) finish(set);
          });
        }
      }
    }
    return set;
  }

  const Variable* range_;
  LinearIndexes& indexes_;
  std::optional<LinearIndex> index_;
  int count_ = 0;
  bool is_always_whole_ = true;
};

bool is_candidate(const Argument& argument) {
  if (argument.kind != Argument::Kind::range || !argument.written || argument.read) return false;
  const Type* element = argument.variable->type->element;
  return !element->is_array() && element->size <= largest_element;
}

}  // namespace

void find_outputs(Kernel& kernel) {
  const Block& item = kernel.item->body;
  if (kernel.grouped || std::ranges::none_of(kernel.arguments, is_candidate) ||
      any_statement(item, [](const Stmt& each) { return each.is(Kind::label); })) {
    return;
  }
  std::unordered_map<const Variable*, int> mentions;
  for (const Function* function : reachable_functions({kernel.entry}))
    for_each_node(function->body, [&](const Expr* node) { ++mentions[node->variable]; });

  SymbolicBounds bounds;
  LinearIndexes indexes(kernel, bounds);
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    if (!is_candidate(kernel.arguments[i])) continue;
    const Variable* range = kernel.arguments[i].variable;
    if (const auto index = Stores(range, indexes).whole_element(item, mentions[range]))
      kernel.outputs.push_back({i, *index});
  }
  std::vector<std::size_t*> needed;
  for (Output& output : kernel.outputs) {
    for (std::size_t& node : output.index) needed.push_back(&node);
  }
  kernel.output_numbers = bounds.extract(needed);
}

}  // namespace clkc::passes
