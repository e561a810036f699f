// Which sizes a kernel has run with for long enough to be worth a build of their own.
#pragma once

#include <algorithm>
#include <array>
#include <clk/detail/variant.hpp>
#include <cstdint>
#include <mutex>
#include <vector>

namespace clk::detail {

class size_history {
 public:
  /// Counts a launch over so many indexes.
  bool is_hot(const opencl::fixed_sizes& sizes, std::uint64_t indexes) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::count(hot_, sizes) != 0) return true;
    if (hot_.size() == most_hot) return false;
    auto* known = std::ranges::find(recent_, sizes, &run::sizes);
    if (known == recent_.end()) {
      known = &recent_[next_++ % recent_.size()];
      *known = {sizes, 0};
    }
    // A small launch takes the same time whatever its code.
    known->indexes += indexes < large_launch ? indexes * indexes / large_launch : indexes;
    if (known->indexes < hot_indexes) return false;
    hot_.push_back(sizes);
    return true;
  }

 private:
  static constexpr std::size_t most_hot = 4;  // which bounds the builds when sizes keep changing
  static constexpr std::uint64_t hot_indexes = 1 << 23;
  static constexpr std::uint64_t large_launch = 1 << 20;

  struct run {
    opencl::fixed_sizes sizes;
    std::uint64_t indexes;
  };

  std::mutex mutex_;
  std::array<run, 4> recent_{};
  std::size_t next_ = 0;
  std::vector<opencl::fixed_sizes> hot_;
};

}  // namespace clk::detail
