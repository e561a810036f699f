// What the grid asks of clk and of its peers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "../timing.hpp"
#include "elements.hpp"

namespace bench::grid {

enum class query {
  sum,
  reduce,  // by `custom_join`
  min,     // by `custom_less`
  count,
  any_of,
  histogram,  // of bytes
  scan,
  custom_scan,
  filter,
  sort,  // of numbers
  custom_sort,
  sort_by_key,
  reduce_by_key,
};

/// As long as the largest size. A smaller one takes the start of each.
template <class T>
struct inputs {
  const std::vector<T>& values;
  const std::vector<word>& random_keys;
  const std::vector<word>& grouped_keys;
};

struct contender : timed_job {
  std::function<std::string()> result;  // the bytes of the last run's, or of a sample
};

using contenders = std::function<contender(query, std::size_t size)>;

template <class T>
contenders with_clk(const inputs<T>& data);
template <class T>
contenders with_cub(const inputs<T>& data);
template <class T>
contenders with_tbb(const inputs<T>& data);

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// The length of an array, and eight stretches that cover all of a short one and both ends of any.
/// `fetch(to, first, count)` copies elements.
template <class T, class Fetch>
std::string sample_of(std::size_t size, const Fetch& fetch) {
  std::string bytes = bytes_of(size);
  std::vector<T> stretch(std::min<std::size_t>(size, 1 << 15));
  for (std::size_t i = 0; i < 8; ++i) {
    fetch(stretch.data(), (size - stretch.size()) * i / 7, stretch.size());
    bytes.append(reinterpret_cast<const char*>(stretch.data()), stretch.size() * sizeof(T));
  }
  return bytes;
}

}  // namespace bench::grid

#define FOR_EACH_ELEMENT(function)                            \
  template contenders function(const inputs<std::uint8_t>&);  \
  template contenders function(const inputs<std::uint32_t>&); \
  template contenders function(const inputs<std::uint64_t>&); \
  template contenders function(const inputs<record>&)
