// Listing and choosing devices.
#include "core/devices.hpp"

#include <algorithm>
#include <clk/detail/abi.hpp>
#include <clk/device.hpp>
#include <clk/error.hpp>
#include <cstdio>
#include <tuple>

#include "host/memory.hpp"
#include "host/parallel.hpp"
#include "opencl/discovery.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace clk {
namespace detail {
namespace {

struct host_properties : device_properties {
  host_properties() {
    name = "host";
    vendor = "clk";
    platform = "C++ on this machine's cores";
    is_host = true;
    has_double = true;
    compute_units = host::thread_count();
    max_group_size = 1024;
    local_memory_size = host_local_memory_size;
    memory_size = max_buffer_size = host::total_memory();
  }
};

thread_local device_properties* thread_choice = nullptr;

/// The best device that is `wanted`, or null. MPI ranks take turns over GPUs of its kind.
template <class Predicate>
opencl::device* best_device(Predicate wanted) {
  const auto kind = [](const opencl::device* device) {
    return std::pair(device->is_gpu, device->is_gpu && !device->is_integrated);
  };
  const auto merit = [&](const opencl::device* device) {
    return std::tuple(!device->has(opencl::quirk::cuts_loops_short), kind(device),
                      device->compute_units * opencl::lanes_per_unit(*device) * device->clock_mhz);
  };
  std::vector<opencl::device*> found;  // the best first, and equals in the driver's order
  for (const auto& device : opencl::installed().devices) {
    if (!wanted(*device)) continue;
    found.insert(std::ranges::upper_bound(found, merit(device.get()), std::greater(), merit),
                 device.get());
  }
  if (found.empty()) return nullptr;
  const opencl::device* best = found.front();
  if (!best->is_gpu) return found.front();
  std::erase_if(found, [&](const opencl::device* other) {
    return kind(other) != kind(best) || other->platform != best->platform ||
           other->vendor != best->vendor;
  });
  return found[local_rank().value_or(0) % found.size()];
}

device_properties* device_called(const std::string& setting) {
  if (setting == "host") return &immortal<host_properties>();
  if (setting == "opencl") return best_device([](const opencl::device&) { return true; });
  if (setting == "gpu") return best_device([](const opencl::device& d) { return d.is_gpu; });
  if (setting == "cpu")
    return best_device([](const opencl::device& d) { return d.runs_on_threads && !d.is_gpu; });

  // A longer number is part of a name, such as 4090.
  if (setting.size() <= 2 && setting.find_first_not_of("0123456789") == std::string::npos) {
    const std::vector<device> all = devices();
    const std::size_t index = std::stoul(setting);
    return index < all.size() ? &properties_of(all[index]) : nullptr;
  }
  const auto mentions = [&](const std::string& text) {
    return lower_case(text).find(setting) != std::string::npos;
  };
  return best_device([&](const opencl::device& d) {
    return mentions(d.name) || mentions(d.vendor) || setting == opencl::short_vendor(d) ||
           mentions(d.platform) || (setting == "pocl" && mentions(d.platform_details));
  });
}

std::string driver_problems(std::string_view before, std::string_view after) {
  std::string text;
  for (const std::string& problem : opencl::installed().problems) {
    text += concat(before, problem, after);
  }
  return text;
}

device_properties& choose_default() {
  const std::string setting(environment("CLK_DEVICE"));
  if (device_properties* found = device_called(setting.empty() ? "opencl" : lower_case(setting))) {
    return *found;
  }
  if (setting.empty()) {
    std::fprintf(stderr, "clk: no OpenCL device, so kernels run on the host%s; clk-info says why\n",
                 driver_problems(" (", ")").c_str());
    return immortal<host_properties>();
  }
  std::string names;
  for (const device& each : devices()) names += concat(names.empty() ? "" : ", ", each.name());
  throw error(concat("CLK_DEVICE=", setting, " matches no device; the devices are: ", names,
                     driver_problems("; ", ""), "; clk-info says why a driver is missing"));
}

device_properties& current_properties() {
  if (thread_choice != nullptr) return *thread_choice;
  static device_properties& process_choice = choose_default();
  return process_choice;
}

}  // namespace

device_properties* exchange_thread_choice(device_properties* chosen) {
  return std::exchange(thread_choice, chosen);
}

lane& current_lane(lane* queue) {
  refuse_after_fork();
  if (exit_has_begun()) return lane::default_for(immortal<host_properties>());
  return queue != nullptr ? *queue : lane::default_for(current_properties());
}

}  // namespace detail

std::vector<device> devices() {
  std::vector<device> all;
  for (const auto& found : detail::opencl::installed().devices) all.emplace_back(*found);
  all.push_back(host_device());
  return all;
}

device host_device() { return device(detail::immortal<detail::host_properties>()); }

device current_device() {
  return detail::exit_has_begun() ? host_device() : device(detail::current_properties());
}

void use(const device& chosen) { detail::thread_choice = &properties_of(chosen); }

std::string info(const device& described) {
  using detail::concat, detail::readable_bytes;
  const char* kind = described.is_host() ? "host" : described.is_gpu() ? "GPU" : "CPU";
  std::string text = concat(described.name(), "\n    kind            ", kind,
                            "\n    platform        ", described.platform(), "\n");
  if (!described.is_host()) {
    text += concat("    vendor          ", described.vendor(), "\n    driver          ",
                   described.driver_version(), "\n");
    const std::string quirks =
        static_cast<detail::opencl::device&>(properties_of(described)).quirks.names();
    if (!quirks.empty()) text += concat("    driver quirks   ", quirks, "\n");
  }
  return concat(text, "    compute units   ", described.compute_units(), "\n    memory          ",
                readable_bytes(described.memory_size()), "\n    largest buffer  ",
                readable_bytes(described.max_buffer_size()), "\n    largest group   ",
                described.max_group_size(), "\n    local memory    ",
                readable_bytes(described.local_memory_size()), "\n    double          ",
                described.has_double() ? "yes" : "no", "\n");
}

std::string info() {
  std::string text;
  std::size_t index = 0;
  for (const device& each : devices()) text += detail::concat("[", index++, "] ", info(each));
  return text + detail::driver_problems("left out: ", "\n");
}

}  // namespace clk
