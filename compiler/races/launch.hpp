// One launch of a kernel as terms, and unremarkable values for what is unknown about it.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ir/kernel.hpp"
#include "races/term.hpp"

namespace clkc::races {

class Launch {
 public:
  /// A launch without groups counts as one group.
  struct Dimension {
    Term extent;
    Term group_size;
    Term id;  // within the group
    Term group;
  };

  static constexpr int samples = 3;
  static constexpr Int most_items = Int{1} << 30;  // in one dimension

  Launch(Terms& terms, const ir::Kernel& kernel, const ir::LaunchShape& shape);

  /// The integer at `offset` in something that the kernel captures.
  Term captured(const ir::Variable* variable, std::uint64_t offset);

  /// A value for each unknown, unrelated to the others and different in each sample. None if no
  /// launch seems to fit the shape. Call it after the last `captured`.
  [[nodiscard]] std::optional<TermMap> sample(int which) const;

  Terms& terms;
  std::vector<Dimension> dimensions;
  bool is_grouped;
  bool is_direct;

 private:
  enum class Role : std::uint8_t { other, size, group_size };

  Term add_unknown(Role role);
  Term term_of(const ir::HostValue& value);
  Term size_of(const std::vector<ir::HostValue>& sizes, std::size_t dimension, Role role);
  bool fit(const Dimension& dimension, TermMap& values) const;

  std::vector<Term> unknowns_;
  std::vector<Role> roles_;
  std::map<std::pair<const ir::Variable*, std::uint64_t>, Term> captured_;
};

}  // namespace clkc::races
