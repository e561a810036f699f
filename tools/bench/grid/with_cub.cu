// CUB. Outputs and scratch memory already exist. What clk gives the host, a value or a length, is
// copied to the host here too.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <memory>
#include <type_traits>

#include "../cuda_support.cuh"
#include "grid.hpp"

namespace bench::grid {
namespace {

template <class T>
struct add {
  ANYWHERE T operator()(const T& a, const T& b) const { return static_cast<T>(a + b); }
};

struct lesser {
  template <class T>
  ANYWHERE T operator()(const T& a, const T& b) const {
    return custom_less{}(b, a) ? b : a;
  }
};

struct one_if_kept {
  template <class T>
  ANYWHERE std::size_t operator()(const T& x) const {
    return is_half_of_all{}(x) ? 1 : 0;
  }
};

template <class T>
std::string sample_at(const T* elements, std::size_t size) {
  return sample_of<T>(size, [&](T* to, std::size_t first, std::size_t count) {
    cuda::copy_bytes(to, elements + first, count * sizeof(T));
  });
}

template <class T, class Algorithm>
contender giving_value(Algorithm algorithm) {
  const auto result = std::make_shared<T>();
  return {{[=] { *result = cuda::fetch_from_cub<T>(1, algorithm)[0]; }},
          [=] { return bytes_of(*result); }};
}

/// `result(length)` gives the bytes.
template <class Algorithm, class Result>
contender giving_length(Algorithm algorithm, Result result) {
  const auto length = std::make_shared<int>();
  return {{[=] { *length = cuda::fetch_from_cub<int>(1, algorithm)[0]; }},
          [=] { return result(*length); }};
}

template <class Algorithm, class Result>
contender giving_arrays(Algorithm algorithm, Result result) {
  const auto run = [=] {
    cuda::run_cub(algorithm);
    cuda::finish();
  };
  return {{run}, result};
}

template <class T>
struct cub_arrays {
  T first_value;
  cuda::array<T> values;
  cuda::words random_keys;
  cuda::words grouped_keys;
  std::shared_ptr<void> out = cuda::allocate(values.size() * sizeof(T));
  std::shared_ptr<void> out_keys = cuda::allocate(values.size() * sizeof(word));
};

template <class T>
contender cub_contender(query job, int n, const cub_arrays<T>& arrays) {
  using total = typename total_of<T>::type;
  using std::size_t;
  const T* const x = arrays.values.data();
  T* const out = static_cast<T*>(arrays.out.get());
  word* const out_keys = static_cast<word*>(arrays.out_keys.get());
  const auto values = [=](int length) { return sample_at(out, length); };
  const auto pairs = [=](int length) { return sample_at(out_keys, length) + values(length); };
  const auto reduce = [=](auto op, auto init) {
    return giving_value<decltype(init)>([=](void* space, size_t& bytes, decltype(init)* result) {
      return cub::DeviceReduce::Reduce(space, bytes, x, result, n, op, init);
    });
  };
  const auto scan = [=](auto op) {
    return giving_arrays(
        [=](void* space, size_t& bytes) {
          return cub::DeviceScan::InclusiveScan(space, bytes, x, out, op, n);
        },
        [=] { return values(n); });
  };
  // CUB has tunings of its own for the standard operator.
  using plus = std::conditional_t<std::is_integral_v<T>, ::cuda::std::plus<>, add<T>>;

  switch (job) {
    case query::sum:
      return reduce(plus{}, total{});
    case query::reduce:
      return reduce(custom_join{}, T{});
    case query::min:
      return reduce(lesser{}, arrays.first_value);
    case query::count:
      return giving_value<size_t>([=](void* space, size_t& bytes, size_t* result) {
        return cub::DeviceReduce::TransformReduce(space, bytes, x, result, n, ::cuda::std::plus<>{},
                                                  one_if_kept{}, size_t{0});
      });
    case query::any_of:  // nothing matches, so a search could not stop early
      return giving_value<char>([=](void* space, size_t& bytes, char* result) {
        return cub::DeviceReduce::TransformReduce(space, bytes, x, result, n,
                                                  ::cuda::std::logical_or<>{}, is_absent{}, false);
      });
    case query::histogram:
      if constexpr (sizeof(T) == 1) {
        const cuda::words counts(256);
        return giving_arrays(
            [=](void* space, size_t& bytes) {
              return cub::DeviceHistogram::HistogramEven(space, bytes, x, counts.data(), 257, 0,
                                                         256, n);
            },
            [=] {
              const std::vector<word> narrow = counts.to_vector();
              return sample_of<std::uint64_t>(256, [&](std::uint64_t* to, size_t, size_t) {
                std::copy(narrow.begin(), narrow.end(), to);
              });
            });
      }
      break;
    case query::scan:
      return scan(plus{});
    case query::custom_scan:
      return scan(custom_join{});
    case query::filter:
      return giving_length(
          [=](void* space, size_t& bytes, int* length) {
            return cub::DeviceSelect::If(space, bytes, x, out, length, n, is_half_of_all{});
          },
          values);
    case query::sort:
      if constexpr (std::is_integral_v<T>) {
        return giving_arrays(
            [=](void* space, size_t& bytes) {
              return cub::DeviceRadixSort::SortKeys(space, bytes, x, out, n);
            },
            [=] { return values(n); });
      }
      break;
    case query::custom_sort: {
      contender in_place = giving_arrays(
          [=](void* space, size_t& bytes) {
            return cub::DeviceMergeSort::StableSortKeys(space, bytes, out, n, custom_less{});
          },
          [=] { return values(n); });
      in_place.reset = [=] { cuda::copy_bytes(out, x, n * sizeof(T)); };
      return in_place;
    }
    case query::sort_by_key:
      return giving_arrays(
          [=, keys = arrays.random_keys.data()](void* space, size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(space, bytes, keys, out_keys, x, out, n);
          },
          [=] { return pairs(n); });
    case query::reduce_by_key:
      return giving_length(
          [=, keys = arrays.grouped_keys.data()](void* space, size_t& bytes, int* length) {
            return cub::DeviceReduce::ReduceByKey(space, bytes, keys, out_keys, x, out, length,
                                                  plus{}, n);
          },
          pairs);
  }
  return {};
}

}  // namespace

template <class T>
contenders with_cub(const inputs<T>& data) {
  const cub_arrays<T> arrays{data.values[0], cuda::array<T>(data.values),
                             cuda::words(data.random_keys), cuda::words(data.grouped_keys)};
  return [arrays](query job, std::size_t size) {
    return cub_contender(job, static_cast<int>(size), arrays);
  };
}

FOR_EACH_ELEMENT(with_cub);

}  // namespace bench::grid
