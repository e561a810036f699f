#include "opencl/program.hpp"

#include <algorithm>
#include <clk/error.hpp>
#include <optional>
#include <string_view>
#include <tuple>

#include "host/memory.hpp"
#include "opencl/binary.hpp"
#include "opencl/loop_check.hpp"
#include "opencl/pocl.hpp"
#include "opencl/program_cache.hpp"
#include "support/out_of_memory.hpp"
#include "support/profile.hpp"
#include "support/text.hpp"

namespace clk::detail::opencl {
namespace {

/// For unrolled code NVIDIA's compiler takes so many registers that too few groups run at once.
std::string register_limit(const schedule& scheduled) {
  const bool is_shared = scheduled.layout == grid::groups;
  const int items = scheduled.tile[0] * scheduled.tile[1] * scheduled.tile[2] /
                    (is_shared ? scheduled.group_size : 1);
  if (items > 16) return " -cl-nv-maxrregcount=128";
  return items >= 8 || (is_shared && scheduled.depth > 1) ? " -cl-nv-maxrregcount=80" : "";
}

/// Null if the device has none. A CPU is faster without. Intel's is part of OpenCL C 1.2.
const char* sub_group_shuffle(const device& target) {
  const bool has_one =
      target.has(quirk::has_linear_sub_groups) && target.has_extension("cl_intel_subgroups");
  return has_one && !target.is_cpu ? "intel_sub_group_shuffle" : nullptr;
}

std::string build_options(const kernel_traits& traits, const device& target, variant built) {
  // Drivers print a count of warnings on stderr, about code that the user did not write.
  std::string options = "-cl-std=CL1.2 -w";
  if (traits.fast_math) {
    options += " -cl-fast-relaxed-math";
  } else if (target.rounds_correctly) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  if (target.has(quirk::fails_on_optimised_code)) options += " -cl-opt-disable";
  if (target.has(quirk::takes_ptx) && built.scheduled != nullptr)
    options += register_limit(*built.scheduled);
  const device_kind kind{target.is_cpu,
                         target.has(quirk::has_x86_builtins),
                         target.has(quirk::takes_ptx),
                         target.compute_capability,
                         target.has_fma,
                         sub_group_shuffle(target)};
  for (const std::string& macro : macros_of(built, kind, can_fault(traits, built.proved)))
    options += " -D" + macro;
  return options;
}

/// An exception from inside the driver leaves the program locked, so that is never released.
cl_int build_program(device& target, program_handle& built, const std::string& options) {
  try {
    return clBuildProgram(built.get(), 1, &target.id, options.c_str(), nullptr, nullptr);
  } catch (const std::exception& problem) {
    std::ignore = built.release();
    target.is_compiler_broken = true;
    throw error(concat("the compiler of ", target.name, " failed: ", problem.what()));
  }
}

void check_extensions(const kernel_info& kernel, const device& target) {
  for (const char* needed : {"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"}) {
    if (kernel.source.find(concat("EXTENSION ", needed)) == std::string::npos ||
        target.has_extension(needed))
      continue;
    throw error(
        kernel.about(concat("the kernel uses 64-bit atomics, but ", target.name, " lacks them (",
                            needed, "); use a 32-bit type, or another device")));
  }
}

/// Null if the driver does not take it.
program_handle from_binary(device& target, const std::string& binary, const std::string& options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  program_handle built(
      clCreateProgramWithBinary(target.context(), 1, &target.id, &size, &bytes, nullptr, nullptr));
  if (built == nullptr || build_program(target, built, options) != CL_SUCCESS) return nullptr;
  count(&counters::programs_from_cache);
  return built;
}

program_handle from_source(device& target, const kernel_info& kernel, const std::string& text,
                           const std::string& options) {
  check_room_to_compile(target, room_for_source);
  const char* source = text.c_str();
  program_handle built(create("clCreateProgramWithSource", clCreateProgramWithSource,
                              target.context(), 1, &source, nullptr));
  const cl_int status = build_program(target, built, options);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw error(concat(kernel.about(concat(target.name, " cannot build the kernel")), "\n",
                       query<std::string>("clGetProgramBuildInfo", clGetProgramBuildInfo,
                                          built.get(), target.id, CL_PROGRAM_BUILD_LOG)));
  }
  check(status, "clBuildProgram");
  count(&counters::programs_compiled);
  return built;
}

/// What the driver is given for one variant.
struct recipe {
  recipe(const kernel_info& kernel, device& on, variant wanted)
      : target(on),
        source(on.has(quirk::cuts_loops_short) ? with_loop_check(kernel) : kernel.source),
        options(build_options(kernel.traits, on, wanted)),
        key(concat(on.platform, "\n", on.platform_details, "\n", on.name, "\n", on.version, "\n",
                   on.driver_version, "\n", options, "\n", source)) {}

  [[nodiscard]] bool uses_cache() const {
    return cache_is_enabled() && !target.has(quirk::is_simulator);
  }

  [[nodiscard]] program_handle from_cache() const {
    const std::optional<std::string> binary =
        uses_cache() ? load_cached_program(key) : std::nullopt;
    return binary ? from_binary(target, *binary, options) : nullptr;
  }

  device& target;
  std::string source;
  std::string options;
  std::string key;
};

program_handle load_or_compile(const kernel_info& kernel, const recipe& made, builder by) {
  device& target = made.target;
  if (!made.uses_cache()) return from_source(target, kernel, made.source, made.options);
  if (program_handle loaded = made.from_cache()) return loaded;
  const build_turn turn(made.key);
  if (program_handle loaded = made.from_cache()) return loaded;
  program_handle built = from_source(target, kernel, made.source, made.options);
  if (target.has(quirk::compiles_on_host_heap) && !host::has_room_for(room_for_binary))
    return built;
  // The binary takes a linker, whose status the program could collect with its own children's.
  if (target.has(quirk::links_at_enqueue) && by == builder::background) return built;
  if (const std::string binary = binary_of(built.get()); !binary.empty()) {
    store_cached_program(made.key, binary);
  }
  return built;
}

void record_build(const device& target, builder by, profile_clock::time_point start) {
  const char* const label = by == builder::caller ? "build" : "build in the background";
  const char* const track = by == builder::caller ? "builds" : "background builds";
  record({nullptr, label, 0, target.name, track, start, profile_clock::now() - start});
}

}  // namespace

void check_room_to_compile(device& target, std::size_t needed) {
  if (target.is_compiler_broken) {
    throw error(concat("the compiler of ", target.name, " has failed, and cannot be used again"));
  }
  if (!target.has(quirk::compiles_on_host_heap) || host::has_room_for(needed)) return;
  throw out_of_memory(concat("the host is out of memory: ", target.name, " needs ",
                             readable_bytes(needed), " to build a kernel"));
}

void build_into_cache(const kernel_info& kernel, device& target, const variant& wanted,
                      const compiler& compile) {
  const auto start = profile_clock::now();
  const recipe made(kernel, target, wanted);
  const build_turn turn(made.key);
  if (load_cached_program(made.key)) return;
  const std::string binary = compile(made.source, made.options);
  if (binary.empty()) return;
  store_cached_program(made.key, binary);
  count(&counters::programs_compiled);
  record_build(target, builder::background, start);
}

program::program(const kernel_info& kernel, const device& target, variant built, cl_program whole)
    : variant_(built),
      kernel_(create("clCreateKernel", clCreateKernel, whole, kernel.entry.c_str())),
      max_group_size_(query<std::size_t>("clGetKernelWorkGroupInfo", clGetKernelWorkGroupInfo,
                                         kernel_.get(), target.id, CL_KERNEL_WORK_GROUP_SIZE)),
      static_local_bytes_(query<cl_ulong>("clGetKernelWorkGroupInfo", clGetKernelWorkGroupInfo,
                                          kernel_.get(), target.id, CL_KERNEL_LOCAL_MEM_SIZE)) {}

std::unique_ptr<program> program::load(const kernel_info& kernel, device& target, variant wanted) {
  const auto start = profile_clock::now();
  const program_handle whole = recipe(kernel, target, wanted).from_cache();
  if (whole == nullptr) return nullptr;
  std::unique_ptr<program> loaded(new program(kernel, target, wanted, whole.get()));
  record_build(target, builder::caller, start);
  return loaded;
}

std::unique_ptr<program> program::build(const kernel_info& kernel, device& target, variant wanted,
                                        builder by) {
  const auto start = profile_clock::now();
  check_extensions(kernel, target);
  std::optional<linker_run> linking;
  if (target.has(quirk::links_at_enqueue) && by == builder::caller) linking.emplace();
  const program_handle whole = load_or_compile(kernel, recipe(kernel, target, wanted), by);
  std::unique_ptr<program> built(new program(kernel, target, wanted, whole.get()));
  record_build(target, by, start);
  return built;
}

void program::binder::pointer(const memory* target) {
  const std::uint64_t identity = target != nullptr ? target->identity() : 0;
  const cl_mem handles[] = {target != nullptr ? target->get() : nullptr};
  set_memory(identity, static_cast<const void*>(handles), sizeof handles);
}

program::last_value& program::binder::last(cl_uint index) {
  if (index >= program_.last_values_.size()) program_.last_values_.resize(index + 1);
  return program_.last_values_[index];
}

void program::binder::set_bytes(cl_uint index, const void* bytes, std::size_t size) {
  std::string& known = last(index).bytes;
  const std::string_view current(static_cast<const char*>(bytes), size);
  if (known == current) return;
  known.clear();
  check(clSetKernelArg(program_.kernel(), index, size, bytes), "clSetKernelArg");
  known = current;
}

void program::binder::set_memory(std::uint64_t identity, const void* handle, std::size_t size) {
  const cl_uint index = next_++;
  std::uint64_t& known = last(index).memory;
  if (known == identity + 1) return;
  known = 0;
  check(clSetKernelArg(program_.kernel(), index, size, handle), "clSetKernelArg");
  known = identity + 1;
}

}  // namespace clk::detail::opencl
