#include "analysis/pointees.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/captures.hpp"
#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;
using Link = clk::detail::pointee_link;

namespace {

class PointeeGraph {
 public:
  explicit PointeeGraph(const Kernel& kernel) {
    for (const Function* function : reachable_functions({kernel.entry}))
      for_each_node(function->body, [&](const Expr* node) { note(node); });
    for (const Argument& argument : kernel.arguments) {
      if (argument.kind == Argument::Kind::address || crossing_type(argument)->holds_pointers)
        number_of(crossing_type(argument));
    }
    // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
    for (std::size_t i = 0; i < all_.size(); ++i) {
      std::vector<Link> links;
      add_links(all_[i].type, 0, links);
      all_[i].links = std::move(links);
    }
  }

  /// Without the links that lead to no pointer, so that a launch need not look at plain numbers.
  std::vector<Pointee> pruned() && {
    std::vector<bool> leads_on(all_.size());
    const auto is_needed = [&](const Link& link) {
      return link.is == Link::kind::pointer || leads_on[link.to];
    };
    for (bool grew = true; std::exchange(grew, false);) {
      for (std::size_t i = 0; i < all_.size(); ++i) {
        if (!leads_on[i] && std::ranges::any_of(all_[i].links, is_needed))
          grew = leads_on[i] = true;
      }
    }
    for (Pointee& each : all_) {
      std::set<std::uint32_t> seen;
      for (const Link& link : each.links) {
        if (!is_needed(link)) include(each, link, 0, seen);
      }
    }
    for (Pointee& each : all_)
      std::erase_if(each.links, [&](const Link& link) { return !is_needed(link); });
    return std::move(all_);
  }

 private:
  void note(const Expr* node) {
    named_.insert(node->field);
    if (node->op == Op::pointer_add) indexed_.insert(node->type->element);
    if (node->op != Op::byte_offset) return;
    const Expr* bytes = node->operand(1);
    if (!bytes->is_literal()) indexed_.insert(node->type->element);
    const std::pair cast(bytes->is_literal() ? bytes->signed_value() : 0, node->type->element);
    auto& known = casts_[node->operand()->type->element];
    if (std::ranges::count(known, cast) == 0) known.push_back(cast);
  }

  std::uint32_t number_of(const Type* type) {
    const auto [entry, is_new] = numbers_.try_emplace(type, all_.size());
    if (is_new) all_.push_back({type, type->size, indexed_.contains(type)});
    return entry->second;
  }

  void add_links(const Type* type, std::int64_t offset, std::vector<Link>& links) {
    for (const auto& [shift, other] : casts_[type]) {
      const bool is_virtual =
          type->is_polymorphic && !type->is_downcast && is_called_virtually(other);
      links.push_back({Link::kind::cast, number_of(other), offset + shift,
                       static_cast<std::uint64_t>(offset), is_virtual ? some_vtable : 0});
    }
    if (type->is_pointer()) {
      links.push_back({Link::kind::pointer, number_of(type->element), offset});
    } else if (type->is_array() && type->element->size <= 1) {
      add_links(type->element, offset, links);  // an object may be built in these bytes
    } else if (type->is_array()) {
      links.push_back(
          {Link::kind::part, number_of(type->element), offset, type->count, type->element->size});
    }
    for (const Field& field : type->fields) {
      if (named_.contains(&field))
        add_links(field.type, offset + static_cast<std::int64_t>(field.offset), links);
    }
  }

  /// Code that casts a pointer may touch all that the other type reaches.
  void include(Pointee& from, const Link& link, std::int64_t shift,
               std::set<std::uint32_t>& seen) const {
    if (link.is != Link::kind::cast) return;
    const Pointee& to = all_[link.to];
    shift += link.offset;
    if (shift >= 0) from.reach = std::max(from.reach, shift + to.type->size);
    from.is_indexed |= shift < 0 || (shift == 0 && indexed_.contains(to.type));
    if (!seen.insert(link.to).second) return;
    for (const Link& next : to.links) include(from, next, shift, seen);
  }

  std::set<const Field*> named_;
  std::set<const Type*> indexed_;
  std::map<const Type*, std::vector<std::pair<std::int64_t, const Type*>>> casts_;
  std::map<const Type*, std::uint32_t> numbers_;
  std::vector<Pointee> all_;
};

}  // namespace

std::vector<Pointee> find_pointees(const Kernel& kernel) { return PointeeGraph(kernel).pruned(); }

std::optional<std::size_t> pointee_number(const Kernel& kernel, const Type* type) {
  const auto found = std::ranges::find(kernel.heap.pointees, type, &Pointee::type);
  if (found == kernel.heap.pointees.end()) return std::nullopt;
  return found - kernel.heap.pointees.begin();
}

const Type* crossing_type(const Argument& argument) {
  const bool is_range = argument.kind == Argument::Kind::range || argument.of_range;
  return is_range ? argument.type->range->element : argument.type;
}

}  // namespace clkc::analysis
