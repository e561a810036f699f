// Scenarios in which the process's signals, limits or driver stand in the runtime's way.
#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "kernels.hpp"
#include "scenarios.hpp"

namespace {

void exit_in_handler() {
  const clk::buffer<int> values{1};
  clk::launch<spin_while_odd>(1, clk::buffer<int>{2}).wait();
  std::signal(SIGALRM, [](int) { std::exit(7); });
  const clk::event endless = clk::launch<spin_while_odd>(1, values);
  if (arguments.at(0) == "finishing at exit") std::atexit(clk::finish);
  ualarm(100'000, 0);
  if (arguments.at(0) == "waiting") endless.wait();
  for (;;) pause();
}

/// Launches have no event unless the program shows that it waits for them while later ones run.
void wait_before_endless_kernel() {
  const clk::buffer<int> values(1), even{2}, odd{1};
  for (int warm = 0; warm < 2; ++warm) {
    clk::launch<scramble>(1, 1, values);
    clk::launch<spin_while_odd>(1, even);
    clk::finish();
  }
  const bool holds_event = arguments.at(0) == "event";
  if (!holds_event) {
    clk::launch<scramble>(1, 1, values);
    clk::launch<spin_while_odd>(1, even);
    require(values.to_vector()[0] == scrambled(0, 3), "the first wait is for both");
  }
  clk::event held = clk::launch<scramble>(1, 1, values);
  if (!holds_event) held = {};
  clk::launch<spin_while_odd>(1, odd);
  held.wait();
  require(values.to_vector()[0] == scrambled(0, holds_event ? 3 : 4), "it has run");
  std::_Exit(0);
}

void take_child_signal() {
  struct sigaction action{};
  action.sa_handler = SIG_IGN;
  if (arguments.at(0) == "reap") {
    action.sa_handler = [](int) {
      while (waitpid(-1, nullptr, WNOHANG) > 0) {
      }
    };
  }
  sigaction(SIGCHLD, &action, nullptr);
  one_launch();
  struct sigaction after{};
  sigaction(SIGCHLD, nullptr, &after);
  require(after.sa_handler == action.sa_handler, "the program keeps its action");
}

void leave_room(std::size_t mebibytes) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * getpagesize() + (mebibytes << 20), RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
}

void outgrow_freed_buffer() {
  clk::use(clk::host_device());
  leave_room(100);
  clk::buffer<char>(60 << 20)[0] = 1;
  require(clk::buffer<char>(70 << 20).back() == 0, "the second is as new");
}

void outgrow_freed_device_memory() {
  for (const int mebibytes : {6, 7}) {
    const clk::buffer<int> values(mebibytes << 18);
    clk::launch<add>(1, mebibytes, values);
    require(values.slice(0, 1)[0] == mebibytes, "the launch ran");
  }
}

void build_without_room() {
  const clk::queue opens_the_device;
  leave_room(std::stoul(arguments.at(0)));
  attempt(one_launch);
}

void count_usable_cores() {
  one_launch();
  cpu_set_t all{};
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    cpu_set_t own{};
    sched_getaffinity(std::stoi(task.path().filename()), sizeof own, &own);
    CPU_OR(&all, &all, &own);
  }
  std::cout << CPU_COUNT(&all) << '\n';
}

sigjmp_buf after_fault;

/// The program's own handler, installed late, gets its own faults and no others.
void share_fault_signal() {
  const clk::buffer<int> values(1);
  volatile int& old = values[0];
  clk::launch<add>(1, 1, values);
  old = old + 1;
  if (arguments.at(0) == "handled") std::signal(SIGSEGV, [](int) { siglongjmp(after_fault, 1); });
  clk::launch<add>(1, 1, values);
  std::cout << old << '\n';
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  void* const forbidden = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (sigsetjmp(after_fault, 1) == 0) *static_cast<volatile char*>(forbidden) = 1;
  clk::launch<add>(1, 1, values);
  std::cout << old << '\n';
}

void use_old_pointers() {
  sigset_t all;
  sigfillset(&all);
  if (!arguments.empty()) pthread_sigmask(SIG_BLOCK, &all, nullptr);
  for (const std::size_t size : {1, 100'000}) {
    const clk::buffer<int> values(size);
    const std::span<int> old = values;
    for (int round = 0; round < 3; ++round) {
      clk::launch<add>(size, 1, values);
      old.back() *= 2;
    }
    require(old.back() == 14, "no write is lost");
  }
  static const clk::buffer<int> protected_at_exit(1);
  protected_at_exit[0] = 1;
  clk::launch<add>(1, 1, protected_at_exit);
}

void load_waiting_plugin() {
  setenv("PLUGIN_WAITS", "1", 1);
  if (arguments.size() > 1) clk::launch<scramble>(1, 1, clk::buffer<int>(1));
  void* const plugin = dlopen(arguments.at(0).c_str(), RTLD_NOW);
  require(plugin != nullptr, "the plug-in loads");
  dlclose(plugin);
}

/// The default queue waits for a kernel on another, which the driver has yet to load.
void load_plugin_behind_queue() {
  setenv("PLUGIN_FINISHES", "1", 1);
  const clk::buffer<int> values(1);
  clk::launch<add>(1, 1, values).wait();
  const clk::queue other;
  other.launch<scramble>(1, 1, values).wait();
  other.launch<scramble>(1, 500'000'000, values);
  other.launch<set_all>(1, 7, values);
  clk::launch<add>(1, 1, values);
  require(dlopen(arguments.at(0).c_str(), RTLD_NOW) != nullptr, "the plug-in loads");
  std::cout << values[0] << '\n';
}

void fill_and_copy_gibibytes() {
  const clk::buffer<char> marks((std::size_t{1} << 31) + 1, clk::uninitialized);
  marks.fill(1);
  static_cast<void>(marks.clone());
  clk::finish();
}

void count_in_64_bits() {
  attempt([] { clk::launch<count_wide>(4, clk::buffer<std::uint64_t>(1)); });
  one_launch();
}

void launch_in_all_shapes() {
  for (const int rows : {1, 300}) {
    const clk::buffer<int> values(rows * 1000);
    clk::launch<add>(values.size(), -1, values);
    clk::launch<visit_2d>({rows, 1000}, 1000, values);
    for (int i = 0; i < rows * 1000; ++i) require(values[i] == i, "each index runs once");
  }
}

void exceed_32_bits() {
  attempt([] { clk::launch<add>(1, 1, clk::buffer<int>(std::size_t{1} << 29)); });
  attempt([] { clk::launch<mark_groups>(clk::groups(1LL << 32, 64), clk::buffer<int>(1)); });
}

/// Whichever the device does, it may not be wrong in silence.
void loop_for_long() {
  for (const int rounds : {1000, 1'000'000}) {
    const clk::buffer<int> values(1);
    attempt([&] {
      clk::launch<scramble>(1, rounds, values);
      std::cout << (values[0] == scrambled(0, rounds) ? "right\n" : "wrong\n");
    });
  }
}

void print_device_name() { std::cout << clk::current_device().name() << '\n'; }

}  // namespace

scenario_table hardships() {
  return {SCENARIO(wait_before_endless_kernel),
          SCENARIO(exit_in_handler),
          SCENARIO(take_child_signal),
          SCENARIO(outgrow_freed_buffer),
          SCENARIO(outgrow_freed_device_memory),
          SCENARIO(build_without_room),
          SCENARIO(count_usable_cores),
          SCENARIO(share_fault_signal),
          SCENARIO(use_old_pointers),
          SCENARIO(load_waiting_plugin),
          SCENARIO(fill_and_copy_gibibytes),
          SCENARIO(count_in_64_bits),
          SCENARIO(launch_in_all_shapes),
          SCENARIO(exceed_32_bits),
          SCENARIO(loop_for_long),
          SCENARIO(print_device_name),
          SCENARIO(load_plugin_behind_queue)};
}
