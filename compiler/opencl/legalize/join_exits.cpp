#include "opencl/legalize/join_exits.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <utility>

#include "ir/builtins.hpp"
#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

using Jumps = std::set<Kind>;
constexpr std::array all_jumps = {Kind::break_, Kind::continue_, Kind::return_};

/// What a block is the body of.
enum class Owner : std::uint8_t { kernel, function, loop, arm, cases };

Jumps jumps_out_of(const Block& block) {
  Jumps found;
  for (const Kind jump : all_jumps) {
    if (is_left_by(block, jump)) found.insert(jump);
  }
  return found;
}

/// Whether a function with barriers may return early.
bool calls_with_bypass(const Expr* node) {
  if (node->op != Op::call || !node->callee->effects.synchronises) return false;
  const Block& body = node->callee->body;
  return std::ranges::any_of(body | std::views::take(body.size() - 1),
                             [](const Stmt& each) { return is_left_by(each, Kind::return_); });
}

bool may_branch(const Expr* value) {
  return any_node(value,
                  [](const Expr* node) { return node->is_conditional() || node->op == Op::call; });
}

/// Whether all that leaves the code is one edge, as in `if (done) break;`.
bool jumps_once(const Block& stretch) {
  const auto is_lone_jump = [](const Block& block) {
    return block.size() == 1 && block.front().is_jump() && !may_branch(block.front().value);
  };
  const auto jumps = [](const Stmt& each) { return !jumps_out_of({each}).empty(); };
  if (std::ranges::count_if(stretch, jumps) != 1) return false;
  const Stmt& test = *std::ranges::find_if(stretch, jumps);
  return is_lone_jump(stretch) || (test.is(Kind::if_) && !may_branch(test.value) &&
                                   is_lone_jump(test.body) && test.other.empty());
}

class ExitJoiner {
 public:
  ExitJoiner(Builder& build, Function& function) : build_(build), function_(function) {}

  void run(Owner owner) {
    Block& body = function_.body;
    join(body, owner);
    if (result_ != nullptr) {
      body.insert(body.begin(), declare(result_, nullptr, {}));
      if (!leaves(body)) body.push_back(jump(Kind::return_));
    }
    if (way_ != nullptr) body.insert(body.begin(), declare(way_, number(0), {}));
  }

 private:
  /// Splits the block into stretches between its barriers. Gives the jumps that an arm still owes.
  Jumps join(Block& block, Owner owner) {
    Block out;
    Block stretch;
    bool has_barrier = false;
    for (Stmt& each : block) {
      const bool synchronises = effects_of({each}).synchronises;
      if (!synchronises && !each.is(Kind::case_) && !each.is(Kind::label)) {
        stretch.push_back(std::move(each));
        continue;
      }
      const bool is_first = !has_barrier && owner <= Owner::function;
      const bool ends_case = each.is(Kind::case_) && has_barrier;
      if (ends_case || (!is_first && !jumps_out_of(stretch).empty() && !jumps_once(stretch)))
        go_on(gather(stretch), stretch);
      out.append_range(std::exchange(stretch, {}));
      has_barrier = synchronises || (has_barrier && !ends_case);

      Jumps owed;
      if (each.is(Kind::if_)) {
        owed = join(each.body, Owner::arm);
        owed.merge(join(each.other, Owner::arm));
      } else if (!each.body.empty()) {
        join(each.body, each.is(Kind::loop) ? Owner::loop : Owner::cases);
      }
      const bool paths_meet = synchronises && (!each.body.empty() || !each.other.empty() ||
                                               any_node(each.value, calls_with_bypass));
      const bool is_sealed =
          &each != &block.back() ? is_barrier((&each)[1]) : owner == Owner::kernel;
      out.push_back(std::move(each));
      if (!owed.empty() || (paths_meet && !is_sealed)) go_on(owed, stretch);
    }

    Jumps owed;
    if (needs_one_end(out, stretch, owner, has_barrier)) {
      owed = gather(stretch);
      go_on(owner == Owner::arm ? Jumps() : std::exchange(owed, {}), stretch);
    }
    out.append_range(std::move(stretch));
    block = std::move(out);
    return owed;
  }

  static bool needs_one_end(const Block& before, const Block& last, Owner owner, bool has_barrier) {
    if (owner == Owner::kernel || (has_barrier && last.empty() && is_barrier(before.back())))
      return false;
    Jumps jumps = jumps_out_of(last);
    if (has_barrier && (owner >= Owner::arm || !jumps_out_of(before).empty())) return true;
    // All that ends the block has passed its barriers.
    if (owner == Owner::function) return false;
    if (owner == Owner::loop) jumps.erase(Kind::continue_);
    return !jumps.empty() && !jumps_once(last);
  }

  /// Turns the jumps out of the stretch into notes of the way, and jumps to its end.
  Jumps gather(Block& stretch) {
    const Jumps jumps = jumps_out_of(stretch);
    if (jumps.empty()) return jumps;
    if (way_ == nullptr) way_ = build_.module.anonymous(build_.types.i32(), "way_out");
    // With its space, the name is no label of the user's.
    const std::string_view end = build_.module.keep("joined " + std::to_string(++ends_));
    redirect(stretch, jumps, end);
    const auto goes_to_end = [&](const Stmt& each) {
      return each.is(Kind::goto_) && each.text == end;
    };
    if (goes_to_end(stretch.back())) stretch.pop_back();
    if (any_statement(stretch, goes_to_end)) stretch.push_back({.kind = Kind::label, .text = end});
    return jumps;
  }

  void redirect(Block& block, const Jumps& jumps, std::string_view end) {
    Block out;
    for (Stmt& each : block) {
      if (!jumps.contains(each.kind)) {
        Jumps inner = jumps;
        if (each.is(Kind::loop)) inner.erase(Kind::continue_);
        if (each.is(Kind::loop) || each.is(Kind::switch_)) inner.erase(Kind::break_);
        for (Block* part : {&each.head, &each.body, &each.other}) redirect(*part, inner, end);
        out.push_back(std::move(each));
        continue;
      }
      if (each.value != nullptr && each.value->variable != result())
        out.push_back(assign(build_.variable(result()), each.value, each.location));
      out.push_back(assign(build_.variable(way_), code_of(each.kind), each.location));
      out.push_back({.kind = Kind::goto_, .location = each.location, .text = end});
    }
    block = std::move(out);
  }

  /// Marks an end, and takes the way that was noted.
  void go_on(const Jumps& jumps, Block& out) {
    const Type* nothing = build_.types.void_type();
    if (jumps.empty()) return out.push_back({.value = build_.builtin("CLK_JOIN", nothing, {})});
    const Expr* way = build_.variable(way_);
    out.push_back({.value = build_.builtin("CLK_JOIN_BY", nothing, {way})});
    for (const Kind each : jumps) {
      out.push_back(if_then(build_.binary(Op::equal, way, code_of(each)),
                            {assign(way, number(0), {}), jump(each)}, {}, {}));
    }
  }

  Variable* result() {
    if (result_ == nullptr) result_ = build_.module.anonymous(function_.result, "result");
    return result_;
  }

  Stmt jump(Kind kind) {
    const bool has_value = kind == Kind::return_ && result_ != nullptr;
    return {.kind = kind, .value = has_value ? build_.variable(result_) : nullptr};
  }

  const Expr* number(std::uint64_t value) { return build_.literal(build_.types.i32(), value); }
  const Expr* code_of(Kind kind) {
    return number(std::ranges::find(all_jumps, kind) - all_jumps.begin() + 1);
  }

  Builder& build_;
  Function& function_;
  Variable* way_ = nullptr;  // 0, except on the way out
  Variable* result_ = nullptr;
  int ends_ = 0;
};

}  // namespace

void join_exits(Builder& build) {
  std::vector<Function*> tops;
  std::set<const Function*> last;  // no barrier follows their end
  for (const Kernel& kernel : build.module.kernels) {
    tops.append_range(kernel.top_functions());
    last.insert_range(kernel.top_functions());
    last.insert(kernel.item);
  }
  for (Function* function : reachable_functions(tops)) {
    if (effects_of(function->body).synchronises)
      ExitJoiner(build, *function).run(last.contains(function) ? Owner::kernel : Owner::function);
  }
}

}  // namespace clkc::opencl
