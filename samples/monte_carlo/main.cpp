// Estimates pi by throwing darts at a square. Ctrl-C gives the estimate so far.
#include <atomic>
#include <charconv>
#include <clk/clk.hpp>
#include <csignal>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <stop_token>
#include <string>
#include <string_view>

constexpr int darts_per_item = 1000;

std::atomic<bool> interrupted = false;

void draw_bar(std::uint64_t done, std::uint64_t total) {
  const auto percent = static_cast<std::size_t>(100 * done / total);
  std::cerr << "\r[" << std::string(percent / 2, '#') << std::string(50 - percent / 2, ' ') << "] "
            << percent << '%' << std::flush;
}

int main(int argc, char** argv) {
  const std::string_view argument = argc > 1 ? argv[1] : "2000";
  std::uint32_t millions = 0;
  if (std::from_chars(argument.begin(), argument.end(), millions).ptr != argument.end() ||
      millions == 0 || argc > 2) {
    std::cerr << "usage: monte_carlo [MILLIONS_OF_DARTS]\n";
    return 2;
  }
  std::signal(SIGINT, [](int) { interrupted = true; });

  const clk::buffer<std::uint64_t> hits(1);
  const auto throw_darts = [=](std::uint64_t item) {
    clk::rng random(/*seed=*/314, /*stream=*/item);
    unsigned inside = 0;
    for (int dart = 0; dart < darts_per_item; ++dart) {
      const float x = random.uniform();
      const float y = random.uniform();
      if (x * x + y * y < 1) ++inside;
    }
    clk::atomic_ref(hits[0]) += inside;
  };

  std::stop_source stop;
  std::uint64_t darts = 0;
  const auto show_progress = [&](std::uint64_t done, std::uint64_t total) {
    darts = done * darts_per_item;
    draw_bar(done, total);
    if (interrupted) stop.request_stop();  // a signal handler may not call this itself
  };

  const clk::event run =
      clk::parallel_for(millions * std::uint64_t{1'000'000} / darts_per_item, throw_darts,
                        {.stop = stop.get_token(), .progress = show_progress});

  std::cerr << '\n';
  std::cout << (run.stopped() ? "stopped after " : "finished ") << darts << " darts: pi is about "
            << std::fixed << std::setprecision(6)
            << 4 * static_cast<double>(hits[0]) / static_cast<double>(darts) << '\n';
}
