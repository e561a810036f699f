#include "host/page_faults.hpp"

#include <pthread.h>
#include <semaphore.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <mutex>
#include <utility>

#include "support/own_allocations.hpp"
#include "support/process.hpp"
#include "support/threads.hpp"

namespace clk::detail::host {
namespace {

struct fault_request {
  const void* address = nullptr;
  fault_request* next = nullptr;
  bool is_ours = false;
  sem_t answered{};
};

std::array<std::atomic<fault_server>, 2> servers;  // for buffers, and for MANAGED's heap
std::atomic<fault_request*> requests{nullptr};
sem_t requested;
std::atomic<std::uint64_t> protection_changes{1};

thread_local bool is_serving = false;
thread_local std::uint64_t changes_at_last_fault = 0;
thread_local const void* last_fault = nullptr;

bool serve(const void* address) {
  return std::ranges::any_of(servers,
                             [&](fault_server each) { return each != nullptr && each(address); });
}

[[noreturn]] void serve_faults() {
  const own_allocations for_driver;
  is_serving = true;
  for (;;) {
    wait_on(requested);
    for (fault_request* request = requests.exchange(nullptr); request != nullptr;) {
      fault_request* const next = request->next;  // the answer ends its life
      request->is_ours = serve(request->address);
      sem_post(&request->answered);
      request = next;
    }
  }
}

bool ask_server(const void* address) {
  if (lost_threads_in_fork()) return serve(address);
  fault_request request{address, requests.load()};
  sem_init(&request.answered, 0, 0);
  while (!requests.compare_exchange_weak(request.next, &request)) {
  }
  sem_post(&requested);
  wait_on(request.answered);
  return request.is_ours;
}

bool is_worth_retrying(const siginfo_t& fault) {
  if (fault.si_code != SEGV_ACCERR || is_serving || !ask_server(fault.si_addr)) return false;
  const std::uint64_t changes = protection_changes;
  const bool is_same_place = std::exchange(last_fault, fault.si_addr) == fault.si_addr;
  return std::exchange(changes_at_last_fault, changes) != changes || !is_same_place;
}

// A handler that the program installs later remembers ours, and may call or restore it. So ours is
// a different function for each handler that it displaces, or the two would call each other.
constexpr std::size_t most_links = 8;
std::array<struct sigaction, most_links> displaced;

template <std::size_t Link>
void on_fault(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool is_mended = is_worth_retrying(*info);
  errno = saved_errno;
  if (!is_mended) pass_signal_on(displaced[Link], signal, info, context);
}

constexpr auto links = []<std::size_t... Link>(std::index_sequence<Link...>) {
  return std::array{&on_fault<Link>...};
}(std::make_index_sequence<most_links>());

struct handler_chain {
  std::mutex mutex;
  std::size_t length = 0;
};

}  // namespace

bool catch_page_faults(fault_server server) {
  const own_allocations for_thread;
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  if (sigismember(&blocked, SIGSEGV) != 0) return false;  // a fault would then be fatal

  auto& chain = immortal<handler_chain>();
  const std::scoped_lock lock(chain.mutex);
  if (servers[0] == nullptr) {
    sem_init(&requested, 0, 0);
    if (!start_service_thread(serve_faults)) return false;
    servers[0] = server;
  }
  if (servers[0] != server) servers[1] = server;
  struct sigaction current{};
  sigaction(SIGSEGV, nullptr, &current);
  if (std::ranges::count(links, current.sa_sigaction) != 0) return true;

  std::size_t link = 0;
  while (link < chain.length && displaced[link].sa_sigaction != current.sa_sigaction) ++link;
  if (link == most_links) return false;
  if (link == chain.length) displaced[chain.length++] = current;
  struct sigaction ours{};
  ours.sa_sigaction = links[link];
  // The alternate stack is for the displaced handler, which may report a stack overflow.
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  return sigaction(SIGSEGV, &ours, nullptr) == 0;
}

void note_protection_changed() noexcept { ++protection_changes; }

}  // namespace clk::detail::host
