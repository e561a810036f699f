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

  static constexpr Int most_items = Int{1} << 30;  // in one dimension

  Launch(Terms& terms, const ir::Kernel& kernel, const ir::LaunchShape& shape);

  /// The integer at `offset` in something that the kernel captures.
  Term captured(const ir::Variable* variable, std::uint64_t offset);

  /// The size of a captured range, or no term.
  [[nodiscard]] Term bytes_in(const ir::Variable* elements) const;

  [[nodiscard]] bool is_size(Term unknown) const {
    return roles_[unknown->constant] != Role::other;
  }

  /// The indexes by which the program knows the item that has these ids, in one sample.
  [[nodiscard]] std::vector<std::int64_t> own_indexes(const std::vector<std::int64_t>& ids,
                                                      const TermMap& values) const;

  /// Call it after the last `captured`.
  void take_samples() { samples_ = samples_beyond(0, 0); }

  /// Each has a value for each unknown, unrelated to the others and different in each sample.
  /// There are none if no launch seems to fit the shape.
  [[nodiscard]] const std::vector<TermMap>& samples() const { return samples_; }

  /// Samples in which one dimension has more than `items`, where its size allows.
  [[nodiscard]] std::vector<TermMap> samples_beyond(std::size_t dimension, Int items) const;

  Terms& terms;
  std::vector<Dimension> dimensions;
  std::vector<std::pair<Term, Int>> caps;  // unknowns, with a limit that they perhaps keep to
  bool is_grouped;
  bool is_direct;

 private:
  enum class Role : std::uint8_t { other, size, group_size };

  Term add_unknown(Role role);
  Term term_of(const ir::HostValue& value);
  Term size_of(const std::vector<ir::HostValue>& sizes, std::size_t dimension, Role role);
  Term given(std::optional<std::int64_t> key);
  bool fit(const Dimension& dimension, Int least_items, TermMap& values) const;

  const ir::LaunchShape& shape_;
  std::vector<Term> unknowns_;
  std::vector<Role> roles_;
  std::map<std::pair<const ir::Variable*, std::uint64_t>, Term> captured_;
  std::map<const ir::Variable*, std::int64_t> struct_keys_;  // of those that cross whole
  std::map<const ir::Variable*, Term> bytes_;
  std::map<std::int64_t, Term> placement_;  // of a placed launch: its starts and extents, by key
  std::vector<TermMap> samples_;
};

}  // namespace clkc::races
