#include "opencl/pocl.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <sstream>
#include <string>
#include <string_view>

#include "opencl/program_cache.hpp"
#include "support/process.hpp"
#include "support/threads.hpp"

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
  pass_signal_on(in_kernel ? driver_fpe_action : program_fpe_action, signal, info, context);
}

struct held_child_signal {
  std::mutex mutex;
  std::size_t holders = 0;
  struct sigaction action{};  // the program's
};

bool path_has_linker() {
  std::istringstream folders{std::string(environment("PATH"))};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (::access((folder + "/ld").c_str(), X_OK) == 0) return true;
  }
  return false;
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

linker_run::linker_run() {
  auto& held = immortal<held_child_signal>();
  const std::scoped_lock lock(held.mutex);
  // Clang looks there too, which leaves the program's PATH as it is.
  if (!path_has_linker()) setenv("COMPILER_PATH", "/usr/bin:/bin", 0);
  if (held.holders == 0) {
    sigaction(SIGCHLD, nullptr, &held.action);
    if (held.action.sa_handler == SIG_DFL && (held.action.sa_flags & SA_NOCLDWAIT) == 0) return;
    const struct sigaction by_default{};
    sigaction(SIGCHLD, &by_default, nullptr);
  }
  ++held.holders;
  holds_signal_ = true;
}

linker_run::~linker_run() {
  if (!holds_signal_) return;
  auto& held = immortal<held_child_signal>();
  const std::scoped_lock lock(held.mutex);
  if (--held.holders != 0) return;
  sigaction(SIGCHLD, &held.action, nullptr);
  // The program's own children may have ended meanwhile.
  siginfo_t ended{};
  if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0) return;
  if (held.action.sa_handler == SIG_IGN || (held.action.sa_flags & SA_NOCLDWAIT) != 0) {
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
  kill(getpid(), SIGCHLD);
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
