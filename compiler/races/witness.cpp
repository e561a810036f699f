#include "races/witness.hpp"

#include <array>
#include <bit>

namespace clkc::races {
namespace {

/// In Z3's own steps, so that the answer does not depend on the machine.
constexpr unsigned solver_budget = 600000;

constexpr int sets_of_values = 3;
constexpr std::uint64_t generic_size = 4096;
constexpr unsigned round_bits = 14;

/// All equal to a power of two, all one less (a mask), and all different.
std::uint64_t generic_value(int set, std::size_t position) {
  return set == 0   ? generic_size
         : set == 1 ? generic_size - 1
                    : generic_size + 3 + 106 * position + 14 * position * position;
}

/// Builds the formula. Each item has its own variables under each set of values.
class Formula {
 public:
  Formula(z3::context& context, const Question& question, const Trace& trace,
          const Geometry& geometry, const ir::LaunchShape& shape, bool is_grouped)
      : context_(context),
        question_(question),
        trace_(trace),
        geometry_(geometry),
        shape_(shape),
        is_grouped_(is_grouped),
        all_(context.bool_val(true)) {}

  z3::expr build() {
    is_exact_ = !uses_unknowns();
    for (int set = 0; set < (is_exact_ ? 1 : sets_of_values); ++set) add(set);
    return all_;
  }

  std::array<std::vector<z3::expr>, 2> global_ids;  // under the first set

 private:
  [[nodiscard]] z3::expr number(std::uint64_t value) const { return context_.bv_val(value, 64); }

  bool uses_unknowns() {
    z3::expr_vector from(context_);
    z3::expr_vector to(context_);
    for (std::size_t d = 0; d < geometry_.id.size(); ++d) {
      if (!shape_.extent[d] || (is_grouped_ && !shape_.group_size[d])) return true;
    }
    for (const z3::expr& unknown : trace_.unknowns) {
      from.push_back(unknown);
      to.push_back(number(0));
    }
    z3::expr plain = question_.holds([](int, const z3::expr& term) { return term; });
    return !z3::eq(plain, plain.substitute(from, to));
  }

  z3::expr below(const std::string& name, std::uint64_t limit) {
    if (limit <= 1) {
      all_ = all_ && context_.bool_val(limit == 1);
      return number(0);
    }
    const z3::expr value =
        resized(context_.bv_const(name.c_str(), std::bit_width(limit - 1)), false, 64);
    all_ = all_ && z3::ult(value, number(limit));
    return value;
  }

  /// The two items' values of one variable, the same distance apart under every set.
  std::array<z3::expr, 2> pair_below(const std::string& name, int set, std::uint64_t limit) {
    const std::array both = {below(name + "a" + std::to_string(set), limit),
                             below(name + "b" + std::to_string(set), limit)};
    const auto first = distances_.try_emplace(name, both[1] - both[0]).first;
    if (set > 0 && !question_.has_partial_group) all_ = all_ && both[1] - both[0] == first->second;
    return both;
  }

  [[nodiscard]] z3::expr is_near(const std::array<z3::expr, 2>& both) const {
    const int reach = geometry_.id.size() == 1 ? 2 : 1;
    return z3::ule(both[1] - both[0] + reach, 2 * reach);
  }

  void add(int set) {
    z3::expr_vector from(context_);
    std::array<z3::expr_vector, 2> to = {z3::expr_vector(context_), z3::expr_vector(context_)};
    const auto bind = [&](const z3::expr& variable, const std::array<z3::expr, 2>& values) {
      from.push_back(variable);
      for (const int which : {0, 1}) to[which].push_back(values[which]);
    };
    for (std::size_t i = 0; i < trace_.unknowns.size(); ++i) {
      const z3::expr value =
          number(question_.has_partial_group ? 1001 + 1002 * set : generic_value(set, i));
      bind(trace_.unknowns[i], {value, value});
    }
    for (std::size_t i = 0; i < trace_.iterations.size(); ++i) {
      bind(trace_.iterations[i], pair_below("round" + std::to_string(i), set, 1U << round_bits));
    }

    z3::expr differ = context_.bool_val(false);
    z3::expr same_group = context_.bool_val(true);
    const std::uint64_t most = is_exact_ ? ~std::uint64_t{0} : generic_size - 1;
    for (std::size_t d = 0; d < geometry_.id.size(); ++d) {
      const std::uint64_t width = is_grouped_ ? shape_.group_size[d].value_or(generic_size)
                                              : shape_.extent[d].value_or(generic_size);
      const std::uint64_t groups =
          is_grouped_ && width > 0 ? shape_.extent[d].value_or(generic_size) / width : 1;
      const auto id = pair_below("id" + std::to_string(d), set, std::min(width, most));
      const auto group = pair_below("group" + std::to_string(d), set,
                                    std::min(groups, most / std::max<std::uint64_t>(width, 1) + 1));
      bind(geometry_.id[d], id);
      bind(geometry_.group[d], group);
      bind(geometry_.group_size[d], {number(width), number(width)});
      bind(geometry_.extent[d], {number(groups * width), number(groups * width)});
      const std::array global = {group[0] * number(width) + id[0],
                                 group[1] * number(width) + id[1]};
      for (int which = 0; which < 2 && set == 0; ++which)
        global_ids[which].push_back(global[which]);

      differ = differ || global[0] != global[1];
      same_group = same_group && group[0] == group[1];
      if (question_.allows_far || (shape_.extent[d] && (!is_grouped_ || shape_.group_size[d])))
        continue;
      const bool knows_group = is_grouped_ && shape_.group_size[d];
      all_ = all_ && (is_near(global) || (context_.bool_val(knows_group) && group[0] == group[1]) ||
                      (context_.bool_val(is_grouped_ && question_.is_one_access) &&
                       id[0] == id[1] && z3::ule(group[1] - group[0] + 1, 2)));
    }
    if (question_.groups != Question::Groups::any)
      all_ = all_ && (question_.groups == Question::Groups::same ? same_group : !same_group);
    all_ = all_ && differ && question_.holds([&](int which, z3::expr term) {
      return term.substitute(from, to[which]);
    });
  }

  z3::context& context_;
  const Question& question_;
  const Trace& trace_;
  const Geometry& geometry_;
  const ir::LaunchShape& shape_;
  bool is_grouped_;
  bool is_exact_ = false;
  z3::expr all_;
  std::map<std::string, z3::expr> distances_;
};

}  // namespace

std::optional<Witness> WitnessSearch::find(const Question& question, const Trace& trace,
                                           const Geometry& geometry, const ir::LaunchShape& shape,
                                           bool is_grouped) {
  Formula formula(context_, question, trace, geometry, shape, is_grouped);
  const z3::expr all = formula.build();
  const auto [entry, is_new] = answers_.try_emplace(all.id(), all, std::nullopt);
  std::optional<Witness>& answer = entry->second.second;
  if (!is_new) return answer;

  z3::solver solver = (z3::tactic(context_, "simplify") & z3::tactic(context_, "bit-blast") &
                       z3::tactic(context_, "sat"))
                          .mk_solver();
  solver.set("rlimit", solver_budget);
  solver.add(all);
  // Once there is a pair, the same again with small numbers reads better.
  for (const std::uint64_t limit : {0, 64, 8, 3}) {
    for (const std::vector<z3::expr>& ids : formula.global_ids) {
      for (const z3::expr& id : limit > 0 ? ids : std::vector<z3::expr>())
        solver.add(z3::ult(id, context_.bv_val(limit, 64)));
    }
    if (solver.check() != z3::sat) break;
    answer.emplace();
    for (const int which : {0, 1}) {
      for (const z3::expr& id : formula.global_ids[which])
        (*answer)[which].push_back(solver.get_model().eval(id, true).get_numeral_uint64());
    }
  }
  return answer;
}

}  // namespace clkc::races
