// Races each query against CUB, or else the parallel standard algorithms, over sizes of elements
// and of inputs. It prints a Markdown table.
#include <algorithm>
#include <clk/device.hpp>
#include <clk/query/rng.hpp>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string_view>

#include "grid.hpp"

namespace bench::grid {
namespace {

struct named_query {
  std::string_view name;
  query job;
};

constexpr named_query all_queries[] = {
    {"sum", query::sum},
    {"reduce", query::reduce},
    {"min", query::min},
    {"count", query::count},
    {"any_of", query::any_of},
    {"histogram", query::histogram},
    {"scan", query::scan},
    {"custom_scan", query::custom_scan},
    {"filter", query::filter},
    {"sort", query::sort},
    {"custom_sort", query::custom_sort},
    {"sort_by_key", query::sort_by_key},
    {"reduce_by_key", query::reduce_by_key},
};

named_query query_called(std::string_view name) {
  const named_query* found = std::ranges::find(all_queries, name, &named_query::name);
  if (found != std::end(all_queries)) return *found;
  std::string usage = "usage: clk-grid [--quick] [query...]\nThe queries are:";
  for (const named_query& known : all_queries) (usage += ' ') += known.name;
  throw std::runtime_error(usage + "\n--quick checks the results on small inputs.");
}

template <class T>
std::vector<T> random_elements(std::size_t count, int seed) {
  std::vector<T> elements(count);
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i) {
    clk::rng random(seed, i);
    word bits[] = {random(), random(), random(), random()};
    if (low_byte(bits[0]) == 255) bits[0] -= 1 + bits[1] % 255;
    std::memcpy(&elements[i], bits, sizeof(T));
  }
  return elements;
}

class table {
 public:
  table(std::vector<named_query> queries, std::vector<std::size_t> sizes, round_count rounds)
      : queries_(std::move(queries)),
        sizes_(std::move(sizes)),
        rounds_(rounds),
        random_keys_(random_elements<word>(sizes_.back(), 1)),
        grouped_keys_(random_keys_) {
    word group = 0;  // runs are 16 long on average
    for (word& key : grouped_keys_) key = group += key >> 28 == 0 ? 1 : 0;
    std::printf("| query | bytes |");
    for (const std::size_t size : sizes_) std::printf(" %zu |", size);
    std::printf("\n| --- | ---: |");
    for (std::size_t i = 0; i < sizes_.size(); ++i) std::printf(" ---: |");
    std::puts("");
  }

  template <class T>
  void add_rows() {
    const std::vector<T> values = random_elements<T>(sizes_.back(), 2);
    const inputs<T> data{values, random_keys_, grouped_keys_};
    const contenders ours = with_clk(data);
    const contenders theirs = peers_for(data);
    for (const auto& [name, job] : queries_) {
      if (!theirs(job, 1).run) continue;
      std::printf("| %s | %zu |", std::string(name).c_str(), sizeof(T));
      for (const std::size_t size : sizes_) add_cell(ours(job, size), theirs(job, size));
      std::puts("");
      std::fflush(stdout);
    }
  }

  void finish() const {
    std::printf("\nThe geometric mean of %d ratios is %.3f.\n", cells_, std::exp(logs_ / cells_));
    if (!agree_) throw std::runtime_error("clk and its peer computed different results");
  }

  static bool has_cub() { return CLK_BENCH_CUDA != 0 && clk::current_device().is_nvidia(); }

 private:
  template <class T>
  static contenders peers_for(const inputs<T>& data) {
#if CLK_BENCH_CUDA
    if (has_cub()) return with_cub(data);
#endif
    return with_tbb(data);
  }

  void add_cell(const contender& ours, const contender& theirs) {
    const std::vector<double> times = median_times({ours, theirs}, rounds_);
    const bool is_same = ours.result() == theirs.result();
    std::printf(" %.2f (%.0f)%s |", times[0] / times[1], 1000 * times[0],
                is_same ? "" : " differs");
    agree_ = agree_ && is_same;
    logs_ += std::log(times[0] / times[1]);
    ++cells_;
  }

  std::vector<named_query> queries_;
  std::vector<std::size_t> sizes_;
  round_count rounds_;
  std::vector<word> random_keys_;
  std::vector<word> grouped_keys_;
  double logs_ = 0;
  int cells_ = 0;
  bool agree_ = true;
};

void run(std::vector<std::string_view> arguments) {
  const bool is_quick = std::erase(arguments, "--quick") != 0;
  std::vector<named_query> chosen(arguments.size());
  std::ranges::transform(arguments, chosen.begin(), query_called);
  if (chosen.empty()) chosen.assign(std::begin(all_queries), std::end(all_queries));

  time_only_best_variants();
  const clk::device device = clk::current_device();
  std::vector<std::size_t> sizes{1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
  sizes.resize(is_quick ? 2 : table::has_cub() ? 6 : 5);
  std::printf("%s, driver %s: clk's time over %s, and in brackets clk's microseconds\n\n",
              device.name().c_str(), device.driver_version().c_str(),
              table::has_cub() ? "CUB's" : "oneTBB's");
  using namespace std::chrono_literals;
  table grid(chosen, sizes, is_quick ? round_count{1, 1} : round_count{5, 51, 40ms});
  grid.add_rows<std::uint8_t>();
  grid.add_rows<std::uint32_t>();
  grid.add_rows<std::uint64_t>();
  grid.add_rows<record>();
  grid.finish();
}

}  // namespace
}  // namespace bench::grid

int main(int argc, char** argv) try {
  bench::grid::run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
