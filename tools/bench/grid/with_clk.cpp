#include <clk/clk.hpp>
#include <memory>
#include <type_traits>

#include "grid.hpp"

namespace bench::grid {
namespace {

template <class T>
std::string bytes_in(const T& value) {
  return bytes_of(value);
}

template <class T>
std::string bytes_in(const clk::buffer<T>& elements) {
  return sample_of<T>(elements.size(), [&](T* to, std::size_t first, std::size_t count) {
    clk::copy(elements.slice(first, count), std::span(to, count));
  });
}

template <class K, class V>
std::string bytes_in(const std::pair<K, V>& both) {
  return bytes_in(both.first) + bytes_in(both.second);
}

template <class Query>
contender giving(Query query) {
  const auto result = std::make_shared<decltype(query())>();
  const auto run = [=] {
    *result = query();
    clk::finish();
  };
  return {{run, [=] { *result = {}; }}, [=] { return bytes_in(*result); }};
}

/// `sort(keys, values)` gets copies. `values` may be empty.
template <class K, class V, class Sort>
contender sorting(const clk::buffer<K>& keys, const clk::buffer<V>& values, Sort sort) {
  const std::pair copies(keys.clone(), values.clone());
  const auto run = [=] {
    sort(copies.first, copies.second);
    clk::finish();
  };
  const auto reset = [=] {
    clk::copy(keys, copies.first);
    clk::copy(values, copies.second);
    clk::finish();
  };
  return {{run, reset}, [=] { return values.empty() ? bytes_in(copies.first) : bytes_in(copies); }};
}

template <class T>
contender clk_contender(query job, const clk::buffer<T>& x, const clk::buffer<word>& random_keys,
                        const clk::buffer<word>& grouped_keys) {
  const clk::buffer<T> none;
  switch (job) {
    case query::sum:
      return giving([=] { return x | clk::sum(); });
    case query::reduce:
      return giving([=] { return x | clk::reduce(T{}, custom_join{}); });
    case query::min:
      return giving([=] { return (x | clk::min(custom_less{})).value_or(T{}); });
    case query::count:
      return giving([=] { return x | clk::filter(is_half_of_all{}) | clk::count(); });
    case query::any_of:
      return giving([=] { return x | clk::any_of(is_absent{}); });
    case query::histogram:
      if constexpr (sizeof(T) == 1) return giving([=] { return x | clk::histogram(256); });
      break;
    case query::scan:
      return giving([=] { return x | clk::inclusive_scan(); });
    case query::custom_scan:
      return giving([=] { return x | clk::inclusive_scan(custom_join{}); });
    case query::filter:
      return giving([=] { return x | clk::filter(is_half_of_all{}) | clk::to_buffer(); });
    case query::sort:
      if constexpr (std::is_integral_v<T>)
        return sorting(x, none, [](const auto& keys, const auto&) { clk::sort(keys); });
      break;
    case query::custom_sort:
      return sorting(x, none,
                     [](const auto& keys, const auto&) { clk::sort(keys, custom_less{}); });
    case query::sort_by_key:
      return sorting(random_keys, x,
                     [](const auto& keys, const auto& values) { clk::sort_by_key(keys, values); });
    case query::reduce_by_key:
      return giving([=] { return clk::reduce_by_key(grouped_keys, x); });
  }
  return {};
}

}  // namespace

template <class T>
contenders with_clk(const inputs<T>& data) {
  return [x = clk::buffer<T>(data.values), random = clk::buffer<word>(data.random_keys),
          grouped = clk::buffer<word>(data.grouped_keys)](query job, std::size_t size) {
    return clk_contender(job, x.slice(0, size), random.slice(0, size), grouped.slice(0, size));
  };
}

FOR_EACH_ELEMENT(with_clk);

}  // namespace bench::grid
