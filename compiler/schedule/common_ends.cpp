#include "schedule/common_ends.hpp"

#include <algorithm>

#include "analysis/loops.hpp"
#include "analysis/terms.hpp"
#include "ir/walk.hpp"
#include "schedule/nest.hpp"
#include "schedule/speculation.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

bool give_common_ends(Writer& out, const Kernel& kernel, Function& flat,
                      const std::vector<int>& tiled) {
  const ClosedForms forms(out.build, kernel, flat, false);
  IndexSpace space(out, kernel);
  Terms terms(out.build, Terms::Width::exact);
  // A linear end is least at one corner of the tile, and greatest at the other.
  const auto extreme = [&](const Expr* end, bool is_greatest) -> const Expr* {
    if (end == nullptr || !is_harmless(end)) return nullptr;
    const Term term = terms.of(end);
    const auto subtracts = [](const auto& part) { return part.second < 0; };
    if (!end->type->is_signed && std::ranges::any_of(term.factors, subtracts)) return nullptr;
    for (const int d : tiled) {
      const auto parts = terms.linear_in(term, flat.parameters[d]);
      const std::optional<std::int64_t> slope = parts ? parts->factor.constant() : std::nullopt;
      if (!slope || std::abs(*slope) > 1) return nullptr;
      end = substituted(out.build, end, flat.parameters[d],
                        space.tile_corner(d, is_greatest == (*slope > 0)));
    }
    return end;
  };
  bool changed = false;
  for_each_block(flat.body, [&](Block& block) {
    for (Stmt& loop : block) {
      const std::optional<NormalLoop> ends = as_normal_loop(block, loop);
      if (!ends || !is_long_loop(loop) || !forms.is_counter(ends->counter)) continue;
      const Expr* first = forms.of(ends->first);
      const Expr* limit = forms.of(ends->limit);
      const Expr* lowest = extreme(first, false);
      const Expr* highest = extreme(limit, true);
      if (lowest == nullptr || highest == nullptr || mentions(limit, ends->counter) ||
          (same(lowest, first) && same(highest, limit)))
        continue;
      const Value counter = out.of(ends->counter);
      Value is_own = out.of(out.build.boolean(true));
      if (!same(lowest, first)) is_own = is_own && counter >= first;
      if (!same(highest, limit)) is_own = is_own && counter < limit;
      loop.body = {if_then(is_own, std::move(loop.body), {}, loop.location)};
      loop.head.front().value = counter < highest;
      (&loop - 1)->value = lowest;
      changed = true;
    }
  });
  return changed;
}

}  // namespace clkc::schedule
