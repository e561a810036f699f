// Whole-process situations that survival_test.py puts the runtime in. Each prints what it observes.
#include <dlfcn.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <barrier>
#include <clocale>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "kernels.hpp"
#include "scenarios.hpp"

namespace {

bool all_are(std::span<const int> values, int expected) {
  return std::ranges::count(values, expected) == std::ssize(values);
}

void in_locale() {
  std::locale::global(std::locale(""));
  require(*std::localeconv()->decimal_point == ',', "the locale has decimal commas");
  one_launch();
}

/// Counts the threads that are held to one core, and their cores.
void count_pinned_threads() {
  clk::launch<add>(1, 1, clk::buffer<int>(1)).wait();
  int pinned = 0;
  cpu_set_t taken{};
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    cpu_set_t cores{};
    sched_getaffinity(std::stoi(task.path().filename()), sizeof cores, &cores);
    if (CPU_COUNT(&cores) != 1) continue;
    ++pinned;
    CPU_OR(&taken, &taken, &cores);
  }
  std::cout << pinned << " on " << CPU_COUNT(&taken) << '\n';
}

void print_variable() {
  require(!clk::devices().empty(), "drivers are loaded");
  const char* const value = std::getenv(arguments.at(0).c_str());
  std::cout << (value != nullptr ? value : "unset") << '\n';
}

void name_device() {
  const std::vector<clk::device> all = clk::devices();
  std::cout << std::ranges::find(all, clk::current_device()) - all.begin() << '\n';
}

void race_first_launch() {
  const clk::buffer<int> shared(64);
  std::barrier start(8);
  const auto work = [&](int amount) {
    const clk::queue own;
    const clk::buffer<int> mine(64);
    std::vector<int> host(64);
    start.arrive_and_wait();
    for (int round = 1; round <= 100; ++round) {
      own.launch<add>(64, amount, mine);
      clk::launch<add>(64, amount, host);
      own.launch<add>(64, amount, shared).then([mine] { return mine.size(); });
      require(all_are(mine, amount * round) && all_are(host, amount * round),
              "no launch is mixed up");
    }
  };
  std::vector<std::jthread> threads;
  for (int amount = 1; amount <= 8; ++amount) threads.emplace_back(work, amount);
  threads.clear();
  clk::finish();
  require(all_are(shared, 3600), "every launch reaches the shared buffer");
}

void return_after_launch() { clk::launch<add>(1000, 1, clk::buffer<int>(1000)); }

void exit_from_thread() {
  std::jthread([] {
    return_after_launch();
    std::exit(0);
  }).join();
}

struct global_user {
  ~global_user() {
    if (!used) return;
    clk::launch<scramble>(1, 3, values);  // a kernel that has not been built
    std::cout << (values[0] == scrambled(6, 3) ? "right" : "wrong") << " at exit\n";
  }

  clk::buffer<int> values{5};
  bool used = false;
} global;

void use_global() {
  global.used = true;
  clk::launch<add>(1, 1, global.values);
}

void leave_failure() {
  clk::launch<gather>(1, clk::buffer<int>{7}, clk::buffer<int>(2), clk::buffer<int>(1));
  std::cout << "main is over\n";
}

void reopen_plugin() {
  const clk::buffer<int> total(1);
  clk::launch<add>(1, 0, total);
  for (const int index : {0, 0, 4}) {
    void* plugin = dlopen(arguments.at(0).c_str(), RTLD_NOW);
    require(plugin != nullptr, "the plug-in loads");
    reinterpret_cast<void (*)(const clk::buffer<int>&, int)>(dlsym(plugin, "add_global_to"))(total,
                                                                                             index);
    dlclose(plugin);
    require(dlopen(arguments.at(0).c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr, "it is unloaded");
    attempt([&] { std::cout << total[0] << '\n'; });
  }
  require(dlopen(arguments.at(0).c_str(), RTLD_NOW) != nullptr, "it stays loaded until exit");
}

void launch_in_child() {
  const auto in_child = [](auto action) {
    if (fork() == 0) {
      alarm(30);
      attempt(action);
      std::exit(0);
    }
    int status = -1;
    wait(&status);
    require(status == 0, "the child exits cleanly");
  };
  const clk::buffer<int> values(100'000);
  in_child(one_launch);  // nothing has started yet, so this works
  clk::launch<add>(values.size(), 1, values);
  in_child([&] { clk::launch<add>(values.size(), 1, values); });
  require(all_are(values, 1), "the parent goes on");
}

void divide_by_zero() {
  one_launch();
  volatile int zero = 0;
  std::cout << 7 / zero;
}

template <class Step>
void print_growth(int steps, Step step) {
  const auto peak_after = [&](int count) {
    for (int i = 0; i < count; ++i) step();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const long warm = peak_after(steps / 10);
  std::cout << peak_after(steps - steps / 10) - warm << '\n';
}

void launch_without_waiting() {
  const clk::buffer<int> total(1);
  print_growth(1'000'000, [&] { clk::launch<add>(1, 1, total); });
  require(total[0] == 1'000'000, "every launch ran");
}

void churn_buffers() {
  const clk::buffer<int> total(1);
  print_growth(1'000'000, [&] { clk::launch<accumulate>(1, clk::buffer<int>{1}, total); });
  print_growth(100, [&] {
    const clk::buffer<int> large(4 << 20, clk::uninitialized);
    clk::launch<add>(large.size(), 1, large);
  });
  require(total[0] == 2'000'000, "every launch ran");
}

/// Reaches most OpenCL calls. Whichever one fails, trying again must work.
void retry_after_errors() {
  const auto with_retry = [](auto step) {
    if (attempt(step)) return;
    clk::finish();
    step();
  };
  if (!attempt(clk::current_device)) return;
  clk::buffer<int> bystander;
  with_retry([&] {
    bystander = clk::buffer<int>{1, 2};
    clk::launch<add>(2, 1, bystander).wait();
  });
  with_retry([] {
    const clk::buffer<int> values(1 << 20);
    clk::launch<add>(values.size(), 2, values);
    std::vector<int> host(2);
    clk::queue().launch<gather>(2, clk::buffer<int>(2, 1), values.clone(), host);
    require(all_are(host, 2) && all_are(values, 2), "the results are right");
  });
  with_retry([&] { require(bystander.to_vector() == std::vector{2, 3}, "bystanders are intact"); });
}

void lack_fp64() {
  attempt([] { clk::launch<scale_doubles>(1, 2.0, clk::buffer<double>(1)); });
  one_launch();
}

void meet_minimum_limits() {
  const clk::buffer<int> values(100'000);
  clk::launch<add>(0, 1, values);
  clk::launch<add>(values.size(), -1, values);
  clk::launch<visit_2d>({100, 1000}, 1000, values);
  attempt([] { clk::launch<add>(1, 1, clk::buffer<int>(40 << 20)); });
  require(values[0] == 0 && values[99'999] == 99'999, "launches fit the limits");
}

}  // namespace

void one_launch() {
  const clk::buffer<float> values{3, 5};
  clk::launch<scale>(2, 3.0f, values);
  require(values[0] == 4.5f && values[1] == 7.5f, "the result is right");
  const clk::counters counted = clk::statistics();
  std::cout << "compiled " << counted.programs_compiled << ", loaded "
            << counted.programs_from_cache << '\n';
}

int main(int argc, char** argv) {
  scenario_table scenarios{SCENARIO(one_launch),
                           SCENARIO(in_locale),
                           SCENARIO(name_device),
                           SCENARIO(race_first_launch),
                           SCENARIO(return_after_launch),
                           SCENARIO(exit_from_thread),
                           SCENARIO(use_global),
                           SCENARIO(leave_failure),
                           SCENARIO(reopen_plugin),
                           SCENARIO(launch_in_child),
                           SCENARIO(divide_by_zero),
                           SCENARIO(launch_without_waiting),
                           SCENARIO(churn_buffers),
                           SCENARIO(retry_after_errors),
                           SCENARIO(lack_fp64),
                           SCENARIO(meet_minimum_limits),
                           SCENARIO(count_pinned_threads),
                           SCENARIO(print_variable)};
  scenarios.merge(hardships());
  std::cout << std::unitbuf;  // a forked child must not inherit pending output
  require(argc >= 2, "a scenario is named");
  arguments.assign(argv + 2, argv + argc);
  return attempt(scenarios.at(argv[1])) ? 0 : 3;
}
