#include "opencl/pocl.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "opencl/program_cache.hpp"
#include "support/process.hpp"

namespace clk::detail::opencl {
namespace {

struct temporary_cache {
  std::string path;
};

/// Whether `folder` can be written, or created.
bool is_writable(std::filesystem::path folder) {
  std::error_code ignored;
  while (!std::filesystem::exists(folder, ignored) && folder.has_relative_path()) {
    folder = folder.parent_path();
  }
  return std::filesystem::is_directory(folder, ignored) &&
         ::access(folder.c_str(), W_OK | X_OK) == 0;
}

struct sigaction program_fpe_action;
struct sigaction driver_fpe_action;

void on_arithmetic_error(int signal, siginfo_t* info, void* context) {
  Dl_info place{};
  const bool in_kernel = info->si_code > 0 && dladdr(info->si_addr, &place) != 0 &&
                         place.dli_sname != nullptr &&
                         std::string_view(place.dli_sname).starts_with("_pocl_kernel_");
  const struct sigaction& action = in_kernel ? driver_fpe_action : program_fpe_action;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    sigaction(signal, &action, nullptr);
    raise(signal);
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

}  // namespace

void give_pocl_a_usable_cache() {
  if (!environment("POCL_CACHE_DIR").empty()) return;
  const std::filesystem::path root = user_cache_folder();
  if (!root.empty() && is_writable(root / "pocl" / "kcache")) return;
  std::error_code ignored;
  std::string path = std::filesystem::temp_directory_path(ignored) / "clk-pocl-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return;
  setenv("POCL_CACHE_DIR", path.c_str(), 1);
  immortal<temporary_cache>().path = path;
}

void remove_temporary_pocl_cache() {
  std::error_code ignored;
  const std::string& path = immortal<temporary_cache>().path;
  if (!path.empty()) std::filesystem::remove_all(path, ignored);
}

void keep_pocl_from_adding_barriers(std::string_view platform_version) {
  if (platform_version.find("PoCL 7.") != std::string_view::npos)
    setenv("POCL_FORCE_PARALLEL_OUTER_LOOP", "0", 0);
}

preserved_signals::preserved_signals() {
  sigaltstack(nullptr, &alternate_stack_);
  for (int signal = 1; signal <= SIGSYS; ++signal) sigaction(signal, nullptr, &actions_[signal]);
}

preserved_signals::~preserved_signals() {
  sigaltstack(&alternate_stack_, nullptr);
  for (int signal = 1; signal <= SIGSYS; ++signal) {
    struct sigaction current{};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler == actions_[signal].sa_handler) continue;
    if (signal == SIGFPE) {
      program_fpe_action = actions_[signal];
      driver_fpe_action = current;
      actions_[signal].sa_sigaction = on_arithmetic_error;
      actions_[signal].sa_flags = SA_SIGINFO;
    }
    sigaction(signal, &actions_[signal], nullptr);
  }
}

}  // namespace clk::detail::opencl
