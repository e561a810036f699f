#include "schedule/hoist_loads.hpp"

#include <algorithm>
#include <span>

#include "analysis/accesses.hpp"
#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "schedule/nest.hpp"
#include "schedule/speculation.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

/// Each takes an array, or a register.
constexpr std::size_t most_loads = 12;

class LoadHoister {
 public:
  LoadHoister(Builder& build, const ClosedForms& forms, const Strides& between_items,
              const Uniformity& uniformity, const Usage& usage, Stmt& loop)
      : out_(build, loop.location),
        forms_(forms),
        between_items_(between_items),
        uniformity_(uniformity),
        usage_(usage),
        loop_(loop) {}

  /// Gives what goes before the loop.
  Block run() {
    visit(loop_.body, false);
    loop_.body.insert(loop_.body.begin(), each_time_.begin(), each_time_.end());
    return std::move(once_);
  }

 private:
  void visit(Block& block, bool is_guarded) {
    for (Stmt& each : block) {
      each.value = hoisted(each.value, is_guarded);
      if (!each.is(Stmt::Kind::if_)) {
        const std::span whole(&each, 1);
        for_each_statement(whole, [&](const Stmt& part) { stored_.insert(stored_by(part)); });
        continue;
      }
      const bool differs = is_guarded || uniformity_.varies(each.value);
      visit(each.body, differs);
      visit(each.other, differs);
    }
  }

  const Expr* hoisted(const Expr* node, bool is_guarded) {
    if (node == nullptr || node->op == Op::address) return node;
    if (node->type->is_number() && is_global_access(root_of(node))) {
      if (const Expr* value = taken_out(node, is_guarded)) return value;
    }
    if (is_place(node)) return node;
    std::vector<const Expr*> operands = node->operands;
    for (std::size_t i = 0; i < operands.size(); ++i)
      operands[i] = hoisted(operands[i], is_guarded || (i > 0 && node->is_conditional()));
    return operands != node->operands ? out_.build.with_operands(node, std::move(operands)) : node;
  }

  const Expr* taken_out(const Expr* load, bool is_guarded) {
    const Expr* pointer = forms_.with_indexes_written_out(root_of(load)->operand());
    const auto is_unknown_at_start = [&](const Expr* node) {
      return is_place(node) && (node->variable == nullptr ? forms_.of(node) == nullptr
                                                          : stored_.contains(node->variable) ||
                                                                node->variable->may_change ||
                                                                usage_.is_memory(node->variable));
    };
    if (!has_constant_parts(load) || any_node(pointer, is_unknown_at_start) ||
        !is_harmless(pointer))
      return nullptr;
    const Expr* closed = load_through(out_.build, load, pointer);
    for (const auto& [known, value] : loaded_) {
      if (same(known, closed)) return value;
    }
    // A driver uses again what each iteration has loaded anyway.
    if (!is_guarded) made_.push_back(closed);
    is_guarded &= std::ranges::none_of(made_, [&](const Expr* each) { return same(each, closed); });
    const bool moves = !is_invariant_in(loop_, pointer);
    const bool gains = !uniformity_.varies(pointer)
                           ? is_guarded
                           : !moves && (is_guarded || between_items_.of(load) > load->type->size);
    if (!gains || loaded_.size() == most_loads || !can_speculate(forms_, closed)) return nullptr;
    const Expr* value = nullptr;
    std::ranges::move(out_.block([&] { value = speculate(out_, forms_, closed); }),
                      std::back_inserter(moves ? each_time_ : once_));
    return loaded_.emplace_back(closed, value).second;
  }

  Writer out_;
  const ClosedForms& forms_;
  const Strides& between_items_;
  const Uniformity& uniformity_;
  const Usage& usage_;
  Stmt& loop_;
  VariableSet stored_;  // so far in the iteration
  std::vector<std::pair<const Expr*, const Expr*>> loaded_;
  std::vector<const Expr*> made_;  // by every iteration
  Block once_;
  Block each_time_;
};

}  // namespace

void hoist_loads(Builder& build, const Kernel& kernel, Function& flat) {
  const ClosedForms forms(build, kernel, flat, false);
  const Strides between_items(flat, flat.parameters.back());
  const Uniformity uniformity(flat.body, {{flat.parameters.back()}});
  const Usage usage(flat.body);
  for_each_block(flat.body, [&](Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      Stmt& loop = block[at];
      const std::optional<NormalLoop> ends = as_normal_loop(block, loop);
      if (!ends || !is_long_loop(loop) || any_statement(loop.body, is_long_loop) ||
          effects_of(loop.body).writes_memory)
        continue;
      const Block before = LoadHoister(build, forms, between_items, uniformity, usage, loop).run();
      block.insert(block.begin() + static_cast<std::ptrdiff_t>(at - 1), before.begin(),
                   before.end());
      at += before.size();
    }
  });
}

}  // namespace clkc::schedule
