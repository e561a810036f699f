// algorithms SIZE [NAME...]: times standard algorithms, and prints "name milliseconds checksum".
//
// It is built once for each contender: with STDPAR, on oneTBB, with -DSERIAL, or by nvcc on Thrust.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#ifdef __NVCC__
#include <thrust/adjacent_difference.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/logical.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/unique.h>
#define CALL(name, ...) thrust::name(__VA_ARGS__)
#define ANYWHERE __host__ __device__
#define INNER_PRODUCT(...) CALL(inner_product, __VA_ARGS__)
using numbers = thrust::device_vector<unsigned>;
#else
#include <execution>
#ifdef SERIAL
#define CALL(name, ...) std::name(__VA_ARGS__)
#else
#define CALL(name, ...) std::name(std::execution::par_unseq, __VA_ARGS__)
#endif
#define ANYWHERE
#define INNER_PRODUCT(...) CALL(transform_reduce, __VA_ARGS__)
using numbers = std::vector<unsigned>;
#endif

#define ALL(range) (range).begin(), (range).end()

namespace {

struct step {
  ANYWHERE void operator()(unsigned& x) const { x = 3 * x + 1; }
};
struct mix {
  unsigned factor;
  ANYWHERE unsigned operator()(unsigned x, unsigned y) const { return x + factor * y; }
};
struct is_odd {
  ANYWHERE bool operator()(unsigned x) const { return x % 2 != 0; }
};
struct is_huge {
  ANYWHERE bool operator()(unsigned x) const { return x == UINT32_MAX; }
};
struct by_high_bits {
  ANYWHERE bool operator()(unsigned x, unsigned y) const { return x >> 4 < y >> 4; }
};

void finish() {
#ifdef __NVCC__
  cudaDeviceSynchronize();
#elif defined(CLK_MANAGED)
  clk::finish();
#endif
}

/// Below `size`, so that some are equal.
std::vector<unsigned> random_numbers(std::size_t size, std::uint64_t state) {
  std::vector<unsigned> all(size);
  for (unsigned& each : all) {
    state = state * 6364136223846793005 + 1442695040888963407;
    each = static_cast<unsigned>((state >> 32) * size >> 32);
  }
  return all;
}

class contest {
 public:
  contest(std::size_t size, std::vector<std::string> wanted)
      : a(random_numbers(size, 1)),
        b(random_numbers(size, 2)),
        out(size),
        wanted_(std::move(wanted)) {}

  /// The best of several runs. Each finds a copy of `a` in `out`, and gives a number.
  template <class Job>
  void time(const char* name, const Job& job) {
    if (!wanted_.empty() && std::count(ALL(wanted_), name) == 0) return;
    const bool is_small = a.size() < 10000;
    std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
    std::uint64_t result = 0;
    for (int round = 0; round < (is_small ? 2000 : 5); ++round) {
      CALL(copy, ALL(a), out.begin());
      if (!is_small) finish();
      const auto start = std::chrono::steady_clock::now();
      result = static_cast<std::uint64_t>(job());
      if (!is_small) finish();
      best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    // What lies past the end that an algorithm gives is unspecified.
    const auto end = result != 0 && result < out.size() ? out.begin() + result : out.end();
    std::printf("%s %.6f %x\n", name, best.count(),
                INNER_PRODUCT(out.begin(), end, b.begin(), static_cast<unsigned>(result)));
    std::fflush(stdout);
  }

  numbers a;
  numbers b;
  numbers out;

 private:
  std::vector<std::string> wanted_;
};

}  // namespace

#define TIME(name, ...) all.time(name, [&] { return __VA_ARGS__; })

int main(int count, char** words) {
  if (count < 2) return std::fputs("usage: algorithms SIZE [NAME...]\n", stderr), 2;
  contest all(std::stoul(words[1]), {words + 2, words + count});
  numbers& a = all.a;
  numbers& b = all.b;
  numbers& out = all.out;
  const auto start = out.begin();

  TIME("for_each", CALL(for_each, ALL(out), step{}), 0);
  TIME("transform", CALL(transform, ALL(a), b.begin(), start, mix{3}) - start);
  TIME("fill", CALL(fill, ALL(out), 7U), 0);
  TIME("copy", CALL(copy, ALL(b), start) - start);
  TIME("replace_if", CALL(replace_if, ALL(out), is_odd{}, 0U), 0);
  TIME("reverse", CALL(reverse, ALL(out)), 0);
  TIME("adjacent_difference", CALL(adjacent_difference, ALL(a), start) - start);
  TIME("reduce", CALL(reduce, ALL(a)));
  TIME("transform_reduce", INNER_PRODUCT(ALL(a), b.begin(), 0U));
  TIME("count_if", CALL(count_if, ALL(a), is_odd{}));
  TIME("min_element", CALL(min_element, ALL(a)) - a.begin());
  TIME("minmax_element", CALL(minmax_element, ALL(a)).first - a.begin());
  TIME("find_if", CALL(find_if, ALL(a), is_huge{}) - a.begin());
  TIME("equal", CALL(equal, ALL(a), start));
  TIME("inclusive_scan", CALL(inclusive_scan, ALL(a), start) - start);
  TIME("exclusive_scan", CALL(exclusive_scan, ALL(a), start, 1U) - start);
  TIME("copy_if", CALL(copy_if, ALL(a), start, is_odd{}) - start);
  TIME("remove_if", CALL(remove_if, ALL(out), is_odd{}) - start);
  TIME("stable_partition", CALL(stable_partition, ALL(out), is_odd{}) - start);
  TIME("sort", CALL(sort, ALL(out)), 0);
  TIME("stable_sort", CALL(stable_sort, ALL(out), by_high_bits{}), 0);

  const auto middle = a.begin() + a.size() / 2;
  CALL(sort, a.begin(), middle);
  CALL(sort, middle, a.end());
  TIME("unique", CALL(unique, ALL(out)) - start);
  TIME("merge", CALL(merge, a.begin(), middle, middle, a.end(), start) - start);
  TIME("set_intersection",
       CALL(set_intersection, a.begin(), middle, middle, a.end(), start) - start);
  TIME("set_union", CALL(set_union, a.begin(), middle, middle, a.end(), start) - start);
}
