// The parallel standard algorithms, which libstdc++ runs on oneTBB. Their outputs already exist.
#include <algorithm>
#include <execution>
#include <memory>
#include <numeric>
#include <span>
#include <utility>

#include "grid.hpp"

namespace bench::grid {
namespace {

constexpr auto par = std::execution::par_unseq;

template <class T>
std::string sample_in(std::span<const T> elements) {
  return sample_of<T>(elements.size(), [&](T* to, std::size_t first, std::size_t count) {
    std::ranges::copy(elements.subspan(first, count), to);
  });
}

template <class Query>
contender giving_value(Query query) {
  const auto result = std::make_shared<decltype(query())>();
  return {{[=] { *result = query(); }}, [=] { return bytes_of(*result); }};
}

/// `write(out)` gives the end of its results.
template <class T, class Write>
contender giving_array(std::size_t size, Write write) {
  const auto out = std::make_shared<std::vector<T>>(size);
  const auto end = std::make_shared<T*>();
  return {{[=] { *end = write(out->data()); }}, [=] { return sample_in<T>({out->data(), *end}); }};
}

template <class T, class Less>
contender sorting_copy(std::span<const T> x, Less less) {
  const auto keys = std::make_shared<std::vector<T>>();
  return {{[=] { std::stable_sort(par, keys->data(), keys->data() + keys->size(), less); },
           [=] { keys->assign(x.begin(), x.end()); }},
          [=] { return sample_in<T>(*keys); }};
}

/// The standard has no sort of two arrays, so this one gets them already paired up.
template <class T>
contender sorting_pairs(std::span<const word> keys, std::span<const T> values) {
  using pair = std::pair<word, T>;
  const auto pairs = std::make_shared<std::vector<pair>>(keys.size());
  const auto run = [=] {
    std::stable_sort(par, pairs->data(), pairs->data() + pairs->size(),
                     [](const pair& a, const pair& b) { return a.first < b.first; });
  };
  const auto reset = [=] {
    for (std::size_t i = 0; i < keys.size(); ++i) (*pairs)[i] = {keys[i], values[i]};
  };
  const auto result = [=] {
    std::vector<word> sorted_keys;
    std::vector<T> sorted_values;
    for (const auto& [key, value] : *pairs) {
      sorted_keys.push_back(key);
      sorted_values.push_back(value);
    }
    return sample_in<word>(sorted_keys) + sample_in<T>(sorted_values);
  };
  return {{run, reset}, result};
}

template <class T>
contender tbb_contender(query job, std::span<const T> x, std::span<const word> keys) {
  using total = typename total_of<T>::type;
  const T* const first = x.data();
  const T* const last = first + x.size();
  const auto add = [](const T& a, const T& b) { return static_cast<T>(a + b); };
  switch (job) {
    case query::sum:
      return giving_value([=] {
        return std::transform_reduce(par, first, last, total{}, std::plus<>{},
                                     [](const T& each) { return total{each}; });
      });
    case query::reduce:
      return giving_value([=] { return std::reduce(par, first, last, T{}, custom_join{}); });
    case query::min:
      return giving_value([=] { return *std::min_element(par, first, last, custom_less{}); });
    case query::count:
      return giving_value([=] { return std::count_if(par, first, last, is_half_of_all{}); });
    case query::any_of:
      return giving_value([=] { return std::any_of(par, first, last, is_absent{}); });
    case query::scan:
      return giving_array<T>(
          x.size(), [=](T* out) { return std::inclusive_scan(par, first, last, out, add); });
    case query::custom_scan:
      return giving_array<T>(x.size(), [=](T* out) {
        return std::inclusive_scan(par, first, last, out, custom_join{});
      });
    case query::filter:
      return giving_array<T>(
          x.size(), [=](T* out) { return std::copy_if(par, first, last, out, is_half_of_all{}); });
    case query::sort:
      if constexpr (std::is_integral_v<T>) return sorting_copy(x, std::less<>{});
      break;
    case query::custom_sort:
      return sorting_copy(x, custom_less{});
    case query::sort_by_key:
      return sorting_pairs(keys, x);
    case query::histogram:
    case query::reduce_by_key:
      break;  // the standard has none
  }
  return {};
}

}  // namespace

template <class T>
contenders with_tbb(const inputs<T>& data) {
  return [data](query job, std::size_t size) {
    return tbb_contender<T>(job, {data.values.data(), size}, {data.random_keys.data(), size});
  };
}

FOR_EACH_ELEMENT(with_tbb);

}  // namespace bench::grid
