// Programs of several kernels, which survival_test.py runs while others are built in the
// background.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <clk/clk.hpp>
#include <filesystem>
#include <thread>
#include <utility>

#include "scenarios.hpp"

namespace {

template <int Step>
void add_step(const clk::buffer<int>& from, const clk::buffer<int>& to) {
  clk::parallel_for(to.size(), [=](std::size_t i) { to[i] = from[i] + Step; });
}

void await_programs(std::uint64_t count) {
  while (clk::statistics().programs_compiled < count) usleep(1000);
}

/// The second kernel is what starts the building ahead.
void launch_two() {
  const clk::buffer<int> first(4), second(4);
  add_step<1>(first, second);
  add_step<2>(second, first);
  require(first[3] == 3, "both launches ran");
}

void launch_in_turn() {
  launch_two();
  const clk::buffer<int> first(4), second(4);
  await_programs(3);
  add_step<3>(first, second);
  await_programs(5);  // its better variant, and the next kernel
  add_step<4>(second, first);
  add_step<3>(first, second);
  require(second[3] == 10, "every launch ran");
}

/// The driver holds all builds in the background until the gate's folder exists.
void launch_many_variants() {
  const clk::buffer<int> first(4), second(4);
  add_step<1>(first, second);
  add_step<1>(second, second);
  add_step<1>(second.slice(1, 3), first.slice(1, 3));
  require(first.to_vector() == std::vector{0, 3, 3, 3}, "every launch ran");
  std::cout << "compiled " << clk::statistics().programs_compiled << '\n';
  std::filesystem::create_directory(arguments.at(0));
  await_programs(4);
}

template <int... Step>
void add_steps(const clk::buffer<int>& first, const clk::buffer<int>& second) {
  (add_step<Step>(Step % 2 == 0 ? first : second, Step % 2 == 0 ? second : first), ...);
}

void launch_after_helpers() {
  const clk::buffer<int> first(4), second(4);
  add_steps<10, 11>(first, second);
  await_programs(2 + 10);  // all the others but one
  require(waitpid(-1, nullptr, WNOHANG) == -1, "the program has no child");
  add_steps<12, 13, 14, 15, 16, 17>(first, second);
  require(first[3] == 108, "every launch ran");
  require(clk::statistics().programs_from_cache >= 5, "the guesses were right");
}

void exit_from_thread() {
  std::jthread([] {
    launch_two();
    std::exit(0);
  }).join();
}

void fork_and_exit() {
  launch_two();
  const pid_t child = fork();
  if (child == 0) std::exit(0);
  int status = -1;
  waitpid(child, &status, 0);
  require(status == 0, "the child exits cleanly");
}

void unload_plugin() {
  launch_two();
  void* const plugin = dlopen(arguments.at(0).c_str(), RTLD_NOW);
  require(plugin != nullptr, "the plug-in loads");
  const clk::buffer<int> total(1);
  reinterpret_cast<void (*)(const clk::buffer<int>&, int)>(dlsym(plugin, "add_global_to"))(total,
                                                                                           0);
  dlclose(plugin);
  add_step<5>(total, total);
  require(total[0] == 25, "every launch ran");
}

}  // namespace

int main(int argc, char** argv) {
  const scenario_table scenarios{SCENARIO(launch_two),          SCENARIO(launch_in_turn),
                                 SCENARIO(exit_from_thread),    SCENARIO(launch_many_variants),
                                 SCENARIO(fork_and_exit),       SCENARIO(unload_plugin),
                                 SCENARIO(launch_after_helpers)};
  require(argc >= 2, "a scenario is named");
  arguments.assign(argv + 2, argv + argc);
  return attempt(scenarios.at(argv[1])) ? 0 : 3;
}
