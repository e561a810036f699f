// Races clk against its peers on the current device, and prints a Markdown table.
#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>

#include "jobs.hpp"

namespace bench {
namespace {

struct job {
  std::string_view name;
  void (*run)(const arena&);
};

constexpr job jobs[] = {
    {"triad", triad},
    {"stencil", stencil},
    {"gather", gather},
    {"scatter_add", scatter_add},
    {"wave_sum", wave_sum},
    {"black_scholes", black_scholes},
    {"nbody", nbody},
    {"raytracer", raytracer},
    {"mandelbrot", mandelbrot},
    {"blur", blur},
    {"dense_matvec", dense_matvec},
    {"binary_search", binary_search},
    {"transpose", transpose},
    {"matmul", matmul},
    {"sparse_matvec", sparse_matvec},
    {"plain_loops", plain_loops},
    {"sum", sum},
    {"parallel_reduce", parallel_reduce},
    {"filtered_sum", filtered_sum},
    {"min", min},
    {"find_first", find_first},
    {"histogram", histogram},
    {"scan", scan},
    {"filter", filter},
    {"sort", sort},
    {"sort_by_key", sort_by_key},
    {"reduce_by_key", reduce_by_key},
    {"host_vector", host_vector},
    {"small_launch", small_launch},
    {"many_ranges", many_ranges},
    {"chain", chain},
    {"host_loop", host_loop},
};

const job& job_called(std::string_view name) {
  const job* found = std::ranges::find(jobs, name, &job::name);
  if (found != std::end(jobs)) return *found;
  std::string usage = "usage: clk-bench [--quick] [job...]\nThe jobs are:";
  for (const job& known : jobs) (usage += ' ') += known.name;
  throw std::runtime_error(usage + "\n--quick checks the results on small inputs.");
}

bool run(std::vector<std::string_view> arguments) {
  const bool is_quick = std::erase(arguments, "--quick") != 0;
  std::vector<job> chosen(arguments.size());
  std::ranges::transform(arguments, chosen.begin(), job_called);
  if (chosen.empty()) chosen.assign(std::begin(jobs), std::end(jobs));

  time_only_best_variants();
  const clk::device device = clk::current_device();
  if (device.is_host()) throw std::runtime_error("the peers need an OpenCL device; run clk-info");
  const int power = is_quick ? 16 : device.is_gpu() ? 27 : 24;
  const round_count rounds = is_quick ? round_count{1, 1} : round_count{11, 101};
  std::printf("%s, driver %s, 2^%d elements, medians of %d to %d\n\n", device.name().c_str(),
              device.driver_version().c_str(), power, rounds.fewest, rounds.most);

  scoreboard board(rounds);
  const arena here{board, std::size_t{1} << power, device.is_gpu(), device.is_nvidia()};
  copy(here);
  for (const job& next : chosen) next.run(here);
  std::printf("\nThe fastest copy moved %.0f GB/s, counting reads and writes.\n",
              board.copy_gigabytes_per_second());
  return board.clk_was_right();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  if (bench::run({argv + 1, argv + argc})) return 0;
  throw std::runtime_error("clk computed a wrong result");
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
