#include "opencl/helper_process.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <vector>

#include "support/text.hpp"

namespace clk::detail::opencl {
namespace {

/// It is installed beside the runtime's shared library. Empty if the runtime is static.
std::string helper_path() {
#ifdef CLK_BUILD_HELPER
  Dl_info symbol{};
  void* library = nullptr;
  char folder[PATH_MAX];
  if (dladdr1(reinterpret_cast<void*>(&helper_path), &symbol, &library, RTLD_DL_LINKMAP) != 0 &&
      dlinfo(library, RTLD_DI_ORIGIN, folder) == 0) {
    return concat(folder, "/" CLK_BUILD_HELPER);
  }
#endif
  return {};
}

struct spawn_request {
  std::array<char*, 4> arguments;
  posix_spawn_file_actions_t actions;
};

/// Spawns it from a child that ends at once and sends no signal, so that it is an orphan.
void spawn_unseen(spawn_request& request) {
  const auto spawn = [](void* passed) {
    const spawn_request& own = *static_cast<spawn_request*>(passed);
    return posix_spawn(nullptr, own.arguments[0], &own.actions, nullptr, own.arguments.data(),
                       environ);
  };
  std::vector<std::byte> stack(256 << 10);
  const pid_t child = clone(spawn, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &request);
  if (child > 0) waitpid(child, nullptr, __WCLONE);
}

}  // namespace

helper_process::helper_process(const device& target) {
  std::string path = helper_path();
  std::string platform = target.platform;
  std::string number = concat(target.number_in_platform);
  spawn_request request{{path.data(), platform.data(), number.data(), nullptr}, {}};
  posix_spawn_file_actions_init(&request.actions);
  std::array<int, helper::threads> other_ends{};
  bool can_start = !path.empty();
  for (int i = 0; i < helper::threads; ++i) {
    int ends[] = {-1, -1};
    can_start &= socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
                 ends[1] >= helper::threads &&
                 posix_spawn_file_actions_adddup2(&request.actions, ends[1], i) == 0;
    sockets_[i] = ends[0];
    other_ends[i] = ends[1];
  }
  if (can_start) spawn_unseen(request);
  posix_spawn_file_actions_destroy(&request.actions);
  for (const int end : other_ends) close(end);
}

helper_process::~helper_process() {
  for (const int socket : sockets_) {
    shutdown(socket, SHUT_RDWR);  // a forked child may have it too
    close(socket);
  }
}

bool helper_process::await_start(int thread) const {
  return helper::receive_message(sockets_[thread]).has_value();
}

std::optional<std::string> helper_process::build(int thread, const std::string& source,
                                                 const std::string& options) const {
  const int socket = sockets_[thread];
  if (!helper::send_message(socket, source) || !helper::send_message(socket, options))
    return std::nullopt;
  return helper::receive_message(socket);
}

}  // namespace clk::detail::opencl
