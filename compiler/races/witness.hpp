// Asks Z3 for two work-items that collide.
//
// A launch's unknowns (captured numbers, and sizes that are not constants) are given several sets
// of unremarkable values. Two items count only if they lie the same distance apart under every set,
// so a collision that needs a special stride, or a certain relation between two unknowns, is none.
// Along a dimension of unknown size only near neighbours count, since the launch may be that small.
#pragma once

#include <functional>
#include <map>

#include "ir/kernel.hpp"
#include "races/symbolic.hpp"

namespace clkc::races {

/// The global indexes of the two items.
using Witness = std::array<std::vector<std::uint64_t>, 2>;

struct Question {
  enum class Groups : std::uint8_t { any, same, different };

  /// Turns a term about one item into the same about the first (0) or the second (1) of the pair.
  using View = std::function<z3::expr(int which, const z3::expr& term)>;

  std::function<z3::expr(const View&)> holds;
  Groups groups = Groups::any;
  bool is_one_access = false;  // then the same item of two groups counts as near
  bool allows_far = false;
  bool has_partial_group = false;  // the launch rounds up a size that the kernel also knows
};

class WitnessSearch {
 public:
  explicit WitnessSearch(z3::context& context) : context_(context) {}

  std::optional<Witness> find(const Question& question, const Trace& trace,
                              const Geometry& geometry, const ir::LaunchShape& shape,
                              bool is_grouped);

 private:
  z3::context& context_;
  std::map<unsigned, std::pair<z3::expr, std::optional<Witness>>> answers_;  // by the formula's id
};

}  // namespace clkc::races
