// Threads for long jobs that nothing has to wait for. They exist only while there is work.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

namespace clk::detail {

enum class urgency {
  wanted,   // goes before all that are guessed
  guessed,  // may never be of use
};

/// One fewer than the cores, and at least one.
std::size_t background_thread_limit();

/// The job may never run, and must not throw.
void run_in_background(urgency how, std::function<void()> job);

/// Waits until no job is left. False if none ended within `patience`.
bool wait_for_background(std::chrono::seconds patience);

/// Drops the jobs that have not begun, now and from now on, and waits for the others.
void end_background();

}  // namespace clk::detail
