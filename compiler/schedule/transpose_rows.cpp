#include "schedule/transpose_rows.hpp"

#include <algorithm>

#include "analysis/accesses.hpp"
#include "analysis/loops.hpp"
#include "ir/walk.hpp"
#include "schedule/nest.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::uint64_t most_bytes_of_a_row = 512;

class Transposer {
 public:
  Transposer(Table& table, Function& flat, Lanes& lanes)
      : table_(table), flat_(flat), lanes_(lanes), forms_(table.build, table.kernel, flat, true) {}

  std::optional<Limit> run() {
    Block& top = flat_.body;
    for (auto outer = top.begin(); outer != top.end(); ++outer) {
      const std::optional<NormalLoop> around = shared_ends(top, *outer);
      for (Stmt& inner : outer->body) {
        const std::optional<NormalLoop> ends =
            around ? shared_ends(outer->body, inner) : std::nullopt;
        const Expr* row = ends ? reused_row(inner, *ends, around->counter) : nullptr;
        if (row == nullptr) continue;
        const auto longest = static_cast<std::int64_t>(most_bytes_of_a_row / row->type->size);
        std::optional<Limit> limit =
            table_.limit_on(out_.of(ends->limit) - ends->first, 0, longest);
        if (!limit || limit->what == Limit::of::difference) continue;
        limit->is_required = true;
        const Block copy = out_.block([&] { transpose(inner, *ends, *around, row, longest); });
        top.insert(outer - 1, copy.begin(), copy.end());
        return limit;
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<NormalLoop> shared_ends(const Block& block, const Stmt& loop) const {
    std::optional<NormalLoop> ends =
        is_long_loop(loop) ? as_normal_loop(block, loop) : std::nullopt;
    if (!ends || !forms_.is_counter(ends->counter)) return std::nullopt;
    ends->first = forms_.of(ends->first);
    ends->limit = forms_.of(ends->limit);
    const auto is_own = [](const Expr* node) {
      return node->variable != nullptr && node->variable->is_automatic();
    };
    const bool is_shared = ends->first != nullptr && ends->limit != nullptr &&
                           !any_node(ends->first, is_own) && !any_node(ends->limit, is_own);
    return is_shared ? ends : std::nullopt;
  }

  /// The closed form of a load that every iteration makes.
  const Expr* reused_row(const Stmt& loop, const NormalLoop& ends, const Variable* outer_counter) {
    const Strides between_items(flat_, flat_.parameters.back());
    for (const Stmt& each : loop.body) {
      if (any_node(each.value, std::mem_fn(&Expr::is_conditional))) continue;
      const Expr* found = nullptr;
      for_each_access(each.value, Access::read, [&](const Expr* place, Access access) {
        const bool is_far =
            access == Access::read && place->type->is_number() && between_items.is_far(place);
        const Expr* formula = is_far ? forms_.of(place) : nullptr;
        if (formula != nullptr && mentions(formula, ends.counter) &&
            !mentions(formula, outer_counter))
          found = formula;
      });
      if (found != nullptr) return found;
    }
    return nullptr;
  }

  void transpose(Stmt& loop, const NormalLoop& ends, const NormalLoop& around, const Expr* row,
                 std::int64_t longest) {
    Builder& build = table_.build;
    const Value rows = out_.array("rows", build.types.array(row->type, most_lanes), longest);
    rows->variable->align = 64;
    lanes_.given.tallies.insert(rows->variable);
    const auto element = [&](Value counter) {
      return rows[counter - ends.first][out_.of(lanes_.lane)];
    };
    out_.when(out_.of(around.first) < around.limit, [&] {
      out_.count(
          ends.counter->name, out_.of(ends.first), ends.limit, LoopKind::serial,
          [&](Value at) { out_.set(element(at), substituted(build, row, ends.counter, at)); });
    });
    build.rewrite(loop.body, [&](const Expr* node, bool is_value) -> const Expr* {
      const bool is_it = is_value && is_global_access(root_of(node)) && same(forms_.of(node), row);
      return is_it ? element(out_.of(ends.counter)) : node;
    });
  }

  Table& table_;
  Function& flat_;
  Lanes& lanes_;
  ClosedForms forms_;
  Writer out_{table_.build, table_.kernel.location};
};

}  // namespace

std::optional<Limit> transpose_reused_rows(Table& table, Function& flat, Lanes& lanes) {
  return Transposer(table, flat, lanes).run();
}

}  // namespace clkc::schedule
