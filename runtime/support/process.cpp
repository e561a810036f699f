#include "support/process.hpp"

#include <pthread.h>

#include <atomic>
#include <charconv>
#include <clk/error.hpp>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include "support/own_allocations.hpp"

namespace clk::detail {
namespace {

std::atomic<bool> forked{false};
std::atomic<bool> exiting{false};
std::atomic<bool> abandoned{false};

std::optional<unsigned> first_number_in(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    const std::string_view text = environment(variable);
    unsigned value = 0;
    if (std::from_chars(text.begin(), text.end(), value).ec == std::errc()) return value;
  }
  return std::nullopt;
}

}  // namespace

constinit thread_local bool has_own_allocations = false;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Slurm's variables come last: under mpirun in a Slurm job they describe the daemon, not the rank.
std::optional<unsigned> local_rank() {
  return first_number_in({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                          "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"});
}

std::optional<unsigned> world_rank() {
  return first_number_in(
      {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "PALS_RANKID", "SLURM_PROCID"});
}

void note_threads_started() {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

bool lost_threads_in_fork() noexcept { return forked.load(std::memory_order_relaxed); }

void refuse_after_fork() {
  if (lost_threads_in_fork()) {
    throw error(
        "clk cannot be used in a forked child, since a device's threads do not survive fork(); "
        "fork before the first use of a device, or exec a new program");
  }
}

void note_exit_begun() noexcept { exiting = true; }

bool exit_has_begun() noexcept { return exiting.load(std::memory_order_relaxed); }

void abandon_devices() noexcept { abandoned = true; }

void end_if_devices_are_abandoned() noexcept {
  if (!abandoned.load(std::memory_order_relaxed)) return;
  std::fputs("clk: a kernel is still running, so exit ends here\n", stderr);
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace clk::detail
