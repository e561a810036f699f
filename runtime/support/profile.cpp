#include "support/profile.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "support/process.hpp"
#include "support/text.hpp"

namespace clk {
namespace detail {
namespace {

counters totals{};
std::atomic<bool> durations_wanted{false};

struct row {
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  std::chrono::nanoseconds time{0};
};

struct profile {
  profile() {
    const std::string_view setting = environment("CLK_PROFILE");
    enabled = !setting.empty() && setting != "0";
    if (!enabled || setting == "1") return;
    trace_path = std::filesystem::absolute(setting);
    // Ranks would overwrite each other's file.
    if (const unsigned rank = world_rank().value_or(0); rank != 0) {
      trace_path.replace_extension(concat(rank, trace_path.extension().string()));
    }
  }

  bool enabled;
  std::filesystem::path trace_path;  // empty for a table
  std::mutex mutex;
  std::map<std::pair<const kernel_info*, std::string_view>, row> rows;
  std::vector<activity> trace;
};

double milliseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

void print_table(const profile& recorded) {
  std::vector<std::pair<std::pair<const kernel_info*, std::string_view>, row>> rows(
      recorded.rows.begin(), recorded.rows.end());
  std::ranges::sort(rows, std::greater(), [](const auto& entry) { return entry.second.time; });

  std::ostringstream kernels;
  std::ostringstream others;
  for (const auto& [key, sum] : rows) {
    const auto& [kernel, label] = key;
    std::ostream& out = kernel != nullptr ? kernels : others;
    out.imbue(std::locale::classic());
    out << std::fixed << std::setprecision(3) << std::setw(10) << sum.calls << std::setw(12)
        << milliseconds(sum.time) << std::setw(12);
    if (kernel != nullptr) {
      out << milliseconds(sum.time) / static_cast<double>(sum.calls) << "  " << kernel->name << "  "
          << kernel->location << '\n';
    } else {
      out << (sum.bytes != 0 ? readable_bytes(sum.bytes) : "") << "  " << label << '\n';
    }
  }
  std::fputs(concat("clk profile\n     calls    total ms     mean ms  kernel\n", kernels.str(),
                    "     calls    total ms       bytes  transfer or build\n", others.str())
                 .c_str(),
             stderr);
}

/// Chrome's trace event format, which Perfetto opens.
void write_trace(const profile& recorded) {
  using nlohmann::json;
  const auto microseconds = [](std::chrono::nanoseconds time) { return milliseconds(time) * 1000; };
  const int process = getpid();
  json events = json::array();
  std::map<std::string, std::size_t> tracks;
  for (const activity& entry : recorded.trace) {
    const auto [track, is_new] =
        tracks.try_emplace(concat(entry.device, ": ", entry.track), tracks.size() + 1);
    json event = {{"pid", process}, {"tid", track->second}};
    if (is_new) {
      json& metadata = events.emplace_back(event);
      metadata["ph"] = "M";
      metadata["name"] = "thread_name";
      metadata["args"]["name"] = track->first;
    }
    event["ph"] = "X";
    event["ts"] = microseconds(entry.start.time_since_epoch());
    event["dur"] = microseconds(entry.duration);
    event["cat"] = entry.kernel != nullptr ? "kernel" : "runtime";
    event["name"] = entry.kernel != nullptr ? entry.kernel->name : entry.label;
    if (entry.kernel != nullptr) event["args"]["location"] = entry.kernel->location;
    if (entry.bytes != 0) event["args"]["bytes"] = entry.bytes;
    events.push_back(std::move(event));
  }
  json document;
  document["traceEvents"] = std::move(events);
  std::ofstream file(recorded.trace_path);
  file << document.dump(-1, ' ', false, json::error_handler_t::replace) << '\n';
  if (!file.flush()) {
    std::fprintf(stderr, "clk: cannot write the trace to %s\n", recorded.trace_path.c_str());
  }
}

}  // namespace

void count(std::uint64_t counters::* counter, std::uint64_t amount) {
  std::atomic_ref(totals.*counter).fetch_add(amount, std::memory_order_relaxed);
}

bool profiling() { return immortal<profile>().enabled; }

bool timing_commands() { return durations_wanted.load(std::memory_order_relaxed) || profiling(); }

void start_timing_commands() { durations_wanted = true; }

void record(const activity& finished) {
  auto& recorded = immortal<profile>();
  if (!recorded.enabled) return;
  const std::scoped_lock lock(recorded.mutex);
  if (!recorded.trace_path.empty()) {
    recorded.trace.push_back(finished);
    return;
  }
  row& sum = recorded.rows[{finished.kernel, finished.label}];
  ++sum.calls;
  sum.bytes += finished.bytes;
  sum.time += finished.duration;
}

void report_profile() {
  auto& recorded = immortal<profile>();
  if (!recorded.enabled) return;
  const std::scoped_lock lock(recorded.mutex);
  if (recorded.trace_path.empty()) {
    print_table(recorded);
  } else {
    write_trace(recorded);
  }
}

}  // namespace detail

counters statistics() {
  const auto load = [](std::uint64_t& counter) { return std::atomic_ref(counter).load(); };
  counters& totals = detail::totals;
  return {load(totals.launches),          load(totals.allocations),
          load(totals.bytes_to_device),   load(totals.bytes_to_host),
          load(totals.programs_compiled), load(totals.programs_from_cache),
          load(totals.fused_launches),    load(totals.launches_proved_by_contents)};
}

}  // namespace clk
