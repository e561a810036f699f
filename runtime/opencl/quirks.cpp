#include "opencl/quirks.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string_view>
#include <utility>

#include "opencl/device.hpp"
#include "support/text.hpp"

namespace clk::detail::opencl {
namespace {

bool is_nvidia(const device& d) { return d.platform == "NVIDIA CUDA"; }
bool is_oclgrind(const device& d) { return d.platform == "Oclgrind"; }
bool is_pocl(const device& d) { return d.platform == "Portable Computing Language"; }
bool is_intel_cpu(const device& d) { return d.is_cpu && d.platform == "Intel(R) OpenCL"; }
bool is_llvmpipe(const device& d) { return d.name.starts_with("llvmpipe"); }

std::pair<int, int> driver_release(const device& d) {
  std::pair release(0, 0);
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): what is no number stays 0
  std::sscanf(d.driver_version.c_str(), "%d.%d", &release.first, &release.second);
  return release;
}

#ifdef __x86_64__
constexpr bool host_is_x86 = true;
#else
constexpr bool host_is_x86 = false;
#endif

struct known_quirk {
  quirk is;
  std::string_view name;
  bool (*affects)(const device&);
};

#define CLK_QUIRK(name) quirk::name, #name

// Some cures cost nothing, and so every driver gets them:
//
//   NVIDIA 580 counts a fill's size and offset in 32 bits. Fills go in pieces (commands.cpp).
//   Rusticl 22.3 leaves a struct's tail padding out of its size. `clk_launch` has none.
//   PoCL replaces signal handlers, and needs a cache folder before it is loaded (pocl.hpp).
constexpr std::array known_quirks{
    // NVIDIA, seen on 580. Its compiler takes inline PTX, and has warps but no sub-groups.
    // Cure: define CLK_NVIDIA and CLK_NVIDIA_SM for the prelude.
    known_quirk{CLK_QUIRK(takes_ptx), is_nvidia},
    // NVIDIA, seen on 580. A kernel runs in larger groups than CL_KERNEL_WORK_GROUP_SIZE.
    // Cure: let the enqueue decide.
    known_quirk{CLK_QUIRK(understates_group_limit), is_nvidia},
    // NVIDIA, seen on 580. Commands start with no flush, which would only cost time.
    // Cure: launches do not flush.
    known_quirk{CLK_QUIRK(starts_unasked), is_nvidia},

    // NVIDIA, seen on 580. While it assembles PTX, which is over half of a build, all other builds
    // and launches of the process wait, in any context.
    // Cure: other processes build ahead (build_helpers.hpp).
    known_quirk{CLK_QUIRK(assembles_alone), is_nvidia},
    // NVIDIA, whose own libraries rely on it, and PoCL's pthread device. A group that has begun
    // goes on, and none begins while an earlier one cannot.
    // Cure: a query's tiles wait for those before them (look_back.hpp).
    known_quirk{CLK_QUIRK(starts_groups_in_order),
                [](const device& d) {
                  return is_nvidia(d) || (is_pocl(d) && d.name.starts_with("pthread"));
                }},

    // Intel's drivers and PoCL. OpenCL leaves open which items share a sub-group; in their groups
    // of
    // one dimension it is consecutive ones.
    // Cure: collectives scan within sub-groups (collectives.hpp).
    known_quirk{
        CLK_QUIRK(has_linear_sub_groups),
        [](const device& d) { return d.platform.starts_with("Intel(R) OpenCL") || is_pocl(d); }},

    // NVIDIA, whose clFinish reports a kernel that failed, and PoCL on CPUs, where none fails.
    // Cure: launches need no event to tell.
    known_quirk{CLK_QUIRK(fails_at_finish),
                [](const device& d) { return is_nvidia(d) || (is_pocl(d) && d.runs_on_threads); }},

    // Oclgrind, all versions. It reports overruns of allocations and races between work-items, and
    // quotes only programs built from source.
    // Cure: exact sizes, one index for each item, and neither the cache nor pinned memory.
    known_quirk{CLK_QUIRK(is_simulator), is_oclgrind},
    // Oclgrind 21.10. clCreateKernel refuses code that LLVM's optimiser has made.
    // Cure: -cl-opt-disable.
    known_quirk{CLK_QUIRK(fails_on_optimised_code), is_oclgrind},

    // PoCL on CPUs, seen on 3.1 and 7.1. Linux often wakes two workers on one core.
    // Cure: a core for each (workers.cpp).
    known_quirk{CLK_QUIRK(crowds_workers), [](const device& d) { return is_pocl(d) && d.is_cpu; }},
    // PoCL 7. It adds barriers to loops that have none, and then runs some code after them twice.
    // Cure: POCL_FORCE_PARALLEL_OUTER_LOOP=0.
    known_quirk{
        CLK_QUIRK(adds_barriers),
        [](const device& d) { return d.platform_details.find("PoCL 7.") != std::string::npos; }},
    // PoCL on CPUs, seen on 3.1. For each new group size a worker runs `ld` and then `dlopen`. It
    // aborts if it cannot find or wait for the one, and hangs while another thread is in the other.
    // Cure: `linker_run` in pocl.hpp; and inside `dlopen`, such a launch runs on the host.
    known_quirk{CLK_QUIRK(links_at_enqueue),
                [](const device& d) { return is_pocl(d) && d.runs_on_threads; }},
    // Every CPU driver, seen on PoCL 3.1. When LLVM runs out of memory it aborts, crashes, or
    // throws
    // through the driver and leaves it locked.
    // Cure: see that there is room first, and build no more after such a throw.
    known_quirk{CLK_QUIRK(compiles_on_host_heap),
                [](const device& d) { return d.runs_on_threads; }},

    // PoCL and Intel's CPU runtime. They take Clang's built-ins to prefetch and to stream.
    // Cure: define CLK_X86 for the prelude.
    known_quirk{CLK_QUIRK(has_x86_builtins),
                [](const device& d) {
                  return host_is_x86 && ((is_pocl(d) && d.is_cpu) || is_intel_cpu(d));
                }},
    // Intel's CPU runtime, seen on 2026. It makes vectors of items even across loops and branches.
    // Cure: one index for each item where that is faster (geometry.cpp).
    known_quirk{CLK_QUIRK(vectorises_items), is_intel_cpu},
    // Intel's CPU runtime, seen on 2026. It tells only of a core's own cache.
    // Cure: ask Linux.
    known_quirk{CLK_QUIRK(understates_cache), is_intel_cpu},

    // Mesa's llvmpipe, seen on 22.3. Once a work-item has gone round its loops 65,535 times in all,
    // each loop ends after one iteration, with no error.
    // Cure: one index for each item, and a check that fails such a launch (loop_check.hpp).
    known_quirk{CLK_QUIRK(cuts_loops_short), is_llvmpipe},
    // Rusticl 22.3 miscompiles plain code, such as a loop that copies a small array. On later
    // llvmpipe the check of loops would miss a count kept by a function that is not inlined.
    // Cure: leave the device out, unless CLK_TRUST_DRIVER is 1.
    known_quirk{CLK_QUIRK(computes_wrongly),
                [](const device& d) {
                  return is_llvmpipe(d) ||
                         (d.platform == "rusticl" && driver_release(d) <= std::pair(22, 3));
                }},
};

#undef CLK_QUIRK

static_assert(known_quirks.size() == static_cast<std::size_t>(quirk::count));

}  // namespace

quirk_set::quirk_set(const device& target) {
  for (const known_quirk& each : known_quirks) {
    present_[static_cast<std::size_t>(each.is)] = each.affects(target);
  }
}

std::string quirk_set::names() const {
  std::string text;
  for (const known_quirk& each : known_quirks) {
    if (has(each.is)) text += concat(text.empty() ? "" : ", ", each.name);
  }
  return text;
}

std::string short_vendor(const device& target) {
  const std::string vendor = lower_case(target.vendor);
  if (vendor.starts_with("advanced micro devices")) return "amd";
  for (const char* known : {"amd", "intel", "nvidia"}) {
    if (vendor.find(known) != std::string::npos) return known;
  }
  return {};
}

std::size_t lanes_per_unit(const device& target) {
  if (!target.is_gpu) return 1;
  const std::string vendor = short_vendor(target);
  if (vendor == "intel") return 8;  // an execution unit
  if (vendor == "amd") return 64;
  if (vendor != "nvidia") return 16;
  constexpr std::array half_as_wide{60U, 70U, 72U, 75U, 80U};
  return std::ranges::count(half_as_wide, target.compute_capability) != 0 ? 64 : 128;
}

}  // namespace clk::detail::opencl
